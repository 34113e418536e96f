"""A camera's intrinsics: from pixels to rays and back."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from hoi_perception.util.arrays import Bools, Floats
from hoi_perception.util.errors import UserError

_ASPECT_TOLERANCE = 0.01
_OFF_CENTRE_RATIO = 1.18
# OpenCV's default of five iterations leaves errors of several pixels in wide-angle corners.
_UNTIL_EXACT = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 0.01)
# OpenCV 5 folded the variant that takes criteria into the plain function.
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)


@dataclass(frozen=True)
class Intrinsics:
    size: tuple[int, int]
    """Width and height of the calibrated image."""
    matrix: Floats
    distortion: Floats
    distortion_model: str = "plumb_bob"

    def rays(self, points_px: Floats) -> Floats:
        """(..., 2) pixels of the raw image give (..., 3) points at z = 1 in the optical frame."""
        flat = np.ascontiguousarray(points_px, dtype=np.float64).reshape(-1, 1, 2)
        if self.distortion_model == "equidistant" and flat.size:
            ideal = cv2.fisheye.undistortPoints(flat, self.matrix, self.distortion)
        elif self.distortion.any() and flat.size:
            ideal = _undistort(
                flat, self.matrix, self.distortion, R=None, P=None, criteria=_UNTIL_EXACT
            )
        else:
            ideal = (flat - self.matrix[:2, 2]) / self.matrix.diagonal()[:2]
        rays = np.ones((*points_px.shape[:-1], 3))
        rays[..., :2] = ideal.reshape(points_px.shape)
        return rays

    def project(self, points_camera: Floats) -> Floats:
        """(..., 3) points in front of the camera give (..., 2) pixels of the raw image."""
        flat = np.ascontiguousarray(points_camera, dtype=np.float64).reshape(-1, 1, 3)
        shape = (*points_camera.shape[:-1], 2)
        if not flat.size:
            return np.empty(shape)
        model: Any = cv2.fisheye if self.distortion_model == "equidistant" else cv2
        pixels, _ = model.projectPoints(
            flat, np.zeros(3), np.zeros(3), self.matrix, self.distortion
        )
        return np.asarray(pixels).reshape(shape)

    def for_size(self, size: tuple[int, int]) -> "Intrinsics":
        """The intrinsics for the same image at another resolution."""
        if size == self.size:
            return self
        if abs(size[0] * self.size[1] / (size[1] * self.size[0]) - 1) > _ASPECT_TOLERANCE:
            raise UserError(
                f"the calibration is for {self.size[0]}x{self.size[1]} images, and these are "
                f"{size[0]}x{size[1]}, another aspect ratio, so they are cropped or squeezed,"
                " as sub-streams often are: use the main stream, or calibrate in this mode"
            )
        return self.resized(size)

    def for_size_with_warning(self, size: tuple[int, int]) -> tuple["Intrinsics | None", str]:
        """`for_size`, with None in place of an error, and a warning for the user or ""."""
        try:
            fitted = self.for_size(size)
        except UserError as error:
            return None, f"no position, because {error}"
        notes = []
        if fitted is not self:
            notes.append("rescaled the calibration from {}x{} to {}x{}".format(*self.size, *size))
        if self.is_off_centre.any():
            notes.append(
                "the calibration's principal point ({:.0f}, {:.0f}) is far from the centre of its"
                " {}x{} image: unless the image is a crop, the matrix is for another image size"
                " and positions are wrong".format(*self.matrix[:2, 2], *self.size)
            )
        return fitted, "; ".join(notes)

    @cached_property
    def is_off_centre(self) -> Bools:
        """Along x and y, whether the principal point is further out than a real lens has it."""
        ratio = 2 * self.matrix[:2, 2] / self.size
        return np.asarray((ratio > _OFF_CENTRE_RATIO) | (ratio < 1 / _OFF_CENTRE_RATIO))

    def resized(self, size: tuple[int, int]) -> "Intrinsics":
        scale = np.divide(size, self.size)
        matrix = self.matrix.copy()
        matrix[:2] *= scale[:, None]
        matrix[:2, 2] += (scale - 1) / 2  # Pixel 0 is centred half a pixel inside the edge.
        return replace(self, size=size, matrix=matrix)


class IntrinsicsBySize:
    """A camera's latest intrinsics at each resolution.

    When the resolution changes, the new CameraInfo may arrive before the last old images.
    """

    def __init__(self) -> None:
        self._latest: Intrinsics | None = None
        self._by_size: dict[tuple[int, int], Intrinsics] = {}

    def add(self, intrinsics: Intrinsics | None) -> None:
        """None says that the camera is no longer calibrated."""
        self._latest = intrinsics
        self._by_size = self._by_size | {intrinsics.size: intrinsics} if intrinsics else {}

    def get(self, size: tuple[int, int]) -> Intrinsics | None:
        """Those for `size`, or else the latest, which may need rescaling."""
        return self._by_size.get(size, self._latest)
