"""The label files of `hoi train`. They give no object boxes, so the detector's stand in."""

import logging
import os
from pathlib import Path

import numpy as np

from hoi_perception.classes import CATEGORIES, IGNORE, VERBS, Label
from hoi_perception.geometry import boxes
from hoi_perception.learning.labels.files import LabelledPhoto, labelled_person, read_labels
from hoi_perception.pain.data.dataset import (
    ABSENT,
    COCO_OBJECTS,
    NO_BOX,
    OBJECT_OF_CATEGORY,
    Dataset,
    Numbering,
    People,
    Triplets,
)
from hoi_perception.pain.data.detections import ImageDetections, detections_in
from hoi_perception.stages.classification.pain import objects_of
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError
from hoi_perception.util.terminal import with_progress

MIN_OBJECT_SCORE = 0.3
"""Under this, or away from the person, the object counts as absent."""

log = logging.getLogger(__name__)


def read_photo_labels(path: Path, folder: Path | None) -> Dataset:
    """A label is a class if it is one of the product's, or names its object. Others are none."""
    labels = read_labels(path, folder)
    photos = [each for each in labels if isinstance(each, LabelledPhoto)]
    if not photos:
        raise UserError(f"{path} labels times in recordings, but PAIN learns from photos")
    photos = [photo for photo in photos if photo.label.verb != IGNORE]
    verbs = Numbering("verb", sorted({_verb(p.label) for p in photos if objects_of(p.label)}))
    images = {file: index for index, file in enumerate(dict.fromkeys(p.file for p in photos))}
    rows, idle = [], []
    for photo in with_progress(photos, "Finding the objects"):
        seen, image = detections_in(photo.file), images[photo.file]
        largest = labelled_person(seen.people_xyxy, None)
        if photo.xyxy is None and largest is None:
            log.warning("%s: nobody was found in %s", photo.place, photo.file.name)
            continue
        person = seen.people_xyxy[largest] if photo.xyxy is None else photo.xyxy
        if names := objects_of(photo.label):
            kind, object_box = _object_in_use(seen, person, names)
            rows.append((image, verbs[_verb(photo.label)], kind, 1, *person, *object_box))
        else:
            idle.append((image, *person, True))
    names = tuple(os.path.relpath(file, folder or path.parent) for file in images)
    triplets, others = Triplets.from_rows(rows), People.from_rows(idle)
    return Dataset(path, "own", names, verbs.names, COCO_OBJECTS, triplets, others)


def _verb(label: Label) -> str:
    """`holding cell phone` stays whole, so that it names its class when no phone is detected."""
    return str(label) if label.verb in VERBS else label.verb


def _object_in_use(
    seen: ImageDetections, person: Floats, names: tuple[str, ...]
) -> tuple[int, Floats]:
    """The best of the named objects that touch the person, favouring those within their box."""
    is_named = [CATEGORIES[category] in names for category in seen.object_categories]
    within = boxes.intersections(seen.objects_xyxy, person[None])[:, 0]
    within = within / boxes.areas(seen.objects_xyxy)
    claims = seen.object_scores * (1 + within) * (within > 0) * is_named
    claims[seen.object_scores < MIN_OBJECT_SCORE] = 0
    if not claims.any():
        return ABSENT, np.array(NO_BOX)
    best = claims.argmax()
    return OBJECT_OF_CATEGORY[seen.object_categories[best]], seen.objects_xyxy[best]
