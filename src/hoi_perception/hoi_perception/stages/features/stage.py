"""The feature stage: named vectors for each person, and for each object within their reach."""

from collections import Counter, deque
from collections.abc import Sequence

import numpy as np

from hoi_perception.records import Bodies, Pair, PairFeatures, PersonFeatures, SeenObject
from hoi_perception.stages.features import paper
from hoi_perception.stages.features.arms import arms
from hoi_perception.stages.features.depth import distances_3d_m, is_out_of_reach
from hoi_perception.stages.features.motion import WINDOW_S, motion
from hoi_perception.stages.features.reach import reach, remoteness
from hoi_perception.stages.features.skeleton import Figure
from hoi_perception.stages.features.stance import stance
from hoi_perception.util.arrays import Floats

VERSION = 1
"""Models record this. A group that changes its meaning needs a new name or a new version."""
PAIRS_OF_A_NAME = 3
"""Keeps a shelf of books behind someone from costing more than the person does."""
BEYOND_REACH = "beyond_reach"
"""A pair has this group when depth shows that the object is not where the person is."""

History = deque[tuple[float, Figure]]


class FeatureStage:
    def __init__(self) -> None:
        self._histories: dict[int, History] = {}

    def process(self, bodies: Bodies) -> PairFeatures:
        figures = [Figure(body) for body in bodies.people]
        self._histories = {f.body.id: self._extended(f, bodies.time_s) for f in figures}
        size = np.array(bodies.image_size, dtype=np.float32)
        people = []
        for figure, appearance, objects in zip(
            figures, bodies.appearance, _within_reach(figures, bodies.objects), strict=True
        ):
            history = self._histories[figure.body.id]
            before_s, before = history[max(len(history) - 2, 0)]
            groups = {
                "appearance": appearance,
                "arms": arms(figure),
                "stance": stance(figure),
                "motion": motion(history),
                **paper.person_variables(figure.body, before.body, bodies.time_s - before_s, size),
            }
            people.append(PersonFeatures(figure.body, groups, _pairs(figure, objects, size)))
        return PairFeatures(bodies.time_s, bodies.image_size, bodies.extractor, tuple(people))

    def _extended(self, figure: Figure, time_s: float) -> History:
        history = self._histories.get(figure.body.id)
        if not history or not (figure.has_pose and history[-1][1].has_pose):
            history = deque()
        history.append((time_s, figure))
        while len(history) > 2 and history[1][0] <= time_s - WINDOW_S:
            history.popleft()
        return history


def _within_reach(
    figures: Sequence[Figure], objects: Sequence[SeenObject]
) -> list[list[SeenObject]]:
    if not figures or not objects:
        return [[] for _ in figures]
    scores = np.array([seen.score for seen in objects])
    claims = scores / (0.3 + remoteness(figures, np.array([seen.xyxy for seen in objects])))
    theirs = []
    for claim in claims:
        kept, counts = [], Counter[str]()
        for index in np.argsort(-claim)[: np.count_nonzero(claim)].tolist():
            seen = objects[index]
            if counts[seen.name] < PAIRS_OF_A_NAME:
                counts[seen.name] += 1
                kept.append(seen)
        theirs.append(kept)
    return theirs


def _pairs(figure: Figure, objects: Sequence[SeenObject], size: Floats) -> tuple[Pair, ...]:
    if not objects:
        return ()
    xyxy = np.array([seen.xyxy for seen in objects])
    rows = {
        "reach": reach(figure, xyxy, np.array([seen.score for seen in objects])),
        **paper.object_variables(figure.body, xyxy, size),
    }
    pairs = []
    for index, seen in enumerate(objects):
        groups = {name: values[index] for name, values in rows.items()}
        if (distances_m := distances_3d_m(figure.body, seen)) is not None:
            groups["d_so_3d"] = distances_m
        if is_out_of_reach(figure.body, seen):
            groups[BEYOND_REACH] = np.ones(1, dtype=np.float32)
        pairs.append(Pair(seen, groups))
    return tuple(pairs)
