"""A camera's intrinsics."""

from dataclasses import dataclass

from hoi_perception.arrays import Floats


@dataclass(frozen=True)
class Lens:
    size: tuple[int, int]
    """Width and height of the calibrated picture."""
    matrix: Floats
    distortion: Floats
    distortion_model: str = "plumb_bob"
