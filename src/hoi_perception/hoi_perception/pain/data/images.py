"""Checks that each annotated image exists and contains its boxes, and names its cache files."""

import hashlib
import os
from pathlib import Path

import numpy as np

from hoi_perception.networks import assets
from hoi_perception.pain.data.dataset import Dataset
from hoi_perception.sources.image_files import upright_size
from hoi_perception.util.errors import UserError


def image_sizes(dataset: Dataset, files: list[Path]) -> list[tuple[int, int]]:
    """Width and height when upright, from the files' headers."""
    sizes = []
    for name, file in zip(dataset.names, files, strict=True):
        try:
            with file.open("rb") as image:
                sizes.append(upright_size(image))
        except FileNotFoundError:
            raise UserError(f"{dataset.file}, {name}: there is no {file}; see --images") from None
        except UserError as error:
            raise UserError(f"{dataset.file}, {name}: {file} {error}") from None
    triplets = dataset.triplets
    limits = np.array(sizes)[triplets.images]
    for xyxy in (triplets.human_xyxy, triplets.object_xyxy):
        is_outside = ((xyxy[:, :2] >= limits) | (xyxy[:, 2:] <= 1)).any(axis=1)
        for row in np.flatnonzero(is_outside & (dataset.benchmark == "own")):
            raise UserError(
                f"{dataset.file}, {dataset.names[triplets.images[row]]}: the box "
                f"{xyxy[row].tolist()} is not within the image's {limits[row].tolist()} pixels"
            )
    return sizes


def cache_file(image: Path, kind: str, recipe: str) -> Path:
    """Another file for an image that was edited, or for another `recipe`."""
    status = image.stat()
    key = f"{image.resolve()} {status.st_size} {status.st_mtime_ns} {recipe}"
    name = hashlib.sha256(os.fsencode(key)).hexdigest()[:24]
    return assets.cache_dir() / "pain" / kind / f"{name}.safetensors"
