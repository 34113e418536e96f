"""Runs labelled recordings as `hoi run` does, and hands the results to the scoring."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from hoi_bringup.running.recognition import Recognition, Step
from hoi_bringup.site import Camera, Site
from hoi_perception.learning.evaluation.classes import Classes
from hoi_perception.learning.evaluation.recordings import RecordingScorer, Span, evaluate_recordings
from hoi_perception.learning.evaluation.report import Report
from hoi_perception.learning.labels.files import Interval
from hoi_perception.settings import PerceptionSettings, SourceSettings
from hoi_perception.stages.classification.classifier import create_classifier
from hoi_perception.util.errors import UserError


def evaluate_intervals(
    intervals: Sequence[Interval],
    perception: PerceptionSettings,
    reading: SourceSettings,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Report:
    classes = Classes(create_classifier(perception).classes, (each.label for each in intervals))
    by_file: defaultdict[Path, list[Interval]] = defaultdict(list)
    for interval in intervals:
        by_file[interval.file.absolute()].append(interval)
    recordings: list[RecordingScorer] = []
    for file, its_intervals in by_file.items():
        scorer = RecordingScorer(file.name, its_intervals, classes)
        camera = Camera(source=str(file), **reading.model_dump())
        with Recognition(Site(cameras={file.name: camera}, perception=perception)) as recognition:
            source = recognition.sources[file.name]
            if source.is_photos or source.is_live:
                raise UserError(
                    f"{its_intervals[0].place}: {file.name} is not a recording. Labels of photos"
                    " have no times; --fps makes a recording of a folder of frames"
                )
            for done in _collect(recognition, scorer):
                share = min(done / source.frame_count, 1) if source.frame_count else 0
                on_progress((len(recordings) + share) / len(by_file))
            scorer.frames_unreadable = source.skipped
        scorer.check_labels()
        recordings.append(scorer)
    return evaluate_recordings(recordings, classes)


def _collect(recognition: Recognition, scorer: RecordingScorer) -> Iterator[int]:
    """Yields the number of steps so far."""
    announced_s: dict[tuple[int, str, float], float] = {}
    for done, step in enumerate(_steps(recognition), 1):
        for result in step.results:
            scorer.add_frame(result.view.interactions)
        for episode in step.episodes:
            key = episode.person, episode.verb, episode.start_s
            if episode.end_s is None:
                announced_s[key] = step.people.time_s
            else:
                span = Span(episode.start_s, episode.end_s, announced_s.pop(key))
                scorer.add_episode(episode.verb, episode.object, span)
        yield done


def _steps(recognition: Recognition) -> Iterator[Step]:
    yield from filter(None, map(recognition.fuse, recognition.arrivals()))
    yield recognition.finish()
