"""The feature stage: named vectors for each person, and for each object within their reach."""

from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hoi_perception.geometry.turns import Turn
from hoi_perception.records import Bodies, Body, ObjectDetection, Pair, PairFeatures, PersonFeatures
from hoi_perception.stages.features import paper
from hoi_perception.stages.features.depth import distances_3d_m, is_out_of_reach
from hoi_perception.stages.features.limbs import arms, stance
from hoi_perception.stages.features.motion import WINDOW_S, Sample, motion
from hoi_perception.stages.features.reach import hand_distances, reach
from hoi_perception.stages.features.skeleton import NormalisedSkeleton
from hoi_perception.stages.upright import turned_bodies, turned_object
from hoi_perception.util.arrays import Floats

VERSION = 1
"""Models record this. A group that changes its meaning needs a new name or a new version."""
MAX_PAIRS_PER_NAME = 3
"""Limits the time spent on many similar objects, such as a shelf of books."""
BEYOND_REACH = "beyond_reach"
"""A pair has this group when depth shows that the object is not where the person is."""


class _Person:
    """One person's recent skeletons, and the features of the latest."""

    def __init__(self) -> None:
        self.history: deque[Sample] = deque()
        self.features: PersonFeatures | None = None
        self.objects: Sequence[ObjectDetection] = ()

    @property
    def skeleton(self) -> NormalisedSkeleton:
        return self.history[-1].skeleton

    def observe(self, body: Body, bodies: Bodies) -> None:
        history = self.history
        if history and self.skeleton.body is body:
            return
        skeleton = NormalisedSkeleton(body)
        if history and not (skeleton.has_pose and self.skeleton.has_pose):
            history.clear()
        history.append(Sample(bodies.time_s, skeleton, bodies.view_shift_px))
        while len(history) > 2 and history[1].time_s <= bodies.time_s - WINDOW_S:
            history.popleft()

    def describe(
        self, appearance: Floats, objects: Sequence[ObjectDetection], size: Floats
    ) -> PersonFeatures:
        """Gives the same record again while nothing is new, which spares the classifier too."""
        skeleton, last = self.skeleton, self.features
        if last is None or last.body is not skeleton.body:
            now, before = self.history[-1], self.history[max(len(self.history) - 2, 0)]
            groups = {
                "appearance": last.groups["appearance"] if last else appearance,
                "arms": arms(skeleton),
                "stance": stance(skeleton),
                "motion": motion(self.history),
                **paper.person_variables(
                    skeleton.body, before.skeleton.body, now.time_s - before.time_s, size
                ),
            }
            last = PersonFeatures(skeleton.body, groups, _pairs(skeleton, objects, size))
        elif [*map(id, objects)] != [*map(id, self.objects)]:
            last = replace(last, pairs=_pairs(skeleton, objects, size))
        if not np.array_equal(last.groups["appearance"], appearance):
            last = replace(last, groups={**last.groups, "appearance": appearance})
        self.features, self.objects = last, objects
        return last


class FeatureStage:
    def __init__(self) -> None:
        self._people: dict[int, _Person] = {}
        self._last: tuple[Bodies, PairFeatures] | None = None

    def process(self, bodies: Bodies) -> PairFeatures:
        if self._last:
            before, features = self._last
            if bodies.people is before.people and bodies.appearance is before.appearance:
                return replace(features, time_s=bodies.time_s)
            if bodies.image_size != before.image_size:
                self._people = {}
        turn = Turn(bodies.quarter_turns, bodies.image_size)
        people = self._described(turned_bodies(bodies, turn))
        if turn.quarters:
            people = [
                _in_source_pixels(person, body, turn.inverse)
                for person, body in zip(people, bodies.people, strict=True)
            ]
        features = PairFeatures(
            bodies.time_s, bodies.image_size, bodies.extractor, tuple(people), turn.quarters
        )
        self._last = bodies, features
        return features

    def _described(self, bodies: Bodies) -> list[PersonFeatures]:
        people = [self._people.get(body.id) or _Person() for body in bodies.people]
        self._people = {body.id: person for body, person in zip(bodies.people, people, strict=True)}
        for body, person in zip(bodies.people, people, strict=True):
            person.observe(body, bodies)
        size = np.array(bodies.image_size, dtype=np.float32)
        objects = _within_reach([person.skeleton for person in people], bodies.objects)
        return [
            person.describe(appearance, theirs, size)
            for person, appearance, theirs in zip(people, bodies.appearance, objects, strict=True)
        ]


def _in_source_pixels(person: PersonFeatures, body: Body, back: Turn) -> PersonFeatures:
    pairs = tuple(replace(pair, object=turned_object(pair.object, back)) for pair in person.pairs)
    return PersonFeatures(body, person.groups, pairs)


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
