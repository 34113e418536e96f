"""Fits and validates the head of one new class. The other heads are copied unchanged."""

import hashlib
import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from hoi_perception.classes import CATEGORIES, NOTHING, Label
from hoi_perception.learning.evaluation.metrics import mean_of_defined
from hoi_perception.learning.teaching.words import captions_for, head_from_words
from hoi_perception.learning.training.fitting import Design, HeadPlan
from hoi_perception.learning.training.samples import (
    BACKGROUND_FILE,
    Sample,
    load_samples,
    save_samples,
)
from hoi_perception.networks.siglip.embedder import FINGERPRINT
from hoi_perception.networks.siglip.text import remember
from hoi_perception.stages.classification.logistic.model import (
    DEFAULT_FOLDER,
    Head,
    Model,
    Variant,
    load_model,
    save_model,
)
from hoi_perception.stages.classification.logistic.scoring import softmax
from hoi_perception.util.arrays import Bools, Floats
from hoi_perception.util.errors import UserError, unknown_name

GEOMETRY = {"arms": 0.5, "stance": 0.5, "motion": 0.2, "reach": 0.7, "d_so_3d": 0.5}
APPEARANCE = {"captions": 2.0, "appearance": 0.5}
"""Raw appearance gets a low scale, or the head would overfit to the one room that it sees."""
EXAMPLE_WEIGHT = 60
"""The total weight of the examples, in background samples, however many frames there are."""
SUSPECT_SHARE = 0.03
"""The background samples that score highest may really show the class, so they are left out."""
FOLDS = 3
GAP_S = 0.5
"""Frames this near to a held-out interval are not trained on."""
MIN_EXAMPLES = 5
ENOUGH_EXAMPLES = 40
GOOD_ACCURACY = 0.85
CHANCE_ACCURACY = 0.6


@dataclass(frozen=True)
class Validation:
    """Shares of held-out samples that were classified rightly. NaN if there were too few."""

    found: float
    """Of examples."""
    rejected: float
    """Of the user's counter-examples."""
    rejected_background: float

    @property
    def accuracy(self) -> float:
        """Examples and counter-examples weigh the same."""
        rejected = self.rejected_background if np.isnan(self.rejected) else self.rejected
        return (self.found + rejected) / 2


class ClassFitter:
    def __init__(
        self,
        label: Label,
        samples: Sequence[Sample],
        background: Sequence[Sample],
        appearance: bool,
    ) -> None:
        self._samples = [*samples, *background]
        self.design = Design(_plan(label, appearance), [s.features for s in self._samples])
        self._is_example = np.array([sample.is_example for sample in self._samples])
        self._is_background = np.arange(len(self._samples)) >= len(samples)
        self._is_counter = ~self._is_example & ~self._is_background

    def head(self) -> Head:
        head = self.design.head(self._fit(np.ones(len(self._samples), dtype=bool)))
        return head.model_copy(update={"is_taught": True})

    def validation(self, threshold: float) -> Validation:
        said = np.full(len(self._samples), np.nan)
        for held_out, trained in self._splits():
            if (trained & self._is_example).any():
                said[held_out] = self._scores(self._fit(trained))[held_out] >= threshold
        found, *wrong = (
            mean_of_defined(said[kind].tolist())
            for kind in (self._is_example, self._is_counter, self._is_background)
        )
        return Validation(found, 1 - wrong[0], 1 - wrong[1])

    def _splits(self) -> Iterator[tuple[Bools, Bools]]:
        takes = np.unique([sample.take for sample in self._samples], return_inverse=True)[1]
        # Offsets each take's times, so that only frames of the same take can be neighbours.
        times_s = np.array([sample.time_s for sample in self._samples]) + 1e7 * takes
        kinds = (self._is_example, self._is_counter, self._is_background)
        thirds = (np.array_split(np.flatnonzero(kind), FOLDS) for kind in kinds)
        for parts in zip(*thirds, strict=True):
            held_out = np.isin(np.arange(len(times_s)), np.concatenate(parts))
            nearest_s = np.abs(times_s[:, None] - times_s[held_out]).min(axis=1)
            yield held_out, nearest_s > GAP_S

    def _fit(self, used: Bools) -> Floats:
        weights = (used & self._is_background).astype(float)
        for kind in (self._is_example, self._is_counter):
            count = int(np.count_nonzero(kind & used))
            weights[kind & used] = min(EXAMPLE_WEIGHT / max(count, 1), 2)
        targets = self._is_example.astype(int)
        scores = self._scores(self.design.fit(targets, weights))
        cut = float(np.quantile(scores[self._is_background], 1 - SUSPECT_SHARE))
        return self.design.fit(targets, weights * ~(self._is_background & (scores > max(cut, 0.3))))

    def _scores(self, weights: Floats) -> Floats:
        return softmax(self.design.vectors @ weights.T)[:, 1]


def _plan(label: Label, appearance: bool) -> HeadPlan:
    objects = (label.object,) if label.object else ()
    if not appearance:
        on_its_own = {group: 2 * scale for group, scale in GEOMETRY.items()}
        return HeadPlan((label.verb,), on_its_own, objects)
    return HeadPlan((label.verb,), GEOMETRY | APPEARANCE, objects, captions=captions_for(label))


@dataclass(frozen=True)
class Outcome:
    examples: int
    counter_examples: int
    validation: Validation
    warnings: tuple[str, ...]


def check_teachable(label: Label, model: Model, has_examples: bool = True) -> None:
    """Examples may replace a built-in class that has no object, such as `waving`."""
    if not label.verb or label.verb == NOTHING:
        raise UserError("the class needs a verb, such as `ironing`")
    if label.is_posture and not (has_examples and label.verb == "lying"):
        raise UserError(f"'{label.verb}' is a built-in posture: choose another word")
    if label.object is not None and label.object not in CATEGORIES.values():
        close = get_close_matches(label.object, list(CATEGORIES.values()), 1)
        hint = f"did you mean '{close[0]}'? Or " if close else ""
        raise UserError(
            f"the detector knows COCO's objects, not '{label.object}': {hint}"
            f"leave --object out and teach the verb '{label}'"
        )
    for head in model.geometry_only.heads:
        is_fixed = not head.is_taught and (head.objects or not has_examples)
        if is_fixed and any(label.names(verb, head.objects) for verb in head.labels):
            raise UserError(
                f"'{label}' is built in: choose another verb, or refit with `hoi train`"
            )


def teach_from_words(label: Label, model: Model, folder: Path) -> None:
    if model.with_appearance is None or model.extractor != FINGERPRINT:
        raise UserError("words alone need a model with SigLIP's appearance: give examples")
    if _samples_file(folder, label, FINGERPRINT).exists():
        raise UserError(f"'{label}' was taught from examples, which beat words: --forget it first")
    head, design = head_from_words(label, _background(), model.with_appearance.threshold)
    variant = _with_head(model.with_appearance, head, design)
    save_model(model.model_copy(update={"with_appearance": variant}), folder)


def forget(label: Label, model: Model, folder: Path) -> None:
    """Removes a taught class and its examples. A built-in class that it replaced comes back."""
    variants = {"geometry_only": model.geometry_only, "with_appearance": model.with_appearance}
    heads = (head for each in variants.values() if each for head in each.heads)
    taught = {Label(head.labels[0], *head.objects) for head in heads if head.is_taught}
    gone = {each for each in taught if label.names(each.verb, [each.object] if each.object else [])}
    if not gone:
        raise UserError(unknown_name("taught class", str(label), sorted(map(str, taught))))
    default = load_model(None)
    changes = {
        name: _without(variant, gone, getattr(default, name), model.extractor == default.extractor)
        for name, variant in variants.items()
        if variant
    }
    save_model(model.model_copy(update=changes), folder)
    for each, extractor in itertools.product(gone, ("", FINGERPRINT)):
        _samples_file(folder, each, extractor).unlink(missing_ok=True)


def _without(variant: Variant, gone: set[Label], default: Variant, fits_default: bool) -> Variant:
    kept = [
        h for h in variant.heads if not h.is_taught or Label(h.labels[0], *h.objects) not in gone
    ]
    kept += [
        h for h in default.heads if fits_default and not h.objects and Label(h.labels[0]) in gone
    ]
    known = default.captions | variant.captions
    rows = (row for head in (*kept, variant.posture) if head for row in head.inputs.captions)
    captions = {text: known[text] for row in rows for text in row}
    return variant.model_copy(update={"heads": tuple(kept), "captions": captions})


def _background() -> list[Sample]:
    remember(load_model(None).variant(FINGERPRINT).captions)
    return load_samples(DEFAULT_FOLDER / BACKGROUND_FILE)


def teach(
    label: Label, samples: Sequence[Sample], model: Model, folder: Path, force: bool = False
) -> Outcome:
    """Writes the model to `folder`. Earlier examples of this class are used too."""
    count = sum(sample.is_example for sample in samples)
    if count < MIN_EXAMPLES:
        raise UserError(f"a person is seen in only {count} frames of examples: nothing was taught")
    extractor = FINGERPRINT if len(samples[0].features.groups["appearance"]) else ""
    kept = _samples_file(folder, label, extractor)
    samples = [*(load_samples(kept) if kept.exists() else ()), *samples]
    background = _background()
    geometry = fitter = ClassFitter(label, samples, background, appearance=False)
    if model.with_appearance and extractor == model.extractor:
        fitter = ClassFitter(label, samples, background, appearance=True)
    validation = fitter.validation(model.variant(extractor).threshold)
    if validation.accuracy <= CHANCE_ACCURACY and not force:
        raise UserError(
            f"'{label}' is right on only {validation.accuracy:.0%} of held-out frames, which is"
            " about chance, so nothing was saved. Give clearer examples, or add --force"
        )
    full = model.with_appearance
    changes = {
        "geometry_only": _with_head(model.geometry_only, geometry.head(), geometry.design),
        "with_appearance": full and _with_head(full, fitter.head(), fitter.design),
    }
    save_samples(kept, samples)
    save_model(model.model_copy(update=changes), folder)
    examples = [sample for sample in samples if sample.is_example]
    warnings = tuple(_warnings(label, examples, validation))
    return Outcome(len(examples), len(samples) - len(examples), validation, warnings)


def _samples_file(folder: Path, label: Label, extractor: str) -> Path:
    digest = hashlib.sha256(f"{label!r} {extractor}".encode()).hexdigest()[:8]
    readable = re.sub(r"\W+", "-", str(label))[:40]
    return folder / "examples" / f"{readable}-{digest}.safetensors"


def _with_head(variant: Variant, new: Head, design: Design) -> Variant:
    def is_replaced(head: Head) -> bool:
        return (head.labels, head.objects) == (new.labels, new.objects)

    return Variant(
        threshold=variant.threshold,
        heads=(*(head for head in variant.heads if not is_replaced(head)), new),
        posture=variant.posture,
        captions=design.embeddings | variant.captions,
        needs_objects=variant.needs_objects or bool(new.objects),
    )


def _warnings(label: Label, examples: Sequence[Sample], validation: Validation) -> Iterator[str]:
    if math.isnan(validation.found):
        yield "the examples span too little time to hold any out, so the class is untested"
    elif validation.found < GOOD_ACCURACY:
        yield "held-out examples are often missed: show it for longer, in the same way each time"
    if math.isnan(validation.rejected):
        yield "there are no counter-examples, so it may have learnt the person or the room"
    elif validation.rejected < GOOD_ACCURACY:
        yield "the counter-examples look too like the examples for the two to be told apart"
    if len(examples) < ENOUGH_EXAMPLES:
        yield f"{len(examples)} examples are few: about 100 frames make a dependable class"
    seen = (pair.object.name for sample in examples for pair in sample.features.pairs)
    if label.object and label.object not in seen:
        yield f"no {label.object} was detected, so the class rests on how the person looks"
