"""Adds a class to a model. The other heads are copied as they are, so none of them is harmed."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from hoi_perception.classes import NOTHING, Label
from hoi_perception.learning.teaching.fitting import Lesson, Marks
from hoi_perception.learning.training.samples import (
    BACKGROUND_FILE,
    Sample,
    load_samples,
    save_samples,
)
from hoi_perception.networks.siglip.embedder import FINGERPRINT
from hoi_perception.stages.classification.logistic.model import (
    DEFAULT_FOLDER,
    Head,
    Model,
    Variant,
    save_model,
)
from hoi_perception.util.coco import CATEGORIES
from hoi_perception.util.errors import UserError

FEWEST_EXAMPLES = 5
ENOUGH_EXAMPLES = 40
GOOD_MARK = 0.85


@dataclass(frozen=True)
class Outcome:
    examples: int
    counter_examples: int
    marks: Marks
    warnings: tuple[str, ...]


def check_teachable(label: Label, model: Model) -> None:
    if not label.verb or label.verb == NOTHING:
        raise UserError("the class needs a verb, such as `waving`")
    if label.is_posture:
        raise UserError(f"'{label.verb}' is a built-in posture: choose another word")
    if label.object is not None and label.object not in CATEGORIES.values():
        close = get_close_matches(label.object, list(CATEGORIES.values()), 1)
        hint = f"did you mean '{close[0]}'? Or " if close else ""
        raise UserError(
            f"the detector knows COCO's objects, not '{label.object}': {hint}"
            f"leave --object out and teach the verb '{label}'"
        )
    for head in model.geometry_only.heads:
        if not head.is_taught and any(label.names(verb, head.objects) for verb in head.labels):
            raise UserError(
                f"'{label}' is built in: choose another verb, or refit with `hoi train`"
            )


def teach(label: Label, samples: Sequence[Sample], model: Model, folder: Path) -> Outcome:
    """Writes the model to `folder`. What was shown for this class before counts too."""
    count = sum(sample.is_example for sample in samples)
    if count < FEWEST_EXAMPLES:
        raise UserError(f"a person is seen in only {count} frames of examples: nothing was taught")
    extractor = FINGERPRINT if len(samples[0].features.groups["appearance"]) else ""
    kept = _samples_file(folder, label, extractor)
    samples = [*(load_samples(kept) if kept.exists() else ()), *samples]
    strangers = load_samples(DEFAULT_FOLDER / BACKGROUND_FILE)
    geometry = lesson = Lesson(label, samples, strangers, appearance=False)
    if model.with_appearance and extractor == model.extractor:
        lesson = Lesson(label, samples, strangers, appearance=True)
    changes = {
        "geometry_only": _with_head(model.geometry_only, geometry),
        "with_appearance": model.with_appearance and _with_head(model.with_appearance, lesson),
    }
    marks = lesson.marks(model.variant(extractor).threshold)
    save_samples(kept, samples)
    save_model(model.model_copy(update=changes), folder)
    examples = [sample for sample in samples if sample.is_example]
    warnings = tuple(_warnings(label, examples, marks))
    return Outcome(len(examples), len(samples) - len(examples), marks, warnings)


def _samples_file(folder: Path, label: Label, extractor: str) -> Path:
    digest = hashlib.sha256(f"{label!r} {extractor}".encode()).hexdigest()[:8]
    readable = re.sub(r"\W+", "-", str(label))[:40]
    return folder / "examples" / f"{readable}-{digest}.safetensors"


def _with_head(variant: Variant, lesson: Lesson) -> Variant:
    new = lesson.head()

    def is_replaced(head: Head) -> bool:
        return (head.labels, head.objects) == (new.labels, new.objects)

    return Variant(
        threshold=variant.threshold,
        heads=(*(head for head in variant.heads if not is_replaced(head)), new),
        posture=variant.posture,
        captions=lesson.design.directions | variant.captions,
    )


def _warnings(label: Label, examples: Sequence[Sample], marks: Marks) -> Iterator[str]:
    if math.isnan(marks.found):
        yield "the examples span too little time to hold any back, so the class is untested"
    elif marks.found < GOOD_MARK:
        yield "held-back examples are often missed: show it for longer, in the same way each time"
    if math.isnan(marks.rejected):
        yield "there are no counter-examples, so it may have learnt the person or the room"
    elif marks.rejected < GOOD_MARK:
        yield "the counter-examples look too like the examples for the two to be told apart"
    if len(examples) < ENOUGH_EXAMPLES:
        yield f"{len(examples)} examples are few: about 100 frames make a dependable class"
    seen = (pair.object.name for sample in examples for pair in sample.features.pairs)
    if label.object and label.object not in seen:
        yield f"no {label.object} was detected, so the class rests on how the person looks"
