"""The feature stage: named vectors for each person, and for each object within their reach."""

from collections import Counter, deque
from collections.abc import Sequence

import numpy as np

from hoi_perception.records import Bodies, ObjectDetection, Pair, PairFeatures, PersonFeatures
from hoi_perception.stages.features import paper
from hoi_perception.stages.features.depth import distances_3d_m, is_out_of_reach
from hoi_perception.stages.features.limbs import arms, stance
from hoi_perception.stages.features.motion import WINDOW_S, motion
from hoi_perception.stages.features.reach import hand_distances, reach
from hoi_perception.stages.features.skeleton import NormalisedSkeleton
from hoi_perception.util.arrays import Floats

VERSION = 1
"""Models record this. A group that changes its meaning needs a new name or a new version."""
MAX_PAIRS_PER_NAME = 3
"""Limits the time spent on many similar objects, such as a shelf of books."""
BEYOND_REACH = "beyond_reach"
"""A pair has this group when depth shows that the object is not where the person is."""

History = deque[tuple[float, NormalisedSkeleton]]


class FeatureStage:
    def __init__(self) -> None:
        self._histories: dict[int, History] = {}

    def process(self, bodies: Bodies) -> PairFeatures:
        skeletons = [NormalisedSkeleton(body) for body in bodies.people]
        self._histories = {f.body.id: self._extended(f, bodies.time_s) for f in skeletons}
        size = np.array(bodies.image_size, dtype=np.float32)
        people = []
        for skeleton, appearance, objects in zip(
            skeletons, bodies.appearance, _within_reach(skeletons, bodies.objects), strict=True
        ):
            history = self._histories[skeleton.body.id]
            before_s, before = history[max(len(history) - 2, 0)]
            groups = {
                "appearance": appearance,
                "arms": arms(skeleton),
                "stance": stance(skeleton),
                "motion": motion(history),
                **paper.person_variables(
                    skeleton.body, before.body, bodies.time_s - before_s, size
                ),
            }
            people.append(PersonFeatures(skeleton.body, groups, _pairs(skeleton, objects, size)))
        return PairFeatures(bodies.time_s, bodies.image_size, bodies.extractor, tuple(people))

    def _extended(self, skeleton: NormalisedSkeleton, time_s: float) -> History:
        history = self._histories.get(skeleton.body.id)
        if not history or not (skeleton.has_pose and history[-1][1].has_pose):
            history = deque()
        history.append((time_s, skeleton))
        while len(history) > 2 and history[1][0] <= time_s - WINDOW_S:
            history.popleft()
        return history


def _within_reach(
    skeletons: Sequence[NormalisedSkeleton], objects: Sequence[ObjectDetection]
) -> list[list[ObjectDetection]]:
    if not skeletons or not objects:
        return [[] for _ in skeletons]
    scores = np.array([detection.score for detection in objects])
    claims = scores / (
        0.3 + hand_distances(skeletons, np.array([detection.xyxy for detection in objects]))
    )
    theirs = []
    for claim in claims:
        kept, counts = [], Counter[str]()
        for index in np.argsort(-claim)[: np.count_nonzero(claim)].tolist():
            detection = objects[index]
            if counts[detection.name] < MAX_PAIRS_PER_NAME:
                counts[detection.name] += 1
                kept.append(detection)
        theirs.append(kept)
    return theirs


def _pairs(
    skeleton: NormalisedSkeleton, objects: Sequence[ObjectDetection], size: Floats
) -> tuple[Pair, ...]:
    if not objects:
        return ()
    xyxy = np.array([detection.xyxy for detection in objects])
    rows = {
        "reach": reach(skeleton, xyxy, np.array([detection.score for detection in objects])),
        **paper.object_variables(skeleton.body, xyxy, size),
    }
    pairs = []
    for index, detection in enumerate(objects):
        groups = {name: values[index] for name, values in rows.items()}
        if (distances_m := distances_3d_m(skeleton.body, detection)) is not None:
            groups["d_so_3d"] = distances_m
        if is_out_of_reach(skeleton.body, detection):
            groups[BEYOND_REACH] = np.ones(1, dtype=np.float32)
        pairs.append(Pair(detection, groups))
    return tuple(pairs)
