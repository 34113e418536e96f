"""Combines several cameras' scores for one person."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from hoi_mapping.fusion.observations import Observation
from hoi_mapping.records import Activity
from hoi_perception.classes import VERBS, objects_for
from hoi_perception.records import Interaction
from hoi_perception.stages.classification.classifier import select_reported

_ABSENCE_WEIGHT = 0.1
"""A score counts in proportion to itself plus this. An object can hide behind the body from one
side, so seeing an interaction says more than not seeing it."""
_FADE_S = 0.3
"""A view that is this much older than the person's newest one counts 1/e as much."""

ClassKey = tuple[str, str]
"""A verb and a kind of object. One camera's cup is another's bottle, so those are one kind."""


def class_key(doing: Interaction | Activity) -> ClassKey:
    return _class_key(doing.verb, doing.object)


@lru_cache(maxsize=1024)
def _class_key(verb: str, name: str | None) -> ClassKey:
    if name is None or len(objects_for(verb)) == 1:
        return verb, ""
    kinds = (names for each in (verb, *VERBS) for names in objects_for(each))
    return verb, next((names[0] for names in kinds if name in names), name)


@dataclass(frozen=True, slots=True)
class Evidence:
    candidates: tuple[Interaction, ...]
    reported: tuple[Interaction, ...]
    threshold: float
    cameras: tuple[str, ...]

    def best(self, key: ClassKey) -> Interaction | None:
        """The class with its likeliest object."""
        options = (
            each
            for each in (*self.reported, *self.candidates)
            if each.verb == key[0] and class_key(each) == key
        )
        return max(options, key=lambda each: each.score, default=None)


@dataclass(slots=True)
class _Vote:
    weights: float = 0.0
    weighted_scores: float = 0.0
    heaviest: float = 0.0
    object: str | None = None

    def add(self, candidate: Interaction, view_weight: float) -> None:
        weight = view_weight * (candidate.score + _ABSENCE_WEIGHT)
        self.weights += weight
        self.weighted_scores += weight * candidate.score
        if weight > self.heaviest:
            self.heaviest, self.object = weight, candidate.object


def combine(observations: Sequence[Observation], time_s: float) -> Evidence:
    """Each class's weighted mean score, where a view weighs by how well it shows the hands."""
    cameras = tuple(observation.frame.camera for observation in observations)
    if len(observations) == 1:
        person, frame = observations[0].person, observations[0].frame
        return Evidence(person.candidates, person.interactions, frame.threshold, cameras)
    votes: defaultdict[ClassKey, _Vote] = defaultdict(_Vote)
    view_weights = threshold = 0.0
    for observation in observations:
        view_weight = observation.frame.hand_weights[observation.row] * _freshness(
            observation, time_s
        )
        view_weights += view_weight
        threshold += view_weight * observation.frame.threshold
        best: dict[ClassKey, Interaction] = {}
        for candidate in observation.person.candidates:
            key = class_key(candidate)
            if key not in best or candidate.score > best[key].score:
                best[key] = candidate
        for key, candidate in best.items():
            votes[key].add(candidate, view_weight)
    threshold /= view_weights
    candidates = tuple(
        Interaction(verb, vote.object, vote.weighted_scores / vote.weights)
        for (verb, _), vote in votes.items()
    )
    body = min((each.person.body for each in observations), key=lambda body: body.awaits_life)
    return Evidence(candidates, select_reported(candidates, threshold, body), threshold, cameras)


def posture(observations: Sequence[Observation], time_s: float) -> str | None:
    """The posture with most votes, where a view weighs by how much of the body it shows."""
    if len(observations) == 1:
        return observations[0].person.posture
    votes: defaultdict[str, float] = defaultdict(float)
    for observation in observations:
        person = observation.person
        if person.posture is not None:
            weight = observation.frame.body_weights[observation.row] * _freshness(
                observation, time_s
            )
            votes[person.posture] += weight * person.posture_score
    return max(votes, key=votes.__getitem__, default=None)


def _freshness(observation: Observation, time_s: float) -> float:
    return math.exp(max((observation.frame.time_s - time_s) / _FADE_S, -20.0))
