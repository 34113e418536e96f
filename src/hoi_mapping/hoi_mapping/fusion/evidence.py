"""What several cameras' scores for one person add up to."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hoi_mapping.fusion.sightings import Sighting
from hoi_perception.records import Interaction
from hoi_perception.selection import reported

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


def combine(sightings: Sequence[Sighting], time_s: float) -> Evidence:
    """Each class's weighted mean score, where a view weighs by how well it shows the hands."""
    if len(sightings) == 1:
        person = sightings[0].person
        return Evidence(person.candidates, person.interactions, sightings[0].shot.threshold)
    sums: defaultdict[tuple[str, str | None], list[float]] = defaultdict(lambda: [0.0, 0.0])
    view_weights = threshold = 0.0
    for sighting in sightings:
        view_weight = sighting.shot.hand_weights[sighting.row] * _freshness(sighting, time_s)
        view_weights += view_weight
        threshold += view_weight * sighting.shot.threshold
        for candidate in sighting.person.candidates:
            weight = view_weight * (candidate.score + _ABSENCE_WEIGHT)
            total = sums[candidate.verb, candidate.object]
            total[0] += weight * candidate.score
            total[1] += weight
    threshold /= view_weights
    candidates = tuple(Interaction(*name, score / weight) for name, (score, weight) in sums.items())
    return Evidence(candidates, reported(candidates, threshold), threshold)


def posture(sightings: Sequence[Sighting], time_s: float) -> str | None:
    """The posture with most votes, where a view weighs by how much of the body it shows."""
    if len(sightings) == 1:
        return sightings[0].person.posture
    votes: defaultdict[str, float] = defaultdict(float)
    for sighting in sightings:
        person = sighting.person
        if person.posture is not None:
            weight = sighting.shot.body_weights[sighting.row] * _freshness(sighting, time_s)
            votes[person.posture] += weight * person.posture_score
    return max(votes, key=votes.__getitem__, default=None)


def _freshness(sighting: Sighting, time_s: float) -> float:
    return math.exp(max((sighting.shot.time_s - time_s) / _FADE_S, -20.0))
