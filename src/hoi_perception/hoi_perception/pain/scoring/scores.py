"""A benchmark's figures, each a mean of average precisions over some of its classes."""

import numpy as np

from hoi_perception.learning.evaluation.metrics import bootstrap, mean_of_defined
from hoi_perception.pain.data.dataset import Dataset, Triplets
from hoi_perception.pain.scoring.hico_det import judge_pairs
from hoi_perception.pain.scoring.matching import by_falling_score
from hoi_perception.pain.scoring.precision import Judged
from hoi_perception.pain.scoring.vcoco import POINT, judge_roles
from hoi_perception.util.arrays import Bools, Floats


class Scores:
    def __init__(self, dataset: Dataset, predictions: Triplets) -> None:
        self._pictures = len(dataset.names)
        self._means: dict[Judged, dict[str, Bools]] = {}
        ranked = by_falling_score(predictions)
        if dataset.benchmark == "v-coco":
            for scenario, judged in enumerate(judge_roles(dataset, ranked), start=1):
                self._means[judged] = {
                    f"scenario_{scenario}": judged.classes >= 0,
                    f"scenario_{scenario}_without_point": judged.classes
                    != dataset.verbs.index(POINT),
                }
            return
        for prefix, judged in zip(("", "known_object_"), judge_pairs(dataset, ranked), strict=True):
            self._means[judged] = {f"{prefix}full": judged.classes >= 0}
            if dataset.rare is not None:
                is_rare = np.isin(judged.classes, dataset.rare)
                self._means[judged] |= {f"{prefix}rare": is_rare, f"{prefix}non_rare": ~is_rare}

    def class_counts(self) -> dict[str, int]:
        return {name: int(of.sum()) for means in self._means.values() for name, of in means.items()}

    def figures(self, weights: Floats | None = None) -> dict[str, float]:
        """In percent, the headline figure first. `weights` counts each picture that many times."""
        weights = np.ones(self._pictures) if weights is None else weights
        figures: dict[str, float] = {}
        for judged, means in self._means.items():
            each = judged.average_precisions(weights)
            figures |= {name: mean_of_defined(each[of].tolist()) for name, of in means.items()}
        return figures

    def intervals(self) -> dict[str, list[float]]:
        """95% intervals, from drawing the pictures again."""
        bounds = bootstrap(lambda drawn: [*self.figures(drawn).values()], np.arange(self._pictures))
        return dict(zip(self.class_counts(), bounds.tolist(), strict=True))
