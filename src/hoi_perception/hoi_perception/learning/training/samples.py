"""People's features in a file. It holds coordinates and vectors, never images."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from hoi_perception.records import Body, FeatureGroups, ObjectDetection, Pair, PersonFeatures
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import atomic_write

BACKGROUND_FILE = "background.safetensors"
"""Beside a trained model: people doing all sorts of things, as counter-examples for teaching."""

_PERSON_GROUPS = ("appearance", "arms", "stance", "motion")
_PAIR_GROUPS = ("reach", "d_so_3d")
_NOBODY = Body(0, np.zeros(4), np.zeros((33, 2)), np.zeros(33), np.zeros((33, 3)))


@dataclass(frozen=True)
class Sample:
    features: PersonFeatures
    is_example: bool
    """False for a counter-example."""
    take: str
    """Samples of one take are neighbours in time. Each photo is a take of its own."""
    time_s: float = 0


def save_samples(path: Path, samples: Sequence[Sample]) -> None:
    people = [sample.features for sample in samples]
    pairs = [pair for person in people for pair in person.pairs]
    arrays = {name: _table([p.groups for p in people], name) for name in _PERSON_GROUPS}
    arrays |= {name: _table([pair.groups for pair in pairs], name) for name in _PAIR_GROUPS}
    index = [
        [
            sample.is_example,
            sample.take,
            sample.time_s,
            [[pair.object.name, round(pair.object.score, 2)] for pair in sample.features.pairs],
        ]
        for sample in samples
    ]
    with atomic_write(path) as temporary:
        temporary.write_bytes(save(arrays, {"samples": json.dumps(index, separators=(",", ":"))}))


def load_samples(path: Path) -> list[Sample]:
    try:
        with safe_open(path, "np") as file:
            index = json.loads(file.metadata()["samples"])
            arrays = {name: file.get_tensor(name) for name in (*_PERSON_GROUPS, *_PAIR_GROUPS)}
    except SafetensorError as error:
        raise UserError(f"{path} is damaged: {error}") from error

    def groups(names: tuple[str, ...], row: int) -> FeatureGroups:
        rows = {name: arrays[name][row].astype(np.float32) for name in names}
        return {name: values for name, values in rows.items() if np.isfinite(values).any()}

    samples, pair_row = [], 0
    for row, (is_example, take, time_s, objects) in enumerate(index):
        pairs = tuple(
            Pair(ObjectDetection(name, score, np.zeros(4)), groups(_PAIR_GROUPS, pair_row + offset))
            for offset, (name, score) in enumerate(objects)
        )
        pair_row += len(pairs)
        person = PersonFeatures(_NOBODY, groups(_PERSON_GROUPS, row), pairs)
        samples.append(Sample(person, is_example, take, time_s))
    return samples


def _table(rows: Sequence[FeatureGroups], name: str) -> Floats:
    """NaN where a row lacks the group."""
    length = max((len(groups.get(name, ())) for groups in rows), default=0)
    table = np.full((len(rows), length), np.nan, dtype=np.float16)
    for values, groups in zip(table, rows, strict=True):
        if len(groups.get(name, ())):
            values[:] = groups[name]
    return table
