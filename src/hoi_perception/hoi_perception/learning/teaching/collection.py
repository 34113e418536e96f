"""Collects examples and counter-examples from recordings, cameras and labelled photos."""

import logging
import math
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hoi_perception.classes import IGNORE, NOTHING, Label
from hoi_perception.learning.labels.files import FOOTAGE, Interval, read_labels
from hoi_perception.learning.teaching.ranges import TimeRange, without_edge_frames
from hoi_perception.learning.training.extraction import PhotoFeatures
from hoi_perception.learning.training.labelled_people import read_people
from hoi_perception.learning.training.samples import Sample
from hoi_perception.pipeline import FeaturePipeline
from hoi_perception.records import Frame
from hoi_perception.settings import FeatureSettings, SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.sources.source import Source
from hoi_perception.util.errors import UserError

FRAME_STEP_S = 0.06
KEYFRAME_INTERVAL_S = 0.25
"""Shorter than when recognising, to get more appearance vectors from a few seconds."""
CONTEXT_S = 10.0
"""What happens this long before and after a range serves as counter-examples."""
MAX_FRAMES = 1500
MAX_PHOTOS = 150
"""Of examples, and again of counter-examples. Both limits keep teaching under a minute."""
COUNTDOWN_S, TAKE_S, ROUNDS = 3, 6, 2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExampleCollector:
    label: Label
    perception: FeatureSettings
    reading: SourceSettings
    prompt: Callable[[str], None]

    def samples(self, text: str, ranges: Sequence[TimeRange], is_example: bool) -> list[Sample]:
        """With no ranges, all frames are examples if `is_example`, and else counter-examples."""
        if text.lower().endswith(".csv"):
            return self._labelled(Path(text))
        if any(each.start_s < 0 for each in ranges):
            ranges = [each.placed(self._duration_s(text)) for each in ranges]
        with open_source(text, self.reading) as source:
            if source.is_live:
                return self.prompted(source)
            if not ranges:
                return self._recorded(source, lambda _: True, lambda _: is_example)

            def distance_s(time_s: float) -> float:
                return min(each.distance_s(time_s) for each in ranges)

            samples = self._recorded(
                source, lambda t: distance_s(t) <= CONTEXT_S, lambda t: distance_s(t) == 0
            )
        if not any(sample.is_example for sample in samples):
            length = f"{source.name}, which lasts {self._duration_s(text):.1f} s"
            raise UserError(f"nobody is seen at the times given in {length}")
        return without_edge_frames(samples)

    def prompted(self, source: Source) -> list[Sample]:
        """Asks in turn for the class and for anything else, each after a countdown."""
        samples, take, start_s, said = [], uuid.uuid4().hex, math.inf, ""
        for frame, features in self._pipeline().run(source, live=True):
            start_s = min(start_s, frame.time_s)
            turn, within_s = divmod(frame.time_s - start_s, COUNTDOWN_S + TAKE_S)
            if turn >= 2 * ROUNDS:
                break
            is_example = turn % 2 == 0
            wanted = f"show '{self.label}'" if is_example else f"do anything but '{self.label}'"
            if within_s < COUNTDOWN_S:
                words = f"In {math.ceil(COUNTDOWN_S - within_s)}: {wanted}"
            else:
                words = f"Now {wanted}. Turn and move a little as you do."
                if person := features.largest:
                    samples.append(Sample(person, is_example, take, frame.time_s - start_s))
            if words != said:
                self.prompt(said := words)
        return samples

    def _recorded(
        self,
        source: Source,
        is_wanted: Callable[[float], bool],
        is_example: Callable[[float], bool],
    ) -> list[Sample]:
        take = uuid.uuid4().hex
        return [
            Sample(
                person, is_example(frame.time_s), take + frame.source * frame.is_photo, frame.time_s
            )
            for frame, features in self._pipeline().run(_thinned(source, is_wanted))
            if (person := features.largest)
        ]

    def _labelled(self, table: Path) -> list[Sample]:
        rows = read_labels(table)
        if not any(self._is_named(row.label) for row in rows):
            raise UserError(f"{table} has no row labelled '{self.label.verb}'")
        if not isinstance(rows[0], Interval):
            return self._photos(table)
        samples = []
        for file in dict.fromkeys(row.file for row in rows):
            own = [row for row in rows if isinstance(row, Interval) and row.file == file]
            samples += self._intervals(own)
        return samples

    def _intervals(self, rows: Sequence[Interval]) -> list[Sample]:
        """The rows of one recording."""
        named = [row for row in rows if self._is_named(row.label) and row.is_sure]
        ranges = [TimeRange(row.start_s, row.end_s) for row in named]
        if not ranges and {row.label.verb for row in rows} - {IGNORE} not in (
            {NOTHING},
            {FOOTAGE.verb},
        ):
            return []
        ignored = [
            TimeRange(row.start_s, row.end_s)
            for row in rows
            if row.label.verb == IGNORE or (self._is_named(row.label) and not row.is_sure)
        ]
        return [
            sample
            for sample in self.samples(str(rows[0].file), ranges, is_example=False)
            if all(each.distance_s(sample.time_s) > 0 for each in ignored)
        ]

    def _photos(self, table: Path) -> list[Sample]:
        samples, people, photo_features = [], read_people(table), PhotoFeatures(self.perception)
        for is_example in (True, False):
            chosen = [p for p in people if any(map(self._is_named, p.labels)) == is_example]
            chosen = chosen[:: math.ceil(len(chosen) / MAX_PHOTOS) or 1]
            samples += [
                Sample(seen.features, is_example, uuid.uuid4().hex)
                for seen in photo_features.examples(chosen, "near")
                if seen.features
            ]
        return samples

    def _is_named(self, label: Label) -> bool:
        return label.names(self.label.verb, [self.label.object] if self.label.object else [])

    def _duration_s(self, text: str) -> float:
        with open_source(text, self.reading) as source:
            if source.is_live:
                raise UserError("time ranges apply to recordings: a camera prompts for examples")
            return max(frame.time_s for frame in source)

    def _pipeline(self) -> FeaturePipeline:
        changed = {"keyframe_interval_s": KEYFRAME_INTERVAL_S}
        return FeaturePipeline(self.perception.model_copy(update=changed))


def _thinned(frames: Iterable[Frame], is_wanted: Callable[[float], bool]) -> Iterator[Frame]:
    count, last_s = 0, -math.inf
    for frame in frames:
        if is_wanted(frame.time_s) and (frame.is_photo or frame.time_s - last_s >= FRAME_STEP_S):
            count, last_s = count + 1, frame.time_s
            if count > (MAX_PHOTOS if frame.is_photo else MAX_FRAMES):
                log.warning("%s: reached the limit on examples; the rest is not used", frame.source)
                return
            yield frame
