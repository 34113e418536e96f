"""Reads an annotation file of any of the formats, which it tells apart by their keys."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hoi_perception.pain.data.dataset import Dataset
from hoi_perception.pain.data.hicodet import read_hicodet
from hoi_perception.pain.data.json_records import errors_at, read_json, record_place
from hoi_perception.pain.data.ppdm import read_ppdm
from hoi_perception.pain.data.triplet_lines import ANNOTATED, Record, read_lines, read_own
from hoi_perception.pain.data.vcoco import read_vcoco
from hoi_perception.pain.settings import DataSettings
from hoi_perception.util.errors import UserError


def read_dataset(path: Path, settings: DataSettings, images: Path | None = None) -> Dataset:
    dataset = _read(path, settings, images)
    if not len(dataset.triplets):
        raise UserError(f"{path} holds no triplets")
    return dataset


def _read(path: Path, settings: DataSettings, images: Path | None) -> Dataset:
    suffix = path.suffix.lower()
    if suffix == ".jsonl":
        return read_own(path, read_lines(path, ANNOTATED), settings.split)
    content = None if suffix == ".csv" else read_json(path)
    first = content[0] if isinstance(content, list) and content else content
    keys = first.keys() if isinstance(first, dict) else set()
    if isinstance(content, list) and "triplets" in keys:
        return read_own(path, _own_records(path, content), settings.split)
    if settings.split:
        raise UserError(f"{path} is of a format that has no splits: leave --split out")
    if suffix == ".csv":
        from hoi_perception.pain.data.photo_labels import read_photo_labels  # Loads OpenVINO.

        return read_photo_labels(path, images)
    if isinstance(content, list) and "role_object_id" in keys:
        return read_vcoco(path, content, settings.instances)
    if isinstance(content, list) and "hoi_annotation" in keys:
        return read_ppdm(path, content)
    if isinstance(content, dict) and "filenames" in keys:
        return read_hicodet(path, content)
    raise UserError(
        f"{path} is in no known format: its records have no `triplets` (your own images), "
        "`role_object_id` (V-COCO), `hoi_annotation` (PPDM) or `filenames` (hicodet)"
    )


def _own_records(path: Path, content: list[Any]) -> Iterator[tuple[str, Record[Any]]]:
    for index, record in enumerate(content):
        with errors_at(place := record_place(path, index)):
            checked = ANNOTATED.validate_python(record)
        yield place, checked
