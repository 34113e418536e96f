"""One live camera, as fusion knows it."""

import math
from dataclasses import replace

import numpy as np

from hoi_mapping.fusion.coverage import footprint_map, ignored_rays, view_cone, without_ignored
from hoi_mapping.fusion.durations import exceeds
from hoi_mapping.fusion.figures import Figures
from hoi_mapping.fusion.observations import CameraFrame
from hoi_mapping.fusion.plausibility import Plausibility
from hoi_mapping.records import Coverage, View
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats

_MOVED_M = 0.02
_TURNED_RAD = 0.01
_SETTLING_S = 1.5
"""For this long after a camera has moved, the motion in its image may still be its own."""


class Camera:
    frame: CameraFrame
    """The latest."""

    def __init__(self, plausibility: Plausibility) -> None:
        self.figures = Figures()
        self.coverage: Coverage | None = None
        self._plausibility = plausibility
        self._pose: Transform | None = None
        """Where it was when it last moved."""
        self._moved_s = -math.inf
        self._matrix: Floats = np.zeros((3, 3))
        self._cone: Floats = np.zeros((1, 3))
        self._ignored: dict[int, list[Floats]] = {}
        """By the turn of the image. Pixels count in the first frame, as in the privacy mask."""

    @property
    def is_moving(self) -> bool:
        return not exceeds(self.frame.time_s - self._moved_s, _SETTLING_S)

    def observe(self, view: View, time_s: float) -> None:
        figures = self.figures.update([each.body for each in view.interactions.people], time_s)
        self.frame = CameraFrame(view, time_s, figures)
        self._learn_sizes()
        self._update_coverage(view, self._dismiss_implausible())

    def _learn_sizes(self) -> None:
        if self.frame.positions:
            for figure, size in zip(self.frame.figures, self.frame.positions.sizes, strict=True):
                if math.isfinite(size):
                    figure.add_size(size)

    def _dismiss_implausible(self) -> tuple[int, ...]:
        """Takes the figures that cannot be people out of the frame, and returns their ids."""
        frame, positions = self.frame, self.frame.positions
        if positions is None or frame.pose is None or frame.faces_the_ceiling:
            return ()
        for row, figure in enumerate(frame.figures):
            if not figure.is_proven and math.isfinite(positions.adult_range_m[row]):
                origin = frame.pose.translation
                figure.add_verdict(self._plausibility.can_be_a_person(positions, row, origin))
        rows = [row for row, each in enumerate(frame.figures) if exceeds(0, each.plausible_s)]
        ids = tuple(frame.people[row].body.id for row in rows)
        if rows:
            frame.leave_out(rows)
        return ids

    def _update_coverage(self, view: View, dismissed_ids: tuple[int, ...]) -> None:
        """A fixed camera keeps the same object, so that others can cache what they derive."""
        intrinsics, pose = self.frame.intrinsics, self.frame.pose
        if intrinsics is None or pose is None:
            self.coverage = None
            return
        if not np.array_equal(intrinsics.matrix, self._matrix):
            self._matrix, self._cone, self.coverage = intrinsics.matrix, view_cone(intrinsics), None
        turns = view.interactions.quarter_turns
        if turns not in self._ignored:
            self._ignored, self.coverage = {turns: ignored_rays(view, intrinsics)}, None
        if self._pose is not None and _has_moved(self._pose, pose):
            self._moved_s, self.coverage = self.frame.time_s, None
        if self.coverage is None:
            self._pose, in_view = pose, footprint_map(self._cone, pose)
            footprint = without_ignored(in_view, intrinsics, pose, self._ignored[turns])
            self.coverage = Coverage(self.frame.camera, pose.translation, footprint)
        if self.coverage.dismissed_ids != dismissed_ids:
            self.coverage = replace(self.coverage, dismissed_ids=dismissed_ids)


def _has_moved(before: Transform, now: Transform) -> bool:
    return now is not before and (
        math.dist(before.translation, now.translation) > _MOVED_M
        or np.abs(before.rotation - now.rotation).max() > _TURNED_RAD
    )
