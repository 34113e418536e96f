"""Learns that an episode was false, by lowering one class's score for moments like it."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge

from hoi_perception.classes import Label
from hoi_perception.learning.training.samples import BACKGROUND_FILE, load_samples
from hoi_perception.records import PersonFeatures
from hoi_perception.stages.classification.logistic.model import (
    DEFAULT_FOLDER,
    Head,
    Model,
    Variant,
    save_model,
)
from hoi_perception.stages.classification.logistic.scoring import InputReader
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

MARGIN = 2.0
"""The false moments are aimed this far below the threshold, in log odds."""
EPISODE_WEIGHT = 60
"""The false episode's, in background samples."""
RIDGE = 5.0
MAX_STEPS = 10
"""Fits are repeated until each of the false moments is below the threshold."""


def correct(
    label: Label, wrong: Sequence[PersonFeatures], extractor: str, model: Model, folder: Path
) -> None:
    """The scores of the background people change as little as they can."""
    variant = model.variant(extractor)
    cut = np.log(variant.threshold / (1 - variant.threshold))
    background = [each.features for each in load_samples(DEFAULT_FOLDER / BACKGROUND_FILE)]

    def corrected(head: Head, row: int) -> Head:
        reader = InputReader(head.inputs, variant.captions)
        vectors = np.array([reader.vector(each) for each in (*wrong, *background)])
        weights = head.weights.copy()
        for step in range(MAX_STEPS):
            excess = _log_odds(vectors[: len(wrong)] @ weights.T, row) - cut + MARGIN
            if not step and excess.max() <= 0:
                raise UserError(f"the model no longer takes these moments for '{label}'")
            if step and excess.max() < MARGIN:
                break
            weights[row] -= _smallest_change(head, vectors, excess.clip(0))
        before = head.weights if head.uncorrected_weights is None else head.uncorrected_weights
        return head.model_copy(update={"weights": weights, "uncorrected_weights": before})

    name = "with_appearance" if variant is model.with_appearance else "geometry_only"
    save_model(model.model_copy(update={name: _changed(variant, label, corrected)}), folder)


def undo_corrections(label: Label, model: Model, folder: Path) -> None:
    def restored(head: Head, row: int) -> Head:
        if head.uncorrected_weights is None:
            return head
        weights = head.weights.copy()
        weights[row] = head.uncorrected_weights[row]
        return head.model_copy(update={"weights": weights})

    variants = {"geometry_only": model.geometry_only, "with_appearance": model.with_appearance}
    heads = (head for each in variants.values() if each for head in each.heads)
    if not any(label.names(v, h.objects) and is_corrected(h, v) for h in heads for v in h.labels):
        raise UserError(f"'{label}' has no corrections to undo")
    changes = {name: _changed(each, label, restored) for name, each in variants.items() if each}
    save_model(model.model_copy(update=changes), folder)


def is_corrected(head: Head, verb: str) -> bool:
    row, before = head.labels.index(verb) + 1, head.uncorrected_weights
    return before is not None and not np.array_equal(before[row], head.weights[row])


def _changed(variant: Variant, label: Label, change: Callable[[Head, int], Head]) -> Variant:
    heads = list(variant.heads)
    for index, head in enumerate(variant.heads):
        for row, verb in enumerate(head.labels, 1):
            if label.names(verb, head.objects):
                heads[index] = change(head, row)
    return variant.model_copy(update={"heads": tuple(heads)})


def _log_odds(logits: Floats, row: int) -> Floats:
    return np.asarray(logits[:, row] - np.logaddexp.reduce(np.delete(logits, row, axis=1), axis=1))


def _smallest_change(head: Head, vectors: Floats, excess: Floats) -> Floats:
    """Weights that give about `excess` for the first vectors, and about 0 for the rest."""
    count = len(excess)
    lengths = [part.length for part in head.inputs.parts]
    variances = np.split(vectors[count:, :-1].var(axis=0), np.cumsum(lengths)[:-1])
    gains = np.repeat([max(each.sum(), 1e-2) ** -0.5 for each in variances], lengths)
    weights = np.ones(len(vectors))
    weights[:count] = EPISODE_WEIGHT / count
    targets = np.pad(excess, (0, len(vectors) - count))
    fitted = Ridge(RIDGE).fit(vectors[:, :-1] * gains, targets, weights)
    change = np.append(fitted.coef_ * gains, fitted.intercept_)
    # The fit is a compromise, but the user's word is not.
    reached = (vectors[:count] @ change).sum() / excess.sum()
    return np.asarray(change / min(max(reached, 0.1), 1), np.float32)
