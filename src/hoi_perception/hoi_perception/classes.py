"""The default classes, and how the words of a label map onto them.

Training, label files, PAIN and the report all read `VERBS`. docs/extending.md shows how to add one.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

Captions = tuple[str, ...]
"""Each completes "a person ...". Training compares appearance with their text embeddings."""
START_AFTER_S = MEMORY_S = 0.6
_COCO_NAMES = """
-, person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant,
-, stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra,
giraffe, -, backpack, umbrella, -, -, handbag, tie, suitcase, frisbee, skis, snowboard, sports ball,
kite, baseball bat, baseball glove, skateboard, surfboard, tennis racket, bottle, -, wine glass,
cup, fork, knife, spoon, bowl, banana, apple, sandwich, orange, broccoli, carrot, hot dog, pizza,
donut, cake, chair, couch, potted plant, bed, -, dining table, -, -, toilet, -, tv, laptop, mouse,
remote, keyboard, cell phone, microwave, oven, toaster, sink, refrigerator, -, book, clock, vase,
scissors, teddy bear, hair drier, toothbrush
"""

CATEGORIES = {
    category: name.strip()
    for category, name in enumerate(_COCO_NAMES.split(","))
    if name.strip() != "-"
}
"""The names of COCO's objects, by category id."""
CATEGORY_IDS = {name: category for category, name in CATEGORIES.items()}


@dataclass(frozen=True)
class ObjectGroup:
    """COCO objects that count as one kind. The logistic model has one head for each group."""

    names: tuple[str, ...] = ()
    """Empty for an activity that is reported with no object."""
    context: tuple[str, ...] = ()
    """Other objects that the head also looks at, such as those that the detector confuses."""
    negative_captions: Captions = ()
    """Scenes that look like the head's classes but are not."""


@dataclass(frozen=True)
class Verb:
    colour: str
    """In the report and in rviz."""
    captions: Mapping[ObjectGroup, Captions]
    """The verb makes one class with each of these groups."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """Other words for it in label files, and the label that they stand for."""
    benchmark_verbs: tuple[str, ...] = ()
    """Its names in V-COCO and HICO-DET."""
    start_after_s: float = START_AFTER_S
    """How long it lasts to become an episode."""
    fade_s: float = MEMORY_S
    """A score that fades slowly bridges the pause between two sips or bites."""
    bias: float = 0.0
    """Added to the fitted log odds, to trade missed episodes against false ones on video."""


PHONE = ObjectGroup(("cell phone",), context=("remote",))
DRINK = ObjectGroup(("bottle", "cup"), context=("wine glass",))
BOOK = ObjectGroup(("book",))
COMPUTER = ObjectGroup(
    ("laptop", "keyboard"),
    context=("tv", "mouse"),
    negative_captions=(
        "sitting at an empty desk",
        "sitting in a meeting",
        "sitting in a classroom",
    ),
)
FOOD = ObjectGroup(
    context=("apple", "banana", "bowl", "cake", "donut", "hot dog", "pizza", "sandwich", "spoon")
)
PEN = ObjectGroup(context=("book",))
BARE_HAND = ObjectGroup(
    negative_captions=("stretching their arms", "reaching for a shelf", "pointing at something")
)

# Where a person has two labels with one object, training uses the later one in this table.
VERBS = {
    "holding": Verb(
        "#c2479b",
        {
            PHONE: ("texting on a cell phone", "looking at a phone in their hand"),
            DRINK: ("holding a water bottle", "holding a bottle", "holding a cup", "holding a mug"),
            BOOK: ("carrying a closed book", "holding up a book"),
        },
        synonyms={"texting message": "holding cell phone"},
        benchmark_verbs=("hold_obj", "hold", "text_on"),
        start_after_s=1.0,
        fade_s=1.5,
        bias=-0.2,
    ),
    "calling": Verb(
        "#d6453d",
        {PHONE: ("talking on the phone", "holding a mobile phone to their ear")},
        synonyms={"phoning": "calling"},
        benchmark_verbs=("talk_on_phone_instr", "talk_on"),
        start_after_s=0.4,
        fade_s=1.2,
        bias=0.3,
    ),
    "reading": Verb(
        "#8250c4",
        {BOOK: ("reading a book", "reading a newspaper", "looking down at an open book")},
        benchmark_verbs=("read_obj", "read"),
        start_after_s=1.0,
        fade_s=2.0,
        bias=0.5,
    ),
    "drinking": Verb(
        "#d9820b",
        {DRINK: ("drinking from a bottle", "drinking from a cup", "drinking a glass of water")},
        benchmark_verbs=("drink_instr", "drink_with", "sip"),
        fade_s=2.5,
    ),
    "working": Verb(
        "#12897e",
        {
            COMPUTER: (
                "typing on a laptop",
                "typing on a computer keyboard",
                "working at a computer",
            )
        },
        synonyms={"using a computer": "working"},
        benchmark_verbs=("work_on_computer_instr", "type_on"),
        start_after_s=1.0,
        fade_s=2.0,
        bias=0.5,
    ),
    "eating": Verb(
        "#8f8f14",
        {FOOD: ("eating", "eating a sandwich", "eating a snack", "eating with a spoon")},
        fade_s=2.5,
        bias=0.2,
    ),
    "writing": Verb(
        "#2f6fd0",
        {PEN: ("writing with a pen", "writing in a notebook", "doing homework with a pencil")},
        synonyms={"writing on a book": "writing"},
        start_after_s=1.0,
        fade_s=2.0,
        bias=0.5,
    ),
    "waving": Verb(
        "#1596b8",
        {BARE_HAND: ("waving", "waving hello with one hand", "raising a hand")},
        synonyms={"waving hands": "waving"},
        start_after_s=0.3,
        fade_s=1.2,
        bias=-0.5,
    ),
}

Posture = Literal["sitting", "standing", "walking", "lying"]
POSTURES: dict[str, tuple[str, Captions]] = {
    "sitting": (
        "#5b7386",
        ("sitting", "sitting on a chair", "sitting on the floor", "sitting at a desk"),
    ),
    "standing": ("#8a6d3b", ("standing", "walking")),
    "walking": ("#5c9422", ("standing", "walking")),
    "lying": ("#9c5b4a", ("lying on the floor", "lying on a bed", "lying on a sofa", "sleeping")),
}
"""Each one's colour and captions. One image cannot tell standing from walking; motion does."""

NOTHING = "none"
"""The label for "no class applies, except those of other labels at the same time"."""
IGNORE = "ignore"
"""The label that leaves a photo or a time interval out."""

BENCHMARK_VERBS = {name: ours for ours, verb in VERBS.items() for name in verb.benchmark_verbs}
_SYNONYMS = {text: label for verb in VERBS.values() for text, label in verb.synonyms.items()}
_SYNONYMS |= {"nothing": NOTHING, "idle": NOTHING}
_OBJECT_SYNONYMS = dict.fromkeys(
    ("phone", "cellphone", "mobile", "mobile phone", "smartphone"), "cell phone"
) | {"mug": "cup"}
_VERBS_WITH_OBJECTS = [name for name, verb in VERBS.items() if any(g.names for g in verb.captions)]
_VERB_AND_OBJECT = re.compile(
    rf"({'|'.join(_VERBS_WITH_OBJECTS)}) (?:(?:on|from|with|at) )?(?:(?:an?|the) )?(.+)"
)


@dataclass(frozen=True, slots=True)
class Label:
    verb: str
    """One of `VERBS` or `POSTURES`, or any other text in its `normalise_text` form."""
    object: str | None = None

    def __str__(self) -> str:
        return f"{self.verb} {self.object}" if self.object else self.verb

    @property
    def is_posture(self) -> bool:
        return self.verb in POSTURES

    def names(self, verb: str, objects: Collection[str]) -> bool:
        """Whether this is a model's class `verb`, done with any one of `objects`."""
        verb = normalise_text(verb)
        if self.object is None and self.verb == verb:
            return True
        return any(str(self) == f"{verb} {name}" for name in objects)


def parse_label(text: str, object_text: str = "") -> Label:
    """`Holding_a_phone` is holding a cell phone. Unknown words stay text: they may be taught."""
    words = normalise_text(text)
    words = _SYNONYMS.get(words, words)
    if match := _VERB_AND_OBJECT.fullmatch(words):
        name = _object_name(match[2])
        if name in CATEGORIES.values():
            return Label(match[1], _object_name(object_text) or name)
    return Label(words, _object_name(object_text) or None)


def normalise_text(text: str) -> str:
    """Lower case, with single spaces between words and no full stop."""
    words = re.sub(r"[\s_\x00-\x1f]+", " ", unicodedata.normalize("NFKC", text).casefold())
    return words.strip(" .")


def _object_name(text: str) -> str:
    name = normalise_text(text)
    return "" if name in (NOTHING, "-") else _OBJECT_SYNONYMS.get(name, name)


def describe(verb: str, object_name: str | None) -> str:
    return f"{verb} ({object_name})" if object_name else verb


def objects_for(verb: str) -> tuple[tuple[str, ...], ...]:
    """The object names of each of a default verb's classes. Empty for any other verb."""
    return tuple(group.names for group in VERBS[verb].captions) if verb in VERBS else ()


def start_after_s(verb: str) -> float:
    """How long an interaction lasts to become an episode, unless the site says otherwise."""
    return VERBS[verb].start_after_s if verb in VERBS else START_AFTER_S
