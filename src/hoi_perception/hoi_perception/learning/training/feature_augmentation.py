"""Feature augmentation: makes missing examples by changing the object that a person holds.

Hands grip all things alike, so a swap renames or removes the detected object, and moves the
appearance from the old caption towards the new one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hoi_perception.classes import NOTHING, Label
from hoi_perception.learning.training.extraction import Example
from hoi_perception.networks.siglip.embedder import FINGERPRINT
from hoi_perception.networks.siglip.text import caption
from hoi_perception.records import Pair, PersonFeatures
from hoi_perception.stages.classification.logistic.scoring import grip

FIRM_GRIP = 0.6


@dataclass(frozen=True)
class Scene:
    label: Label
    caption: str
    objects: tuple[str, ...] = ()
    shift: float = 0.3
    """Image embeddings of two classes differ by about this share of their captions' difference."""
    needs_detection: bool = False


def _holding(name: str, words: str = "") -> Scene:
    return Scene(Label("holding", name), words or f"holding a {name}", (name,))


BOTTLE, CUP = _holding("bottle", "holding a water bottle"), _holding("cup")
# An open book fits this caption as well as a closed one, so the detector must decide the class.
BOOK = replace(_holding("book", "carrying a closed book"), shift=0.08, needs_detection=True)
FRISBEE = Scene(Label("throwing frisby"), "holding a frisbee", ("frisbee",))
HAND_SIZED = ("apple", "banana", "donut", "frisbee", "orange", "remote", "scissors", "sports ball")
TEXTING = _holding("cell phone", "texting on a cell phone")
WORKING = Scene(Label("working"), "typing on a laptop", ("laptop", "keyboard", "tv", "mouse"))
SWAPS = (
    *((_holding(name), target) for name in HAND_SIZED for target in (BOTTLE, CUP, BOOK)),
    *((source, BOOK) for source in (BOTTLE, CUP, FRISBEE)),
    # Nearly all readers in the photos sit, and everyone at a desk is busy.
    (TEXTING, Scene(Label("reading"), "reading a book", ("book",))),
    (WORKING, Scene(Label(NOTHING), "sitting at an empty desk")),
    # DETR takes some bare desks for laptops.
    *(
        (
            Scene(Label(action), action, ("dining table",)),
            Scene(Label(action), action, ("laptop",)),
        )
        for action in ("writing", "smoking", "cutting vegetables")
    ),
)


def swapped(examples: Sequence[Example]) -> Iterator[Example]:
    for example in examples:
        for old, new in SWAPS:
            if example.features and old.label in example.person.labels:
                held = (grip(p) for p in example.features.pairs if p.object.name in old.objects)
                if new.needs_detection and max(held, default=0) < FIRM_GRIP:
                    continue
                person = replace(example.person, labels=frozenset({new.label}))
                features = _changed(example.features, old, new, example.bodies.extractor)
                yield replace(example, person=person, view="swapped", features=features)


def _changed(person: PersonFeatures, old: Scene, new: Scene, extractor: str) -> PersonFeatures:
    groups = dict(person.groups)
    if extractor == FINGERPRINT:
        moved = groups["appearance"] + new.shift * (caption(new.caption) - caption(old.caption))
        groups["appearance"] = moved / np.linalg.norm(moved)
    pairs = [pair for pair in person.pairs if pair.object.name not in old.objects]
    pairs += [
        Pair(replace(pair.object, name=name), pair.groups)
        for pair in person.pairs
        for name in new.objects
        if pair.object.name in old.objects
    ]
    return PersonFeatures(person.body, groups, tuple(pairs))
