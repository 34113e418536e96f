"""Fits all the heads of one recipe, and cross-validates the threshold."""

import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hoi_perception.classes import VERBS, Label
from hoi_perception.learning.training.clips import ClipSamples
from hoi_perception.learning.training.extraction import Example
from hoi_perception.learning.training.fitting import Design, HeadPlan
from hoi_perception.learning.training.postures import Motions, fit_posture
from hoi_perception.learning.training.recipes import Recipe
from hoi_perception.stages.classification.logistic.model import Head, Variant
from hoi_perception.stages.classification.logistic.scoring import softmax
from hoi_perception.util.arrays import Bools, Floats, Ints
from hoi_perception.util.errors import UserError

FOLDS = 4
THRESHOLDS = np.arange(0.35, 0.8, 0.025)
"""Scores are calibrated, so a report under these would be wrong twice as often as right."""
F1_TIE = 0.01
SWAP_WEIGHT = 0.5
_MAY_HOLD_A_DRINK = (
    Label("pouring liquid"),
    Label("blowing bubbles"),
    Label("holding", "wine glass"),
)


@dataclass(frozen=True)
class Fit:
    variant: Variant
    classes: list[str]
    views: NDArray[np.str_]
    scores: Floats
    """(examples, classes), each from heads that never saw that photo. NaN for a missed person."""
    truth: Bools
    known: Bools
    """False where the labels leave the class open, and for constructed examples."""


def fit_variant(
    recipe: Recipe,
    examples: Sequence[Example],
    motions: Motions | None = None,
    least_object_score: float = 0,
    video: ClipSamples | None = None,
) -> Fit:
    """With no `motions` there is no posture head."""
    found = np.array([example.features is not None for example in examples])
    usable = [example for example in examples if example.features is not None]
    plans = [p for p in recipe.plans(least_object_score) if not _allowed(p, usable)[:, 0].all()]
    if not plans:
        raise UserError("no built-in class is among the labels: `hoi teach` adds new ones")
    fitters = [_HeadFitter(plan, usable, video) for plan in plans]
    scores = np.full((len(examples), sum(len(plan.labels) for plan in plans)), np.nan)
    scores[found] = np.hstack([fitter.held_out_scores() for fitter in fitters])
    choices = [_allowed(plan, examples) for plan in plans]
    allowed = np.hstack([each[:, 1:] for each in choices])
    is_sure = np.hstack(
        [np.tile(each.sum(axis=1, keepdims=True) == 1, each.shape[1] - 1) for each in choices]
    )
    is_real = np.array([[example.view != "swapped"] for example in examples])
    truth, known = allowed & is_sure, (is_sure | ~allowed) & is_real
    embeddings = {text: vector for f in fitters for text, vector in f.design.embeddings.items()}
    posture = None
    if motions is not None:
        posture, design = fit_posture(recipe.posture_plan, usable, motions, video)
        embeddings |= design.embeddings
    is_for_video = "captions" in recipe.interactions
    variant = Variant(
        threshold=best_threshold(scores, truth, known),
        heads=tuple(_for_video(f.head()) if is_for_video else f.head() for f in fitters),
        posture=posture,
        captions=embeddings,
        needs_objects=not is_for_video,
    )
    classes = [
        f"{label} {' or '.join(plan.objects)}".strip() for plan in plans for label in plan.labels
    ]
    return Fit(variant, classes, np.array([e.view for e in examples]), scores, truth, known)


def _for_video(head: Head) -> Head:
    verbs = [VERBS[label] for label in head.labels]
    weights = head.weights.copy()
    weights[1:, -1] += [verb.bias for verb in verbs]
    return head.model_copy(update={"weights": weights, "fade_s": tuple(v.fade_s for v in verbs)})


def best_threshold(scores: Floats, truth: Bools, known: Bools) -> float:
    """The one at which each person's best class has the highest mean F1, or the strictest near it.

    Video has far more idle moments than the photos do, so a tie goes to the higher threshold.
    """
    scores = np.nan_to_num(scores)
    is_best = (scores == scores.max(axis=1, keepdims=True)) & known
    labelled = (truth & known).sum(axis=0)

    def mean_f1(threshold: float) -> float:
        said = is_best & (scores >= threshold)
        f1 = 2 * (said & truth).sum(axis=0) / np.maximum(said.sum(axis=0) + labelled, 1)
        # A class with a handful of examples must not decide it.
        return float(f1 @ labelled / labelled.sum())

    f1_scores = np.array([mean_f1(threshold) for threshold in THRESHOLDS])
    return round(float(THRESHOLDS[f1_scores >= f1_scores.max() - F1_TIE].max()), 3)


def _allowed(plan: HeadPlan, examples: Sequence[Example]) -> Bools:
    allowed = np.zeros((len(examples), len(plan.labels) + 1), dtype=bool)
    for row, example in zip(allowed, examples, strict=True):
        row[list(allowed_classes(plan, example.person.labels))] = True
    return allowed


class _HeadFitter:
    def __init__(
        self, plan: HeadPlan, examples: Sequence[Example], video: ClipSamples | None
    ) -> None:
        self.design = Design(plan, [example.features for example in examples if example.features])
        self._allowed = _allowed(plan, examples)
        self._objects = [object_index(plan, example.person.labels) for example in examples]
        names = [example.person.file.name for example in examples]
        self._folds: Ints = np.array([zlib.crc32(name.encode()) % FOLDS for name in names])
        # The views of one person are not new evidence, so they share one person's weight.
        persons = [(example.person, example.view == "beside") for example in examples]
        views = Counter(persons)
        self._weights = np.array(
            [
                (SWAP_WEIGHT if e.view == "swapped" else 1) / views[person]
                for e, person in zip(examples, persons, strict=True)
            ]
        )
        self._vectors = self.design.vectors
        self._video_targets: Ints = np.zeros(0, dtype=np.intp)
        self._video_weights: Floats = np.zeros(0)
        if video:
            scores = softmax(self.design.extend(video.people) @ self._fit(self._weights).T)
            self._video_targets, self._video_weights = video.targets(
                partial(_class_of, plan), scores
            )

    def held_out_scores(self) -> Floats:
        scores = np.zeros(self._allowed.shape)
        for fold in range(FOLDS):
            held_out = self._folds == fold
            weights = self._fit(self._weights * ~held_out)
            scores[held_out] = softmax(self._vectors[held_out] @ weights.T)
        return np.asarray(scores[:, 1:] * self.design.has_object[:, None])

    def head(self) -> Head:
        named = np.array([index is not None for index in self._objects])
        objects = np.array([index or 0 for index in self._objects])
        naming = None
        if len(np.unique(objects[named])) > 1:
            naming = self.design.fit(objects, self._weights * named, len(self.design.plan.objects))
        return self.design.head(self._fit(self._weights), naming)

    def _fit(self, weights: Floats) -> Floats:
        """A first fit on the unambiguous examples pseudo-labels the ambiguous ones."""
        is_sure = self._allowed.sum(axis=1) == 1
        weights = weights * self.design.has_object
        targets = self._allowed.argmax(axis=1)
        if not is_sure.all():
            logits = self._vectors @ self.design.fit(targets, weights * is_sure).T
            targets = np.where(self._allowed, logits, -np.inf).argmax(axis=1)
        return self.design.fit(
            np.append(targets, self._video_targets), np.append(weights, self._video_weights)
        )


def _class_of(plan: HeadPlan, label: Label) -> int:
    return allowed_classes(plan, [label])[0]


def allowed_classes(plan: HeadPlan, labels: Collection[Label]) -> tuple[int, ...]:
    """The head's classes that a person's labels allow. 0 is "none". Several mean ambiguous."""
    named = [
        index
        for index, verb in enumerate(plan.labels, start=1)
        if any(label.names(verb, plan.objects) for label in labels)
    ]
    if "drinking" in plan.labels:
        if any(label.verb == "holding or drinking" for label in labels):
            return (1, 2)
        if not named and any(label in labels for label in _MAY_HOLD_A_DRINK):
            return (0, 1)
    if "writing" in plan.labels and Label("writing on a board") in labels:
        return (0, 1)
    # Using an object implies holding it, so the later, more specific label wins.
    return (named[-1],) if named else (0,)


def object_index(plan: HeadPlan, labels: Collection[Label]) -> int | None:
    """Which of the head's objects the person has, if the labels say."""
    names = {label.object for label in labels} & set(plan.objects)
    return plan.objects.index(str(names.pop())) if len(names) == 1 else None
