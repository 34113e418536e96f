"""Fits posture on one subject's clips and scores it on another's. Unlike photos, clips have d_s."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from hoi_perception.learning.evaluation.classes import Classes
from hoi_perception.learning.evaluation.recordings import RecordingScorer
from hoi_perception.learning.evaluation.samples import Sample, posture_metrics
from hoi_perception.learning.evaluation.text import percent
from hoi_perception.learning.experiments.cross_validation import METHODS
from hoi_perception.learning.labels.files import Interval
from hoi_perception.learning.training.fitting import Design
from hoi_perception.learning.training.recipes import PAPER, Recipe
from hoi_perception.pipeline import FeaturePipeline
from hoi_perception.records import Interactions, PairFeatures
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.open import open_source
from hoi_perception.stages.classification.logistic.model import Variant
from hoi_perception.stages.classification.logistic.scoring import PersonScorer
from hoi_perception.util.errors import UserError
from hoi_perception.util.terminal import table

FRAME_WEIGHT = 0.2
"""Neighbouring frames are not separate evidence."""


@dataclass(frozen=True)
class _Clip:
    intervals: Sequence[Interval]
    frames: Sequence[PairFeatures]


def subjects(intervals: Sequence[Interval]) -> str:
    """A clip's subject is its file name up to the first underscore."""
    postures = [interval for interval in intervals if interval.label.is_posture]
    clips: dict[str, list[_Clip]] = {}
    for file in sorted({interval.file for interval in postures}):
        with open_source(str(file)) as source:
            frames = [features for _, features in FeaturePipeline(PerceptionSettings()).run(source)]
        clip = _Clip([interval for interval in postures if interval.file == file], frames)
        clips.setdefault(file.name.partition("_")[0], []).append(clip)
    if len(clips) < 2:
        raise UserError("the clips must show postures of two subjects or more")
    recipes = {"without d_s": PAPER.without("d_s"), **METHODS}
    rows = []
    for seen, unseen in permutations(clips, 2):
        variants = (_fit(recipe, clips[seen]) for recipe in recipes.values())
        rows.append([seen, unseen, *(_accuracy(variant, clips[unseen]) for variant in variants)])
    return table(["fitted on", "scored on", *recipes], rows, left=2)


def _fit(recipe: Recipe, clips: Sequence[_Clip]) -> Variant:
    plan = recipe.posture_plan
    labelled = [
        (frame.largest, plan.labels.index(interval.label.verb) + 1)
        for clip in clips
        for interval in clip.intervals
        for frame in clip.frames
        if frame.largest and interval.start_s <= frame.time_s < interval.end_s
    ]
    people, targets = zip(*labelled, strict=True)
    design = Design(plan, people)
    head = design.head(design.fit(np.array(targets), np.full(len(targets), FRAME_WEIGHT)))
    return Variant(threshold=0.5, heads=(), posture=head, captions=design.embeddings)


def _accuracy(variant: Variant, clips: Sequence[_Clip]) -> str:
    metrics = posture_metrics([sample for clip in clips for sample in _samples(variant, clip)])
    assert metrics is not None
    return percent(metrics.accuracy.value)


def _samples(variant: Variant, clip: _Clip) -> Iterator[Sample]:
    recording = RecordingScorer("", clip.intervals, Classes([], []))
    scorer, last_s = PersonScorer(variant), 0.0
    for frame in clip.frames:
        people = (scorer.score(frame.largest, frame.time_s - last_s),) if frame.largest else ()
        recording.add_frame(Interactions(frame.time_s, frame.image_size, 0.5, people))
        last_s = frame.time_s
    yield from recording.samples(unit=0)
