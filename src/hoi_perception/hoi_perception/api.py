"""The Python API: from a source, or from the caller's own images, to interactions."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from hoi_perception.pipeline import Pipeline
from hoi_perception.records import Frame, Interactions
from hoi_perception.settings import PerceptionSettings, SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.arrays import Image
from hoi_perception.util.errors import UserError, first_error, unknown_name
from hoi_perception.util.user_yaml import Model


class _SettingsWithSource(PerceptionSettings, SourceSettings):
    pass


def recognise(source: str | Path | int, **settings: Any) -> Iterator[tuple[Frame, Interactions]]:
    """Each frame of a video, photo, folder, bag, camera or stream, with its result.

    `settings` are the fields of `PerceptionSettings` and `SourceSettings`.
    """
    checked = _checked(_SettingsWithSource, settings)
    with open_source(str(source), checked) as frames:
        yield from Pipeline(checked).run(frames, live=frames.is_live)


class Recogniser:
    """For one camera's images, in order. `settings` are the fields of `PerceptionSettings`."""

    def __init__(self, **settings: Any) -> None:
        self._pipeline = Pipeline(_checked(PerceptionSettings, settings))

    def process(self, image: Image, time_s: float | None = None) -> Interactions:
        """`image` is 8-bit BGR. Without `time_s` it is a still photo, and nobody is tracked."""
        image = np.ascontiguousarray(image)
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise UserError(
                f"an image is a (height, width, 3) array of uint8 in BGR order,"
                f" not {image.shape} of {image.dtype}"
            )
        if time_s is not None and not math.isfinite(time_s):
            raise UserError(f"time_s should be a time in seconds, not {time_s}")
        return self._pipeline.process(Frame("", 0, time_s or 0.0, image, is_photo=time_s is None))


def _checked(model: type[Model], settings: dict[str, Any]) -> Model:
    for name in settings.keys() - model.model_fields.keys():
        raise UserError(unknown_name("setting", name, model.model_fields))
    try:
        return model(**settings)
    except ValidationError as error:
        raise UserError(": ".join(first_error(error))) from None
