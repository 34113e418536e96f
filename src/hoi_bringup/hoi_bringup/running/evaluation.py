"""Runs labelled recordings as `hoi run` does, and hands the results to the scoring."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hoi_bringup.running.recognition import Recognition, Step
from hoi_bringup.site import Site
from hoi_mapping.records import Episode, People, View
from hoi_perception.learning.evaluation.classes import Classes
from hoi_perception.learning.evaluation.recordings import RecordingScorer, Span, evaluate_recordings
from hoi_perception.learning.evaluation.report import Report
from hoi_perception.learning.labels.files import Interval
from hoi_perception.records import Interactions
from hoi_perception.stages.classification.classifier import create_classifier
from hoi_perception.util.errors import UserError


def evaluate_intervals(
    intervals: Sequence[Interval],
    site_of: Callable[[Path], Site],
    on_progress: Callable[[float], None] = lambda share: None,
) -> Report:
    """`site_of` gives the cameras that a label's file stands for."""
    cameras = site_of(intervals[0].file).cameras.values()
    offered = (c for camera in cameras for c in create_classifier(camera.perception).classes)
    classes = Classes(list(dict.fromkeys(offered)), (each.label for each in intervals))
    by_file: defaultdict[Path, list[Interval]] = defaultdict(list)
    for interval in intervals:
        by_file[interval.file.absolute()].append(interval)
    recordings: list[RecordingScorer] = []
    for file, its_intervals in by_file.items():
        scorer = RecordingScorer(file.name, its_intervals, classes)
        with Recognition(site_of(file)) as recognition:
            source = next(iter(recognition.sources.values()))
            if source.is_photos or source.is_live:
                raise UserError(
                    f"{its_intervals[0].place}: {file.name} is not a recording. Labels of photos"
                    " have no times; --fps makes a recording of a folder of frames"
                )
            collector = Collector(scorer)
            for done, step in enumerate(_steps(recognition), 1):
                collector.add([each.view for each in step.results], step.people, step.episodes)
                share = min(done / source.frame_count, 1) if source.frame_count else 0
                on_progress((len(recordings) + share) / len(by_file))
            scorer.frames_unreadable = sum(each.skipped for each in recognition.sources.values())
        scorer.check_labels()
        recordings.append(scorer)
    return evaluate_recordings(recordings, classes)


class Collector:
    """Hands fusion's results for one recording to its scorer."""

    def __init__(self, scorer: RecordingScorer) -> None:
        self._scorer = scorer
        self._announced_s: dict[str, float] = {}
        self._latest: dict[str, Interactions] = {}

    def add(self, views: Sequence[View], people: People, episodes: Sequence[Episode]) -> None:
        self._latest |= {view.camera: view.interactions for view in views}
        if views:
            self._scorer.add_frame(_fused(self._latest, people))
        self._scorer.add_people(people.time_s, (person.id for person in people.people))
        for episode in episodes:
            if episode.end_s is None:
                self._announced_s[episode.id] = people.time_s
            else:
                span = Span(episode.start_s, episode.end_s, self._announced_s.pop(episode.id))
                self._scorer.add_episode(episode.verb, episode.object, span, episode.person)


def _fused(latest: Mapping[str, Interactions], people: People) -> Interactions:
    """Each camera's own scores, with the classes and the posture that fusion reports."""
    seen = []
    for camera, interactions in latest.items():
        fused = people.seen_by(camera)
        seen += [
            replace(person, interactions=theirs.reported, posture=theirs.posture)
            for person in interactions.people
            if (theirs := fused.get(person.body.id))
        ]
    return replace(interactions, time_s=people.time_s, people=tuple(seen))


def _steps(recognition: Recognition) -> Iterator[Step]:
    yield from filter(None, map(recognition.fuse, recognition.arrivals()))
    yield recognition.finish()
