"""All that is known of a model besides its weights. Checkpoints and exports both carry it."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from hoi_perception.arrays import Bools
from hoi_perception.errors import UserError
from hoi_perception.pain.data.skeletons import SKELETONS
from hoi_perception.pain.settings import Architecture, Benchmark


class Card(BaseModel):
    version: Literal[1] = 1
    architecture: Architecture
    skeleton: Literal["blazepose", "body_25"]
    benchmark: Benchmark
    verbs: tuple[str, ...]
    objects: tuple[str, ...]
    """The network has two more outputs: "the object is absent", then "no pair"."""
    verb_objects: tuple[tuple[int, ...], ...]
    """For each verb, the object outputs that it was trained with."""
    threshold: float = 0.5
    """The score at which a person's best class is reported."""
    has_detr_trunk: bool = False
    """Whether the ResNet is still DETR's, so that the detector's INT8 ranges fit it."""

    @property
    def joints(self) -> int:
        return len(SKELETONS[self.skeleton])

    @property
    def absent(self) -> int:
        return len(self.objects)

    def possible(self) -> Bools:
        """(verbs, objects + absent)"""
        outputs = np.arange(self.absent + 1)
        return np.array([np.isin(outputs, objects) for objects in self.verb_objects])


def parse_card(text: str | None, source: object) -> Card:
    try:
        return Card.model_validate_json(text or "")
    except ValidationError:
        raise UserError(f"{source} is not a PAIN model of this release") from None
