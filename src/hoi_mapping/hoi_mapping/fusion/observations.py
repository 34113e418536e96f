"""A camera's latest frame on the common timeline, and the observations of people in it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hoi_mapping.fusion.figures import Figure
from hoi_mapping.fusion.single_view import Positions, place
from hoi_mapping.records import View
from hoi_perception.geometry import boxes
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.landmarks import ANKLES, HIPS, KNEES, WRISTS
from hoi_perception.records import Person
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

_BLIND_WEIGHT = 0.005
_MAIN_PERSON_RATIO = 2.0
"""How many times the next largest box the main person's covers."""
_PLACE = "run `hoi calibrate`, publish the transform, or name the optical frame with `frame`"


def transform_warning(error: UserError) -> str:
    return f"no position: it has no `pose`, and {error}; {_PLACE}"


class CameraFrame:
    def __init__(self, view: View, time_s: float, figures: Sequence[Figure] = ()) -> None:
        self.camera = view.camera
        self.time_s = time_s
        self.people = view.interactions.people
        self.figures = figures
        """One for each of `people`."""
        self.threshold = view.interactions.threshold
        self.pose = view.pose
        self.intrinsics: Intrinsics | None = None
        self.positions: Positions | None = None
        self.warning = self._place(view)

    @property
    def faces_the_ceiling(self) -> bool:
        return self.pose is not None and bool(self.pose.rotation[2, 2] > 0.9)

    def leave_out(self, rows: Collection[int]) -> None:
        kept = [row for row in range(len(self.people)) if row not in rows]
        self.people = tuple(self.people[row] for row in kept)
        self.figures = [self.figures[row] for row in kept]
        self.positions = self.positions[kept] if self.positions and kept else None

    def _place(self, view: View) -> str:
        """Returns what the user should know about this camera's geometry."""
        if view.intrinsics is None:
            return (
                "no position, because the camera has no calibration: run `hoi calibrate`, give it"
                " a `calibration` file, or have its driver publish camera_info"
            )
        if view.pose is None:
            return (
                f"no position, because the camera has no pose in the site file or in TF; {_PLACE}"
            )
        self.intrinsics, warning = view.intrinsics.for_size_with_warning(
            view.interactions.image_size
        )
        if self.intrinsics is None:
            return warning
        if self.people:
            bodies = [person.body for person in self.people]
            sizes = np.array([figure.size for figure in self.figures])
            self.positions = place(bodies, sizes, self.intrinsics, view.pose)
        if self.faces_the_ceiling:
            return "the camera points at the ceiling: is its pose that of the optical frame?"
        return warning

    @cached_property
    def _visibility(self) -> Floats:
        return np.array([person.body.visibility for person in self.people], dtype=np.float64)

    @cached_property
    def hand_weights(self) -> list[float]:
        """Near 1 with both hands visible, about a half with one, near 0 with none."""
        wrists = self._visibility[:, WRISTS]
        visibility = (wrists.max(axis=1) + wrists.mean(axis=1)) / 2
        return list((visibility**3 + _BLIND_WEIGHT).tolist())

    @cached_property
    def body_weights(self) -> list[float]:
        legs = self._visibility[:, HIPS + KNEES + ANKLES].mean(axis=1)
        return list((legs**2 + _BLIND_WEIGHT).tolist())

    @cached_property
    def main_row(self) -> int | None:
        """The person who is alone in the image, or by far the largest."""
        if len(self.people) < 2:
            return 0 if self.people else None
        areas = boxes.areas(np.array([person.body.xyxy for person in self.people]))
        second, first = np.argsort(areas)[-2:]
        return int(first) if areas[first] > _MAIN_PERSON_RATIO * areas[second] else None


@dataclass(frozen=True, slots=True)
class Observation:
    """One person in one camera frame."""

    frame: CameraFrame
    row: int
    person: Person
