"""What the words of a label stand for."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, get_args

from hoi_perception.coco import CATEGORIES

VERBS = ("holding", "calling", "reading", "drinking", "working")
Posture = Literal["sitting", "standing", "walking"]
POSTURES: tuple[str, ...] = get_args(Posture)
NOTHING = "none"
"""Says that no class applies, but for those that other labels give at the same time."""
IGNORE = "ignore"
"""Leaves a photo or a stretch of time out."""

_SYNONYMS = {
    # Stanford 40 Actions. Its "drinking" and "reading" are ours already.
    "phoning": "calling",
    "texting message": "holding cell phone",
    "using a computer": "working",
    "nothing": NOTHING,
    "idle": NOTHING,
}
_OBJECT_SYNONYMS = dict.fromkeys(
    ("phone", "cellphone", "mobile", "mobile phone", "smartphone"), "cell phone"
) | {"mug": "cup"}
_VERB_AND_OBJECT = re.compile(
    rf"({'|'.join(VERBS)}) (?:(?:on|from|with|at) )?(?:(?:an?|the) )?(.+)"
)


@dataclass(frozen=True, slots=True)
class Label:
    verb: str
    """One of `VERBS` or `POSTURES`, or any other text in its `plain` form."""
    object: str | None = None

    def __str__(self) -> str:
        return f"{self.verb} {self.object}" if self.object else self.verb

    @property
    def is_posture(self) -> bool:
        return self.verb in POSTURES

    def names(self, verb: str, objects: Collection[str]) -> bool:
        """Whether this is a model's class `verb`, done with any one of `objects`."""
        verb = plain(verb)
        if self.object is None and self.verb == verb:
            return True
        return any(str(self) == f"{verb} {name}" for name in objects)


def meaning(text: str, object_text: str = "") -> Label:
    """`Holding_a_phone` is holding a cell phone. Unknown words stay text: they may be taught."""
    words = plain(text)
    words = _SYNONYMS.get(words, words)
    if match := _VERB_AND_OBJECT.fullmatch(words):
        name = _object_name(match[2])
        if name in CATEGORIES.values():
            return Label(match[1], _object_name(object_text) or name)
    return Label(words, _object_name(object_text) or None)


def plain(text: str) -> str:
    """Lower case, with single spaces between words and no full stop."""
    words = re.sub(r"[\s_\x00-\x1f]+", " ", unicodedata.normalize("NFKC", text).casefold())
    return words.strip(" .")


def _object_name(text: str) -> str:
    name = plain(text)
    return "" if name in (NOTHING, "-") else _OBJECT_SYNONYMS.get(name, name)
