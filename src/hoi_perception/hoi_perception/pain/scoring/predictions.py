"""A file of predictions, in the terms of the data set that it is scored against."""

import logging
from pathlib import Path

import numpy as np

from hoi_perception.pain.data.dataset import Dataset, Triplets
from hoi_perception.pain.data.names import Numbering
from hoi_perception.pain.data.triplet_lines import PREDICTED, read_lines, rows_of
from hoi_perception.util.errors import UserError

log = logging.getLogger(__name__)


def read_predictions(path: Path, dataset: Dataset) -> Triplets:
    pictures = {name.rpartition("/")[2]: index for index, name in enumerate(dataset.names)}
    pictures |= {name: index for index, name in enumerate(dataset.names)}
    verbs = Numbering("verb", dataset.verbs)
    objects = Numbering("object", dataset.objects)
    tables, strangers = {}, []
    for place, record in read_lines(path, PREDICTED):
        name = record["image"]
        picture = pictures.get(name, pictures.get(name.rpartition("/")[2]))
        if picture is None:
            strangers.append(name)
        elif picture in tables:
            raise UserError(f"{place}: {name} has a line already")
        else:
            rows = rows_of(place, record, picture, verbs, objects)
            tables[picture] = np.array(rows, float).reshape(-1, 12)
    if not tables:
        raise UserError(f"{path} has no line for any picture of {dataset.file}")
    if strangers:
        log.warning("left out %d pictures with no annotations: %s...", len(strangers), strangers[0])
    if lacking := len(dataset.names) - len(tables):
        log.warning("%d annotated pictures have no line, so nothing in them is found", lacking)
    return Triplets.from_rows(np.vstack([*tables.values()]))
