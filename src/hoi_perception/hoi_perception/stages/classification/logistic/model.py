"""A fitted model as plain data: one `model.json` in a folder."""

import json
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    PositiveFloat,
    ValidationError,
    model_validator,
)

from hoi_perception.networks.pain.card import CHECKPOINT, EXPORT
from hoi_perception.records import ScoredClass
from hoi_perception.stages.features.stage import VERSION as FEATURE_VERSION
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError, first_error
from hoi_perception.util.files import atomic_write

FORMAT_VERSION = 2
SKELETON = "blazepose-33"
FILE_NAME = "model.json"
DEFAULT_FOLDER = Path(__file__).parent / "default"


def _finite(dimensions: int, values: Any) -> Floats:
    try:
        array = np.array(values, dtype=np.float32)
    except TypeError as error:
        raise ValueError("not an array of numbers") from error
    if array.ndim != dimensions or not np.isfinite(array).all():
        raise ValueError(f"not a {dimensions}-dimensional array of finite numbers")
    return array


_SHORT_NUMBERS = PlainSerializer(lambda array: np.char.mod("%.5g", array).astype(float).tolist())
Vector = Annotated[Floats, PlainValidator(lambda values: _finite(1, values)), _SHORT_NUMBERS]
Matrix = Annotated[Floats, PlainValidator(lambda values: _finite(2, values)), _SHORT_NUMBERS]


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Part(_Data):
    """One slice of a head's input vector."""

    group: str
    length: int = Field(ge=0)
    objects: tuple[str, ...] = ()
    """Read the group from the person's pairs with these objects, not from the person."""
    missing: Vector | None = None
    """Stands in for the group, in place of zeros, when the person lacks it."""


class Inputs(_Data):
    parts: tuple[Part, ...]
    captions: tuple[tuple[str, ...], ...] = ()
    """For the part called `captions`: those of "none", then those of each label."""
    least_object_score: float = Field(default=0, ge=0, le=1)
    """Above 0, the head says "none" unless such an object is detected, as the paper's does."""


class Head(_Data):
    """The paper's equation 2, for one kind of object or for posture."""

    objects: tuple[str, ...] = ()
    labels: tuple[str, ...] = Field(min_length=1)
    inputs: Inputs
    weights: Matrix
    """A row for "none", then one for each label. The last column is the intercept."""
    naming_weights: Matrix | None = None
    """A row for each of `objects`: guesses which one it is when the detector sees none."""
    is_taught: bool = False
    uncorrected_weights: Matrix | None = None
    """As they were before a false episode was learnt."""
    fade_s: tuple[PositiveFloat, ...] = ()
    """For each label, how long its score takes to fade, if not the time that it takes to rise."""

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        columns = sum(part.length for part in self.inputs.parts) + 1
        if self.weights.shape != (len(self.labels) + 1, columns):
            raise ValueError("the weights do not match the labels and inputs")
        if len(self.fade_s) not in (0, len(self.labels)):
            raise ValueError("the fading times do not match the labels")
        naming = self.naming_weights
        if naming is not None and naming.shape != (len(self.objects), columns):
            raise ValueError("the naming weights do not match the objects and inputs")
        return self


class Variant(_Data):
    """All the heads for one set of features: with appearance, or geometry only."""

    threshold: float = Field(gt=0, lt=1)
    heads: tuple[Head, ...]
    posture: Head | None = None
    captions: dict[str, Vector] = {}
    """The text embedding of each caption that a head names."""
    needs_objects: bool = True
    """False if the heads were fitted to do without fresh detections."""

    @model_validator(mode="after")
    def _check_captions(self) -> Self:
        for head in filter(None, (*self.heads, self.posture)):
            if any(text not in self.captions for row in head.inputs.captions for text in row):
                raise ValueError("a head names a caption that has no direction")
        return self


class Model(_Data):
    format_version: int = FORMAT_VERSION
    feature_version: int = FEATURE_VERSION
    skeleton: str = SKELETON
    extractor: str = ""
    """Fingerprint of the appearance extractor that `with_appearance` was fitted on."""
    with_appearance: Variant | None = None
    geometry_only: Variant

    def variant(self, extractor: str) -> Variant:
        if self.with_appearance is not None and extractor == self.extractor:
            return self.with_appearance
        return self.geometry_only

    @property
    def classes(self) -> list[ScoredClass]:
        variants = filter(None, (self.with_appearance, self.geometry_only))
        heads = (head for variant in variants for head in variant.heads)
        return list(dict.fromkeys(ScoredClass(verb, h.objects) for h in heads for verb in h.labels))


def model_file(folder: Path | None) -> Path:
    return (folder or DEFAULT_FOLDER) / FILE_NAME


def load_model(folder: Path | None) -> Model:
    """The model in `folder`, or the default one."""
    path = model_file(folder)
    if not path.is_file():
        if folder and any((folder / name).is_file() for name in (CHECKPOINT, EXPORT)):
            raise UserError(f"{folder} holds a PAIN model: set `classifier` to pain")
        raise UserError(
            f"{folder} is not a model: that is a folder with a {FILE_NAME}, as `hoi train` and "
            "`hoi teach` write. Pickles are never loaded."
        )
    try:
        document = json.loads(path.read_bytes())
        _check_versions(path, document)
        return Model.model_validate(document)
    except ValidationError as error:
        place, cause = first_error(error)
        raise UserError(f"{path} is damaged at {place}: {cause}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} is not a model in JSON. Pickles are never loaded.") from error


def _check_versions(path: Path, document: dict[str, Any]) -> None:
    for key, known in (("format_version", FORMAT_VERSION), ("feature_version", FEATURE_VERSION)):
        if document[key] > known:
            raise UserError(
                f"{path} has {key} {document[key]}, newer than this release's {known}: upgrade"
            )
    if document["skeleton"] != SKELETON:
        raise UserError(f"{path} was fitted on the skeleton {document['skeleton']}, not {SKELETON}")


def save_model(model: Model, folder: Path) -> None:
    """A running classifier sees the old model or the new one, never part of either."""
    with atomic_write(model_file(folder)) as temporary:
        current = model.model_copy(update={"format_version": FORMAT_VERSION})
        temporary.write_text(current.model_dump_json() + "\n", encoding="utf-8")
