"""The captions of a new class, and a head made from them alone."""

from collections.abc import Sequence

import numpy as np

from hoi_perception.classes import Captions, Label
from hoi_perception.learning.training.fitting import Design, HeadPlan
from hoi_perception.learning.training.recipes import negative_captions
from hoi_perception.learning.training.samples import Sample
from hoi_perception.networks.siglip.text import caption
from hoi_perception.stages.classification.logistic.model import Head

SYNONYM_COSINE = 0.93
"""A negative caption with this cosine to the class's own is a synonym, and is left out."""
BACKGROUND_SHARE = 0.01
"""This share of the background people would be reported. Some of them may really show it."""
MIN_LOG_ODDS, MAX_LOG_ODDS = 0.0, 3.0
"""The words must at least fit as well as all other captions together."""


def captions_for(label: Label) -> tuple[Captions, Captions]:
    """Those of "none", and the class's own."""
    joints = ("a", "with a") if label.object else ()
    own = (label.verb, *(f"{label.verb} {joint} {label.object}" for joint in joints))
    others = tuple(
        text
        for text in negative_captions()
        if not text.startswith(label.verb)
        and max(caption(text) @ caption(mine) for mine in own) < SYNONYM_COSINE
    )
    return others, own


def head_from_words(
    label: Label, background: Sequence[Sample], threshold: float
) -> tuple[Head, Design]:
    objects = (label.object,) if label.object else ()
    plan = HeadPlan((label.verb,), {"captions": 1}, objects, captions=captions_for(label))
    design = Design(plan, [sample.features for sample in background])
    cut = np.quantile(design.vectors[:, 0], 1 - BACKGROUND_SHARE).clip(MIN_LOG_ODDS, MAX_LOG_ODDS)
    weights = np.array([[0, 0], [1, np.log(threshold / (1 - threshold)) - cut]])
    return design.head(weights).model_copy(update={"is_taught": True}), design
