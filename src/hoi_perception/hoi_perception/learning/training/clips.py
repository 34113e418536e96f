"""Training examples from video whose labels are loose: no boxes, and edges that are seconds out."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from hoi_perception.classes import Label
from hoi_perception.learning.labels.files import FOOTAGE, Interval, read_labels
from hoi_perception.learning.training.extraction import FeatureCache
from hoi_perception.pipeline import BodyPipeline
from hoi_perception.records import Bodies, PersonFeatures
from hoi_perception.settings import FeatureSettings
from hoi_perception.sources.open import open_source
from hoi_perception.stages.features.stage import FeatureStage
from hoi_perception.util.arrays import Bools, Floats, Ints
from hoi_perception.util.terminal import with_progress

STEP_S, EDGE_S = 0.4, 1.0
SHOWING_SHARE = 0.5
"""Of an interval's frames, this share with the highest scores is taken to show its class."""
MAY_SHOW = 0.1
IDLE_WEIGHT, BETWEEN_WEIGHT, INTERVAL_WEIGHT = 0.05, 0.2, 2.0
"""In photos: what one frame weighs, and what the frames that show one interval weigh together."""


@dataclass(frozen=True)
class Clip:
    intervals: list[Interval]
    frames: list[Bodies]


def read_clips(table: Path, settings: FeatureSettings, cache: FeatureCache) -> list[Clip]:
    by_file = defaultdict(list)
    for row in read_labels(table):
        if isinstance(row, Interval):
            by_file[row.file].append(row)
    return [
        Clip(intervals, cache.get(file, (), partial(track, file, settings)))
        for file, intervals in with_progress(by_file.items(), f"Tracking ({table})", len(by_file))
    ]


def track(file: Path, settings: FeatureSettings) -> list[Bodies]:
    with open_source(str(file)) as source:
        return [bodies for _, bodies in BodyPipeline(settings, lambda: False).run(source)]


class ClipSamples:
    """Everyone in the clips, a few times a second."""

    def __init__(self, clips: Sequence[Clip]) -> None:
        self._clips = clips
        self.people: list[PersonFeatures] = []
        places = []
        for index, clip in enumerate(clips):
            stage, due_s = FeatureStage(), 0.0
            for features in map(stage.process, clip.frames):
                if features.time_s >= due_s:
                    due_s += STEP_S
                    self.people += features.people
                    places += [(index, features.time_s)] * len(features.people)
        self._clip_indexes, self._times_s = np.reshape(places, (-1, 2)).T

    def targets(self, class_of: Callable[[Label], int], scores: Floats) -> tuple[Ints, Floats]:
        """Each person's class and weight, given a first model's `scores`. Class 0 is "none"."""
        labelled = {class_of(row.label) for clip in self._clips for row in clip.intervals}
        # The labels never name some classes, such as holding a cup, so they rule none of them out.
        unnamed = scores * [bool(each) and each not in labelled for each in range(scores.shape[1])]
        targets, weights = np.zeros(len(self.people), dtype=np.intp), np.zeros(len(self.people))
        for index, clip in enumerate(self._clips):
            own = [row for row in clip.intervals if class_of(row.label)]
            for row in clip.intervals:
                if row.label == FOOTAGE:
                    weights[self._during(index, row) & (unnamed.max(axis=1) < MAY_SHOW)] = (
                        IDLE_WEIGHT
                    )
            for row in own:
                weights[self._during(index, row, EDGE_S)] = 0
            for row in own:
                target, during = class_of(row.label), np.flatnonzero(self._during(index, row))
                if row.is_sure and len(during):
                    count = max(round(SHOWING_SHARE * len(set(self._times_s[during]))), 1)
                    showing, rest = np.split(during[np.argsort(-scores[during, target])], [count])
                    targets[showing], weights[showing] = target, INTERVAL_WEIGHT / count
                    # Between two sips, the cup is held.
                    between = rest[
                        unnamed[rest].max(axis=1) > np.maximum(scores[rest, target], MAY_SHOW / 3)
                    ]
                    targets[between], weights[between] = (
                        unnamed[between].argmax(axis=1),
                        BETWEEN_WEIGHT,
                    )
        return targets, weights

    def _during(self, clip_index: int, row: Interval, margin_s: float = 0) -> Bools:
        is_inside = (self._times_s >= row.start_s - margin_s) & (
            self._times_s <= row.end_s + margin_s
        )
        return np.asarray(is_inside & (self._clip_indexes == clip_index))
