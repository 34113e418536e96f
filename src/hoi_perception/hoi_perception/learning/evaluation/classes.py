"""The classes that are scored, and how labels and predictions map onto them."""

import difflib
import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hoi_perception.classes import IGNORE, NOTHING, POSTURES, Label
from hoi_perception.learning.labels.files import FOOTAGE
from hoi_perception.records import Person, ScoredClass
from hoi_perception.util.arrays import Bools, Floats

_EXHAUSTIVE = {NOTHING, FOOTAGE.verb}
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class GroundTruth:
    """What the labels say of one frame, or of one person in a photo."""

    present: Bools
    judged: Bools
    """The classes that the labels say anything about."""
    postures: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Prediction:
    """The model's output for the same frame or person."""

    scores: Floats
    """One for each class; NaN if nobody was found."""
    reported: tuple[int, ...]
    """Best first."""
    posture: str | None
    has_people: bool


class Classes:
    def __init__(self, offered: Sequence[ScoredClass], labels: Iterable[Label]) -> None:
        used = list(dict.fromkeys(labels))
        scored_as = _as_coarse_as(used, offered)
        self._classes = list(dict.fromkeys(scored_as.values()))
        self._index = {
            (each.verb, name): self._classes.index(scored_as[each])
            for each in offered
            for name in each.objects or (None,)
        }
        verbs = [each.verb for each in self._classes]
        self.names = [
            f"{c.verb} {'/'.join(c.objects)}".strip() if verbs.count(c.verb) > 1 else c.verb
            for c in self._classes
        ]
        self.is_labelled = self.named_by(used)
        self.other_labels = sorted(
            str(label)
            for label in used
            if not (
                self.named_by([label]).any()
                or label.verb in (NOTHING, IGNORE, FOOTAGE.verb, *POSTURES)
            )
        )
        for text in self.other_labels:
            # Typos seldom change the first letter: "falling" is not a typo for "calling".
            alike = [name for name in (*verbs, *self.names, *POSTURES) if name[:1] == text[:1]]
            for guess in difflib.get_close_matches(text, alike, 1, 0.85):
                _log.warning("the model has no class %r; did you mean %s?", text, guess)

    def index(self, verb: str, name: str | None) -> int:
        return self._index[verb, name]

    def named_by(self, labels: Collection[Label]) -> Bools:
        named = [any(label.names(c.verb, c.objects) for label in labels) for c in self._classes]
        return np.array(named, dtype=bool)

    def truth(self, labels: Collection[Label], unsure: Collection[Label] = ()) -> GroundTruth:
        """A class that the label file never uses is judged only under `none` or `footage`."""
        verbs = {label.verb for label in labels}
        if IGNORE in verbs:
            return GroundTruth(self.named_by([]), self.named_by([]), ())
        postures = tuple(posture for posture in POSTURES if posture in verbs)
        present, judged = self.named_by(labels), self.is_labelled | bool(verbs & _EXHAUSTIVE)
        return GroundTruth(present, judged & (present | ~self.named_by(unsure)), postures)

    def prediction(self, people: Sequence[Person]) -> Prediction:
        """Each class at its best among `people`, and the posture of the first of them."""
        scores = np.full(len(self._classes), 0.0 if people else np.nan)
        for candidate in (candidate for person in people for candidate in person.candidates):
            index = self.index(candidate.verb, candidate.object)
            scores[index] = max(scores[index], candidate.score)
        reported = {self.index(i.verb, i.object) for person in people for i in person.interactions}
        ranked = tuple(sorted(reported, key=lambda index: (-scores[index], index)))
        return Prediction(scores, ranked, people[0].posture if people else None, bool(people))


def _as_coarse_as(
    labels: Sequence[Label], offered: Sequence[ScoredClass]
) -> dict[ScoredClass, ScoredClass]:
    """A label such as a bare `holding` cannot tell a verb's classes apart, so they become one."""
    bare = {c.verb for c in offered if any(label.names(c.verb, ()) for label in labels)}

    def all_objects(verb: str) -> tuple[str, ...]:
        return tuple(name for each in offered if each.verb == verb for name in each.objects)

    return {c: ScoredClass(c.verb, all_objects(c.verb)) if c.verb in bare else c for c in offered}
