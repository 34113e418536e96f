"""Fits the posture head: stances come from photos, and motion from a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hoi_perception.classes import Label
from hoi_perception.geometry import boxes
from hoi_perception.learning.labels.files import Interval
from hoi_perception.learning.training.clips import ClipSamples, track
from hoi_perception.learning.training.extraction import Example
from hoi_perception.learning.training.fitting import Design, HeadPlan
from hoi_perception.learning.training.labelled_people import OTHER_POSTURE
from hoi_perception.records import FeatureGroups, PersonFeatures
from hoi_perception.settings import FeatureSettings
from hoi_perception.stages.classification.logistic.model import Head
from hoi_perception.stages.classification.logistic.scoring import softmax
from hoi_perception.stages.features.stage import FeatureStage

NONE, SITTING, STANDING, WALKING, LYING = range(5)
SLOW_MOTIONS = (1, 2, 3)
"""The recording's people walk briskly. Slower copies give examples of slow walking."""
PHOTO_WEIGHT = 0.2
LOOKS_LYING = 0.25
"""Video labels no other posture, so of its idle frames only those with this score are used."""
MOTION_GROUPS = ("motion", "d_s")

_CLASSES = {OTHER_POSTURE: NONE, Label("sitting"): SITTING, Label("standing"): STANDING}
_CLASSES |= {Label("walking"): STANDING, Label("lying"): LYING}


@dataclass(frozen=True)
class Motions:
    still: Sequence[FeatureGroups]
    walking: Sequence[FeatureGroups]


def extract_motions(intervals: Sequence[Interval], settings: FeatureSettings) -> Motions:
    """From one recording with intervals of standing and of walking."""
    frames = track(intervals[0].file, settings.model_copy(update={"appearance": "none"}))
    seen: dict[str, list[FeatureGroups]] = {"standing": [], "walking": []}
    for slowing in SLOW_MOTIONS:
        stage = FeatureStage()
        for frame in frames:
            slowed = replace(frame, time_s=frame.time_s * slowing, objects=())
            verbs = [i.label.verb for i in intervals if i.start_s <= frame.time_s <= i.end_s]
            for person in stage.process(slowed).people:
                is_wanted = verbs and (slowing == 1 or verbs[0] == "walking")
                if is_wanted and person.groups["motion"].any():
                    seen[verbs[0]].append({name: person.groups[name] for name in MOTION_GROUPS})
    return Motions(seen["standing"], seen["walking"])


def with_motion(
    person: PersonFeatures, pool: Sequence[FeatureGroups], random: np.random.Generator
) -> PersonFeatures:
    return replace(person, groups={**person.groups, **pool[int(random.integers(len(pool)))]})


def posture_class(example: Example) -> int | None:
    known = [_CLASSES[label] for label in example.person.labels if label in _CLASSES]
    if len(known) != 1:
        return None
    if known == [NONE] and example.features:
        width, height = boxes.sizes(example.features.body.xyxy)
        return NONE if width < height else None  # That label covers lying too.
    return LYING if example.view == "toppled" else known[0]


def fit_posture(
    plan: HeadPlan, examples: Sequence[Example], motions: Motions, video: ClipSamples | None
) -> tuple[Head, Design]:
    """Pairs each person with still and walking motion. Only upright people count as walking."""
    random = np.random.default_rng(0)
    people, targets = [], []
    for example in examples:
        if example.features is None or (target := posture_class(example)) is None:
            continue
        moving = WALKING if target == STANDING else target
        for pool, its_target in ((motions.still, target), (motions.walking, moving)):
            people.append(with_motion(example.features, pool, random))
            targets.append(its_target)
    design = Design(plan, people)
    weights = np.full(len(targets), PHOTO_WEIGHT)
    matrix = design.fit(np.array(targets), weights)
    if video:
        lying = softmax(design.extend(video.people) @ matrix.T)[:, LYING]
        scores = np.column_stack([1 - lying, lying])
        is_lying, their_weights = video.targets(lambda label: int(label.verb == "lying"), scores)
        their_weights *= is_lying | (lying > LOOKS_LYING)
        matrix = design.fit(np.append(targets, LYING * is_lying), np.append(weights, their_weights))
    return design.head(matrix), design
