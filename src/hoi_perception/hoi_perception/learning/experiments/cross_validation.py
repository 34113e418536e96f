"""Fits a recipe on some photos and scores it on the others, by the rules of `hoi eval`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from hoi_perception.learning.evaluation.classes import Classes
from hoi_perception.learning.evaluation.photos import photo_sample
from hoi_perception.learning.evaluation.report import InteractionMetrics
from hoi_perception.learning.evaluation.samples import interaction_metrics
from hoi_perception.learning.training.extraction import Example
from hoi_perception.learning.training.labelled_people import LabelledPerson
from hoi_perception.learning.training.recipes import GEOMETRY, PAPER, WITH_APPEARANCE, Recipe
from hoi_perception.learning.training.variant import fit_variant
from hoi_perception.stages.classification.logistic.model import Model, Variant
from hoi_perception.stages.classification.logistic.scoring import PersonScorer

FOLDS = 4

Item = TypeVar("Item")
METHODS = {"paper's features": PAPER, "our geometry": GEOMETRY, "ours": WITH_APPEARANCE}


@dataclass(frozen=True)
class CrossValidation:
    variants: Sequence[Variant]
    folds: dict[LabelledPerson, int]
    """For each person, the variant that never saw them, not even to choose its threshold."""

    def with_models_of(self, objects: Sequence[str]) -> Self:
        """Only the heads for these objects."""

        def reduced(variant: Variant) -> Variant:
            heads = tuple(head for head in variant.heads if set(head.objects) & set(objects))
            return variant.model_copy(update={"heads": heads})

        return replace(self, variants=[reduced(variant) for variant in self.variants])

    def score(self, examples: Sequence[Example]) -> InteractionMetrics:
        offered = [each for v in self.variants for each in Model(geometry_only=v).classes]
        classes = Classes(offered, (label for e in examples for label in e.person.labels))
        samples = []
        for unit, example in enumerate(examples):
            scorer = PersonScorer(self.variants[self.folds[example.person]])
            person = scorer.score(example.features) if example.features else None
            samples.append(photo_sample(classes, list(example.person.labels), person, unit))
        metrics = interaction_metrics(samples, classes.names)
        assert metrics is not None
        return metrics


def cross_validate(
    recipe: Recipe,
    examples: Sequence[Example],
    least_object_score: float,
    training_size: int | None = None,
) -> CrossValidation:
    """Every fold, and every smaller training set, has each label's usual share."""
    ordered = sorted(examples, key=lambda example: sorted(map(str, example.person.labels)))
    folds = {example.person: index % FOLDS for index, example in enumerate(ordered)}
    variants = []
    for fold in range(FOLDS):
        others = [example for example in ordered if folds[example.person] != fold]
        chosen = spread_out(others, training_size or len(others))
        variants.append(fit_variant(recipe, chosen, least_object_score=least_object_score).variant)
    return CrossValidation(variants, folds)


def spread_out(items: Sequence[Item], count: int) -> list[Item]:
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]
