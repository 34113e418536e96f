"""Rigid transforms, a camera's pose, and a TF buffer that nodes and bag readers share."""

import math
from bisect import bisect_left, insort
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import cv2
import numpy as np
from pydantic import Field, field_validator

from hoi_perception.settings import Settings
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import JUMP_S, seconds

_HOLD_S = 0.5
"""How far outside its samples a moving frame still counts as known: TF may trail the images."""
_HISTORY_S = 30.0
_FORGET_S = 600.0
_TIME = itemgetter(0)
_LEVEL_FRAMES = ("map", "odom", "base_footprint", "base_link")
"""Their z axis points up (REP 103 and 105)."""
_MOST_UPWARD = 0.5
"""A frame that looks over 30 degrees upwards is probably a body frame, and not an optical one."""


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


class MissingTransformError(UserError):
    """Two frames are not connected at the time asked for."""


@dataclass
class _Link:
    parent: str
    is_static: bool
    # Position and quaternion as they came: few of the many samples are ever looked up.
    samples: list[tuple[float, tuple[float, ...], tuple[float, ...]]] = field(default_factory=list)

    def at(self, time_s: float, child: str) -> Transform:
        first_s, last_s = self.samples[0][0], self.samples[-1][0]
        if not (self.is_static or first_s - _HOLD_S <= time_s <= last_s + _HOLD_S):
            gap_s, side = max((time_s - last_s, "newer"), (first_s - time_s, "older"))
            raise MissingTransformError(
                f"the image is {gap_s:.1f} s {side} than any transform "
                f"from {self.parent!r} to {child!r}"
            )
        index = bisect_left(self.samples, time_s, key=_TIME)
        before = self.samples[max(index - 1, 0)]
        after = self.samples[min(index, len(self.samples) - 1)]
        pose = Transform.from_quaternion(*before[1:])
        if after is before:
            return pose
        fraction = (time_s - before[0]) / (after[0] - before[0])
        return pose.towards(Transform.from_quaternion(*after[1:]), fraction)


class TransformBuffer:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self._ranks: dict[str, int] = {}

    def add_message(self, message: Any, static: bool, rank: int = 0) -> None:
        """Take a tf2_msgs/TFMessage, of rclpy or rosbags, from /tf or /tf_static.

        Robots name their frames alike, so each frame comes only from its topic of lowest `rank`.
        """
        for stamped in message.transforms:
            header, t, q = stamped.header, stamped.transform.translation, stamped.transform.rotation
            xyz, xyzw = (t.x, t.y, t.z), (q.x, q.y, q.z, q.w)
            if not (any(xyzw) and math.isfinite(sum(xyz + xyzw))):
                continue
            time_s = seconds(header.stamp)
            parent, child = header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
            if child not in self._links and not static:
                self._forget_before(time_s - _FORGET_S)
            if rank > (best := self._ranks.get(child, rank)):
                continue
            link, self._ranks[child] = self._links.get(child) if rank == best else None, rank
            if (
                link is None
                or static
                or (link.parent, link.is_static) != (parent, static)
                or time_s < link.samples[-1][0] - JUMP_S  # A bag began again.
            ):
                link = self._links[child] = _Link(parent, static)
            insort(link.samples, (time_s, xyz, xyzw), key=_TIME)
            del link.samples[: bisect_left(link.samples, time_s - _HISTORY_S, key=_TIME)]

    def lookup(self, target: str, source: str, time_s: float) -> Transform:
        """The pose of `source` in `target`, interpolated at `time_s`."""
        ups, downs = self._paths(target, source)
        return self._chain(downs, time_s).inverse() @ self._chain(ups, time_s)

    def latest_time_s(self, target: str, source: str) -> float:
        """The newest time at which every link between the two is known. Infinite if none moves."""
        links = (self._links[frame] for path in self._paths(target, source) for frame in path)
        return min((link.samples[-1][0] for link in links if not link.is_static), default=math.inf)

    def up_in(self, frame: str, time_s: float) -> Floats | None:
        """The up direction in an optical frame, from the highest level frame that is known."""
        for level in reversed(self._ancestry(frame.lstrip("/"))[1:]):
            if level.rpartition("/")[2] in _LEVEL_FRAMES:
                with suppress(MissingTransformError):
                    up: Floats = self.lookup(level, frame, time_s).rotation[2]
                    return up if up[2] < _MOST_UPWARD else None
        return None

    def _forget_before(self, time_s: float) -> None:
        """Frames come and go, such as those of tracked people."""
        for child, link in list(self._links.items()):
            if not link.is_static and link.samples[-1][0] < time_s:
                del self._links[child], self._ranks[child]

    def _paths(self, target: str, source: str) -> tuple[list[str], list[str]]:
        """The frames from `source`, and from `target`, up to their common ancestor."""
        if not source:
            raise MissingTransformError("the image's frame_id is empty, so TF cannot place it")
        ups, downs = self._ancestry(source.lstrip("/")), self._ancestry(target.lstrip("/"))
        shared = next((frame for frame in ups if frame in downs), None)
        if shared is None:
            raise MissingTransformError(self._why_apart(target, ups))
        return ups[: ups.index(shared)], downs[: downs.index(shared)]

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame]
        while (link := self._links.get(frames[-1])) and link.parent not in frames:
            frames.append(link.parent)
        return frames

    def _chain(self, frames: list[str], time_s: float) -> Transform:
        pose = Transform.identity()
        for frame in frames:
            pose = self._links[frame].at(time_s, frame) @ pose
        return pose

    def _why_apart(self, target: str, ancestry: list[str]) -> str:
        cause = (
            f"its tree ends at {ancestry[-1]!r}"
            if len(ancestry) > 1
            else "TF gives that frame no parent"
        )
        return f"no transform from {target!r} to {ancestry[0]!r}: {cause}"
