"""Keeps frames just outside a time range from counting against the class that they still show."""

from collections.abc import Sequence

import numpy as np

from hoi_perception.training.samples import Sample

EDGE_S = 0.5
"""People mark the ends of a range no more exactly than this."""
SAME_LOOK = 0.9
"""Cosine between appearance vectors."""
SAME_SHAPE = 1.0
"""Distance between arms and stance, for a detector that gives no appearance."""


def without_continuations(samples: Sequence[Sample]) -> list[Sample]:
    """Drops the counter-examples that follow on from an example with nothing having changed."""
    dropped = set()
    for order in (range(len(samples)), range(len(samples) - 1, -1, -1)):
        edge = None
        for index in order:
            sample = samples[index]
            if sample.is_example:
                edge = sample
            elif edge and (abs(sample.time_s - edge.time_s) <= EDGE_S or _alike(sample, edge)):
                dropped.add(index)
            else:
                edge = None
    return [sample for index, sample in enumerate(samples) if index not in dropped]


def _alike(first: Sample, second: Sample) -> bool:
    one, other = first.features.groups, second.features.groups
    if len(one["appearance"]):
        return bool(one["appearance"] @ other["appearance"] >= SAME_LOOK)
    return bool(sum(np.square(one[g] - other[g]).sum() for g in ("arms", "stance")) < SAME_SHAPE**2)
