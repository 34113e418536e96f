"""The heads of the default model, and the sets of features that they can be fitted on."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from hoi_perception.classes import BOOK, COMPUTER, POSTURES, VERBS, Captions, ObjectGroup
from hoi_perception.learning.training.fitting import HeadPlan

OTHER_ACTIVITIES = (
    *("with empty hands", "with arms crossed", "with a hand on the head", "touching their face"),
    *("walking", "exercising", "bending down", "lying on the floor", "sleeping"),
    *("seen from behind", "sitting and doing nothing", "talking to someone", "smoking a cigarette"),
    *("brushing teeth", "blowing bubbles", "taking a photo with a camera", "clapping"),
    *("watching tv", "cooking", "cleaning", "playing an instrument"),
    *("looking through a microscope", "playing sport", "repairing something", "holding a remote"),
    *("peeling a fruit", "opening a packet", "looking at their hands", "counting money"),
    *("folding clothes", "putting on a jacket", "holding a towel", "holding a pillow"),
    *("carrying a box", "looking into a bag", "opening a door", "tying their shoes"),
    *("sneezing", "looking at their watch", "standing in a kitchen"),
)
"""Negative captions. Naming a similar activity here stops it from scoring as a default class."""

NO_POSTURE = ("kneeling", "crawling", "squatting", "bending down", "leaning over a table")


_GROUPS = tuple(dict.fromkeys(group for verb in VERBS.values() for group in verb.captions))
_NOT_NEGATIVE = VERBS["holding"].captions[BOOK]
"""The class captions that other heads do not use as negatives."""
_OWN_SCALES = {COMPUTER: {"reach": 1.5}}
"""Computers are large enough for their detections to be reliable."""


def _captions(group: ObjectGroup) -> dict[str, Captions]:
    return {name: verb.captions[group] for name, verb in VERBS.items() if group in verb.captions}


def negative_captions(*own: Captions) -> Captions:
    """The captions of "none" for a head whose classes have the captions `own`."""
    rows = (row for group in _GROUPS for row in _captions(group).values())
    others = (text for row in rows if row not in (*own, _NOT_NEGATIVE) for text in row)
    return (*OTHER_ACTIVITIES, *others)


@dataclass(frozen=True)
class Recipe:
    """Feature groups and their scales, chosen by cross-validation on the training photos."""

    interactions: dict[str, float]
    posture: dict[str, float]
    needs_object: bool = False

    def without(self, *groups: str) -> Self:
        def kept(scales: dict[str, float]) -> dict[str, float]:
            return {name: scale for name, scale in scales.items() if name not in groups}

        return replace(self, interactions=kept(self.interactions), posture=kept(self.posture))

    def plans(self, least_object_score: float) -> list[HeadPlan]:
        least = least_object_score if self.needs_object else 0
        return [self._plan(group, least) for group in _GROUPS]

    def _plan(self, group: ObjectGroup, least_object_score: float) -> HeadPlan:
        own, scales = _captions(group), _OWN_SCALES.get(group, {})
        negatives = (*negative_captions(*own.values()), *group.negative_captions)
        return HeadPlan(
            tuple(own),
            {name: scales.get(name, usual) for name, usual in self.interactions.items()},
            group.names,
            (group.context,) if group.context else (),
            least_object_score,
            (negatives, *own.values()),
        )

    @property
    def posture_plan(self) -> HeadPlan:
        captions = (captions for _, captions in POSTURES.values())
        return HeadPlan(tuple(POSTURES), self.posture, captions=(NO_POSTURE, *captions))


WITH_APPEARANCE = Recipe(
    {"captions": 3, "appearance": 1, "arms": 0.7, "reach": 0.5},
    {"captions": 1, "appearance": 0.5, "stance": 1.5, "motion": 1},
)
GEOMETRY = Recipe({"arms": 1.5, "reach": 1}, {"stance": 1.5, "motion": 1})
PAPER = Recipe(
    {"c_o": 1, "c_h": 1, "c_s": 3, "d_s": 1, "d_so": 3, "s_o": 1},
    {"c_s": 3, "c_h": 1, "d_s": 1},
    needs_object=True,
)


class Features(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"
