"""NumPy arrays and times to message fields and back, with no loop in Python."""

from array import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from numpy.typing import ArrayLike

from hoi_perception.util.arrays import Floats


def flat(values: ArrayLike | None, typecode: str = "f") -> "array[Any]":
    """A message's sequence of numbers. None becomes an empty one."""
    return array(typecode, b"" if values is None else np.asarray(values, typecode).tobytes())


def shaped(field: "array[Any]", *shape: int) -> Floats:
    return np.frombuffer(field, field.typecode).reshape(shape)


def shaped_or_none(field: "array[Any]", *shape: int) -> Floats | None:
    return shaped(field, *shape) if field else None


def rows(field: "array[Any]", count: int) -> Floats:
    """`count` vectors of equal length; either number may be 0."""
    return shaped(field, count, len(field) // max(count, 1))


def stamp(time_s: float) -> Time:
    seconds, microseconds = divmod(round(time_s * 1e6), 1_000_000)
    return Time(sec=seconds, nanosec=microseconds * 1000)
