"""Combines several cameras' scores for one person."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hoi_mapping.fusion.observations import Observation
from hoi_perception.records import Interaction
from hoi_perception.stages.classification.classifier import select_reported

_ABSENCE_WEIGHT = 0.1
"""A score counts in proportion to itself plus this. An object can hide behind the body from one
side, so seeing an interaction says more than not seeing it."""
_FADE_S = 0.3
"""A view that is this much older than the person's newest one counts 1/e as much."""


@dataclass(frozen=True, slots=True)
class Evidence:
    candidates: tuple[Interaction, ...]
    reported: tuple[Interaction, ...]
    threshold: float

    def best(self, verb: str) -> Interaction | None:
        """The verb with its likeliest object."""
        options = (each for each in (*self.reported, *self.candidates) if each.verb == verb)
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
    if len(observations) == 1:
        person = observations[0].person
        return Evidence(person.candidates, person.interactions, observations[0].frame.threshold)
    votes: defaultdict[tuple[str, int], _Vote] = defaultdict(_Vote)
    view_weights = threshold = 0.0
    for observation in observations:
        view_weight = observation.frame.hand_weights[observation.row] * _freshness(
            observation, time_s
        )
        view_weights += view_weight
        threshold += view_weight * observation.frame.threshold
        # One camera's cup is another's bottle, so a class is known by its place among its verb's.
        places: dict[str, int] = {}
        for candidate in observation.person.candidates:
            place = places[candidate.verb] = places.get(candidate.verb, 0) + 1
            votes[candidate.verb, place].add(candidate, view_weight)
    threshold /= view_weights
    candidates = tuple(
        Interaction(verb, vote.object, vote.weighted_scores / vote.weights)
        for (verb, _), vote in votes.items()
    )
    return Evidence(candidates, select_reported(candidates, threshold), threshold)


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
