"""Puts a camera in the frame of others that saw the same walker at the same time."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from hoi_bringup.calibration.from_people.footage import SAMPLE_S, Sample
from hoi_bringup.calibration.from_people.lines import walls_yaw_rad
from hoi_bringup.calibration.tying import FloorMove, fit_move
from hoi_mapping.fusion.single_view import place
from hoi_perception.geometry import landmarks as parts
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats, Ints

_JOINTS = np.array(
    [parts.EARS, parts.SHOULDERS, parts.ELBOWS, parts.WRISTS, parts.HIPS, parts.KNEES, parts.ANKLES]
).ravel()
_SAME_INSTANT_S = 0.6 * SAMPLE_S
_LEAST_PAIRS = 8
_LEAST_PATH_M = 0.5
"""Any two people who stand still look like one."""
_TRIED_TRACK_PAIRS = 8
_SAME_PERSON_M = 0.7
_ACROSS_SIGMA_M, _ALONG_SIGMA_M = 0.03, 1.0
"""A range from one image errs alike in every frame, so it decides only what rays leave open."""
_MAX_GAP_M = 0.08
"""The median distance by which the two cameras' rays to a joint may miss each other."""
_MAX_APART_M = 0.4
_SCALE_SIGMA = 0.05
_MAX_PAIRS = 200
_SAME_WALLS_RAD = 0.2


@dataclass(frozen=True, slots=True)
class Observations:
    """One placed camera's samples, as parallel arrays."""

    times_s: Floats
    tracks: list[int]
    joints_map: Floats
    """(samples, joints, 3); NaN where hidden."""
    hips_map: Floats
    camera_map: Floats
    walls_yaw_rad: float | None

    @classmethod
    def of(
        cls, samples: Sequence[Sample], segments_px: Floats, intrinsics: Intrinsics, pose: Transform
    ) -> "Observations":
        bodies = [sample.body for sample in samples]
        positions = place(bodies, np.ones(len(bodies)), intrinsics, pose)
        points = np.where(np.isfinite(positions.across_m2)[..., None], positions.points_map, np.nan)
        times_s, tracks = np.array([each.time_s for each in samples]), [b.id for b in bodies]
        walls_rad = walls_yaw_rad(segments_px, intrinsics, pose)
        return cls(times_s, tracks, points[:, _JOINTS], points[:, -1], pose.translation, walls_rad)


@dataclass(frozen=True, slots=True)
class Join:
    move: FloorMove
    shared_s: float
    gap_m: float
    """The median distance by which the two cameras' rays to a joint miss each other."""

    @property
    def quality(self) -> float:
        return self.shared_s / self.gap_m


def join(ours: Observations, theirs: Observations, may_scale: bool) -> Join | None:
    """What takes our frame to theirs; None if the cameras saw no walker in common."""
    pairs = np.argwhere(np.abs(ours.times_s[:, None] - theirs.times_s) < _SAME_INSTANT_S)
    track_pairs = [(ours.tracks[our], theirs.tracks[their]) for our, their in pairs]
    joins = []
    for tracks, count in Counter(track_pairs).most_common(_TRIED_TRACK_PAIRS):
        own = pairs[[each == tracks for each in track_pairs]]
        path_m = np.linalg.norm(np.ptp(theirs.hips_map[own[:, 1], :2], axis=0))
        if count < _LEAST_PAIRS or path_m < _LEAST_PATH_M:
            continue
        start = fit_move(*_seen_by_both(ours, theirs, own), may_scale=False)
        move = _refine(ours, theirs, own, start, may_scale)
        # Others whom both saw, also standing, make the turn more exact.
        apart_m = np.linalg.norm(
            move.apply(ours.hips_map[pairs[:, 0]]) - theirs.hips_map[pairs[:, 1]], axis=1
        )
        shared = pairs[apart_m < _SAME_PERSON_M]
        if np.median(apart_m[[each == tracks for each in track_pairs]]) < _MAX_APART_M:
            move = _refine(ours, theirs, shared, move, may_scale)
            gap_m = _gap_m(ours, theirs, own, move)
            if (yaw_rad := _yaw_by_the_walls(ours, theirs, move.yaw_rad)) is not None:
                square = _refine(
                    ours, theirs, shared, replace(move, yaw_rad=yaw_rad), may_scale, False
                )
                fits = _gap_m(ours, theirs, own, square) < max(1.25 * gap_m, _ACROSS_SIGMA_M)
                move = square if fits else move
            # All rays meet if both cameras are in one spot, which can draw a fit there.
            first_m, last_m = (
                math.dist(each.apply(ours.camera_map), theirs.camera_map) for each in (start, move)
            )
            if last_m > first_m / 2 - _MAX_APART_M:
                joins.append(Join(move, len(shared) * SAMPLE_S, gap_m))
    joins = [each for each in joins if each.gap_m < _MAX_GAP_M]
    return max(joins, key=lambda each: each.quality, default=None)


def _yaw_by_the_walls(ours: Observations, theirs: Observations, near_rad: float) -> float | None:
    """Two views of one room's walls give the turn more exactly than a short walk does."""
    if ours.walls_yaw_rad is None or theirs.walls_yaw_rad is None:
        return None
    miss_rad = math.remainder(theirs.walls_yaw_rad - ours.walls_yaw_rad - near_rad, math.pi / 2)
    return near_rad + miss_rad if abs(miss_rad) < _SAME_WALLS_RAD else None


def _gap_m(ours: Observations, theirs: Observations, pairs: Ints, move: FloorMove) -> float:
    return float(np.median(np.abs(_misses_m(ours, theirs, pairs, move)[0])))


def _seen_by_both(ours: Observations, theirs: Observations, pairs: Ints) -> tuple[Floats, Floats]:
    our_points, their_points = ours.joints_map[pairs[:, 0]], theirs.joints_map[pairs[:, 1]]
    is_seen = np.isfinite(our_points + their_points).all(axis=-1)
    return our_points[is_seen], their_points[is_seen]


def _misses_m(
    ours: Observations, theirs: Observations, pairs: Ints, move: FloorMove
) -> tuple[Floats, Floats]:
    """For each joint, the gap between the two rays, and the offset between the two estimates."""
    our_points, their_points = _seen_by_both(ours, theirs, pairs)
    our_points, our_camera = move.apply(our_points), move.apply(ours.camera_map)
    normals = np.cross(our_points - our_camera, their_points - theirs.camera_map)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return normals @ (our_camera - theirs.camera_map), our_points - their_points


def _refine(
    ours: Observations,
    theirs: Observations,
    pairs: Ints,
    start: FloorMove,
    may_scale: bool,
    may_turn: bool = True,
) -> FloorMove:
    pairs = pairs[:: len(pairs) // _MAX_PAIRS + 1]

    def moved(x: Floats) -> FloorMove:
        return FloorMove(
            x[0] if may_turn else start.yaw_rad, x[1:3], float(np.exp(x[3])) if may_scale else 1.0
        )

    def residuals(x: Floats) -> Floats:
        gaps_m, offsets_m = _misses_m(ours, theirs, pairs, moved(x))
        return np.concatenate(
            [gaps_m / _ACROSS_SIGMA_M, offsets_m.ravel() / _ALONG_SIGMA_M, x[3:] / _SCALE_SIGMA]
        )

    first = [start.yaw_rad, *start.shift_m, np.log(start.scale)]
    return moved(least_squares(residuals, first, loss="cauchy").x)
