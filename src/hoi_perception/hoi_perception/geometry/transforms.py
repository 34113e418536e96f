"""Rigid transforms, and a camera's pose as the site file gives it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from pydantic import Field, field_validator

from hoi_perception.settings import Settings
from hoi_perception.util.arrays import Floats


@dataclass(frozen=True, slots=True)
class Transform:
    """A child frame's pose in its parent. It takes the child's points to the parent's."""

    rotation: Floats
    translation: Floats

    @classmethod
    def identity(cls) -> "Transform":
        return cls(np.eye(3), np.zeros(3))

    @classmethod
    def from_quaternion(
        cls, xyz: Sequence[float] | Floats, quaternion_xyzw: Sequence[float] | Floats
    ) -> "Transform":
        x, y, z, w = np.divide(quaternion_xyzw, np.linalg.norm(quaternion_xyzw))
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        return cls(np.eye(3) + 2 * w * cross + 2 * cross @ cross, np.array(xyz, dtype=np.float64))

    @property
    def quaternion_xyzw(self) -> Floats:
        turn = cv2.Rodrigues(self.rotation)[0].ravel()
        half_angle = np.linalg.norm(turn) / 2
        return np.append(turn * np.sinc(half_angle / np.pi) / 2, np.cos(half_angle))

    def apply(self, points: Floats) -> Floats:
        """(..., 3) points of the child frame, in the parent."""
        return points @ self.rotation.T + self.translation

    def inverse(self) -> "Transform":
        return Transform(self.rotation.T, -self.translation @ self.rotation)

    def __matmul__(self, child: "Transform") -> "Transform":
        return Transform(self.rotation @ child.rotation, self.apply(child.translation))

    def towards(self, other: "Transform", fraction: float) -> "Transform":
        """Part of the way to `other`, along a straight line and the shortest turn."""
        turn = cv2.Rodrigues(self.rotation.T @ other.rotation)[0]
        return Transform(
            self.rotation @ cv2.Rodrigues(turn * fraction)[0],
            self.translation + fraction * (other.translation - self.translation),
        )


class CameraPose(Settings):
    """The camera's optical frame (x right, y down, z forward) in `map`."""

    xyz: tuple[float, float, float] = Field(description="Position in metres.")
    quaternion_xyzw: tuple[float, float, float, float] = Field(description="Orientation.")

    @field_validator("quaternion_xyzw")
    @classmethod
    def _is_a_rotation(cls, quaternion: tuple[float, ...]) -> tuple[float, ...]:
        length = np.linalg.norm(quaternion)
        if abs(length - 1) > 0.05:
            raise ValueError(f"a rotation's quaternion has length 1, and this has {length:.3g}")
        return quaternion

    def transform(self) -> Transform:
        return Transform.from_quaternion(self.xyz, self.quaternion_xyzw)
