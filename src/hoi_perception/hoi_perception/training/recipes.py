"""The default classes, and the sets of features that they can be fitted on."""

from dataclasses import dataclass, replace
from enum import StrEnum

from hoi_perception.training.fitting import HeadPlan

HOLDING_PHONE = ("texting on a cell phone", "looking at a phone in their hand")
CALLING = ("talking on the phone", "holding a mobile phone to their ear")
HOLDING_DRINK = ("holding a water bottle", "holding a bottle", "holding a cup", "holding a mug")
DRINKING = ("drinking from a bottle", "drinking from a cup", "drinking a glass of water")
HOLDING_BOOK = ("carrying a closed book", "holding up a book")
READING = ("reading a book", "reading a newspaper", "looking down at an open book")
WORKING = ("typing on a laptop", "typing on a computer keyboard", "working at a computer")
CLASS_CAPTIONS = (HOLDING_PHONE, CALLING, HOLDING_DRINK, DRINKING, READING, WORKING)
OTHER_DOINGS = (
    *("with empty hands", "with arms crossed", "with a hand on the head", "touching their face"),
    *(
        "walking",
        "exercising",
        "bending down",
        "lying on the floor",
        "sleeping",
        "seen from behind",
    ),
    *("sitting and doing nothing", "talking to someone", "eating", "smoking a cigarette"),
    *("brushing teeth", "blowing bubbles", "taking a photo with a camera", "waving", "clapping"),
    *("writing with a pen", "watching tv", "cooking", "cleaning", "playing an instrument"),
    *("looking through a microscope", "playing sport", "repairing something", "holding a remote"),
    *("peeling a fruit", "opening a packet", "looking at their hands", "counting money"),
    "folding clothes",
)
"""What else people do. Under its own name, a look-alike stops counting for one of our classes."""

SITTING = ("sitting", "sitting on a chair", "sitting on the floor", "sitting at a desk")
UPRIGHT = ("standing", "walking")
NO_POSTURE = ("lying on the floor", "lying on a bed", "kneeling", "crawling")


def rivals(*own: tuple[str, ...]) -> tuple[str, ...]:
    """The captions of "none" for a head with these captions of its own."""
    return (*OTHER_DOINGS, *(text for row in CLASS_CAPTIONS if row not in own for text in row))


AT_A_DESK = ("sitting at an empty desk", "sitting in a meeting", "sitting in a classroom")


def _kind(objects: tuple[str, ...], cues: tuple[str, ...], **captions: tuple[str, ...]) -> HeadPlan:
    own = tuple(captions.values())
    return HeadPlan(
        tuple(captions), {}, objects, (cues,) if cues else (), captions=(rivals(*own), *own)
    )


KINDS = (
    _kind(("cell phone",), ("remote",), holding=HOLDING_PHONE, calling=CALLING),
    _kind(("bottle", "cup"), ("wine glass",), holding=HOLDING_DRINK, drinking=DRINKING),
    _kind(("book",), (), holding=HOLDING_BOOK, reading=READING),
    HeadPlan(
        ("working",),
        {"reach": 1.5},  # Computers are large enough for the detector to be believed.
        ("laptop", "keyboard"),
        (("tv", "mouse"),),
        captions=((*rivals(WORKING), *AT_A_DESK), WORKING),
    ),
)
POSTURE = HeadPlan(
    ("sitting", "standing", "walking"), {}, captions=(NO_POSTURE, SITTING, UPRIGHT, UPRIGHT)
)


@dataclass(frozen=True)
class Recipe:
    """Feature groups and their spreads, chosen by cross-validation on the training photos."""

    interactions: dict[str, float]
    posture: dict[str, float]
    needs_object: bool = False

    def plans(self, least_object_score: float) -> list[HeadPlan]:
        least = least_object_score if self.needs_object else 0
        return [
            replace(kind, spreads=self._spreads(kind), least_object_score=least) for kind in KINDS
        ]

    def _spreads(self, kind: HeadPlan) -> dict[str, float]:
        return {name: kind.spreads.get(name, usual) for name, usual in self.interactions.items()}

    @property
    def posture_plan(self) -> HeadPlan:
        return replace(POSTURE, spreads=self.posture)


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
