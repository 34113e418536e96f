"""Data association: which observations are the same person, by the 3D position of their hips."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hoi_mapping.fusion.durations import reaches
from hoi_mapping.fusion.gaussians import Gaussians, mahalanobis_squared
from hoi_mapping.fusion.observations import CameraFrame, Observation
from hoi_mapping.fusion.tracks import Track
from hoi_perception.util.arrays import Floats

# Squared Mahalanobis distances. The gap between them keeps a match from flickering.
_SAME = 11.0
_APART = 20.0
_BETTER = 4.0
_UNSEEN_M2 = 1e4
_CONFIRM_S = 0.3
"""How long the evidence must say so before a person is split in two or two are made one."""


@dataclass(frozen=True, slots=True)
class _Camera:
    frame: CameraFrame
    hips: Gaussians
    owners: list[int]
    """For each person in the frame, the index of their track, or -1."""


class Matcher:
    def __init__(self) -> None:
        self._pending_since: dict[Hashable, float] = {}
        self._earlier_pending: dict[Hashable, float] = {}

    def match(self, tracks: list[Track], frames: Sequence[CameraFrame], time_s: float) -> None:
        """Assigns each positioned observation to a track, new if needed, and updates tracks."""
        self._earlier_pending, self._pending_since = self._pending_since, {}
        cameras = list(_placed_cameras(tracks, frames, time_s))
        if not cameras:
            return
        totals = Gaussians.unknown(len(tracks) + sum(len(camera.owners) for camera in cameras))
        for camera in cameras:
            rows = [row for row, owner in enumerate(camera.owners) if owner >= 0]
            totals.add_at([camera.owners[row] for row in rows], camera.hips[rows])
        if len(cameras) > 1:
            self._drop_outliers(tracks, cameras, totals, time_s)
        for camera in cameras:
            _assign_unmatched(tracks, camera, totals, time_s)
        self._merge_duplicates(tracks, totals, time_s)
        for track, point, covariance in zip(tracks, *totals[: len(tracks)].solved(), strict=True):
            if track.has_position:
                track.move(
                    point, covariance, max(s.frame.time_s for s in track.observations.values())
                )

    def _has_lasted(self, change: Hashable, time_s: float) -> bool:
        self._pending_since[change] = self._earlier_pending.get(change, time_s)
        return reaches(time_s - self._pending_since[change], _CONFIRM_S)

    def _drop_outliers(
        self, tracks: list[Track], cameras: list[_Camera], totals: Gaussians, time_s: float
    ) -> None:
        """Leave out each track's worst view if the others contradict it, and in time unlink it."""
        worst: dict[int, tuple[float, _Camera, int]] = {}
        for camera in cameras:
            points, covariances = camera.hips.solved()
            for row, residual in _contradicted(camera, totals[: len(tracks)]):
                owner = camera.owners[row]
                if tracks[owner].hips_map is not None:  # Of two views, blame the one that moved.
                    own = points[row], covariances[row]
                    residual += float(mahalanobis_squared(own, tracks[owner].predicted(time_s)))
                if owner not in worst or residual > worst[owner][0]:
                    worst[owner] = residual, camera, row
        for owner, (_, camera, row) in worst.items():
            totals.add_at(owner, Gaussians.unknown() - camera.hips[row])
            tracks[owner].outlier = tracks[owner].observations[camera.frame.camera]
            # By that camera's time, so that a stalled one's last view never becomes a person.
            if self._has_lasted((tracks[owner], camera.frame.camera), camera.frame.time_s):
                del tracks[owner].members[camera.frame.camera]
                del tracks[owner].observations[camera.frame.camera]
                camera.owners[row] = -1

    def _merge_duplicates(self, tracks: list[Track], totals: Gaussians, time_s: float) -> None:
        """Merges tracks that stay in the same spot and that no camera sees as two people."""
        placed = [index for index, track in enumerate(tracks) if track.has_position]
        if len(placed) < 2:
            return
        points, covariances = totals[placed].solved()
        # No pair can be nearer in Mahalanobis terms than this cheap bound says.
        reach_m2 = np.trace(covariances, axis1=1, axis2=2)
        near = ((points[:, None] - points) ** 2).sum(-1) < _SAME * (reach_m2[:, None] + reach_m2)
        left, right = np.nonzero(np.triu(near, 1))
        gaps = mahalanobis_squared(
            (points[left], covariances[left]), (points[right], covariances[right])
        )
        merged: set[int] = set()
        for pair in np.argsort(gaps)[: np.count_nonzero(gaps < _SAME)]:
            older, newer = placed[left[pair]], placed[right[pair]]
            if (
                merged.isdisjoint((older, newer))
                and tracks[older].observations.keys().isdisjoint(tracks[newer].observations)
                and self._has_lasted((tracks[older], tracks[newer]), time_s)
            ):
                tracks[older].merge(tracks[newer])
                totals.add_at(older, totals[newer])
                merged.update((older, newer))


def _placed_cameras(
    tracks: list[Track], frames: Sequence[CameraFrame], time_s: float
) -> Iterator[_Camera]:
    cameras = {
        frame.camera: _Camera(
            frame, frame.positions.hips(time_s - frame.time_s), [-1] * len(frame.people)
        )
        for frame in frames
        if frame.positions
    }
    for index, track in enumerate(tracks):
        for name, observation in track.observations.items():
            if name in cameras:
                cameras[name].owners[observation.row] = index
    yield from cameras.values()


def _contradicted(camera: _Camera, totals: Gaussians) -> Iterator[tuple[int, float]]:
    """The rows that are far from their track or fit another much better, and their distances."""
    rows = [row for row, owner in enumerate(camera.owners) if owner >= 0]
    owners = [camera.owners[row] for row in rows]
    own_share = Gaussians.unknown(len(totals.information_vector))
    own_share.add_at(owners, camera.hips[rows])
    others = (totals - own_share).solved()
    points, covariances = camera.hips[rows].solved()
    gaps = mahalanobis_squared((points, covariances), (others[0][owners], others[1][owners]))
    is_seen = others[1][:, 0, 0] < _UNSEEN_M2
    for index in np.flatnonzero(gaps > _BETTER).tolist():
        best = mahalanobis_squared((points[index], covariances[index]), others)[is_seen].min()
        if gaps[index] > min(_APART, best + _BETTER):
            yield rows[index], float(gaps[index])


def _assign_unmatched(
    tracks: list[Track], camera: _Camera, totals: Gaussians, time_s: float
) -> None:
    """Assigns each one to the likeliest track that this camera does not see, or to a new one."""
    rows = [row for row, owner in enumerate(camera.owners) if owner < 0]
    if not rows:
        return
    frame = camera.frame
    vacant = [
        index
        for index, track in enumerate(tracks)
        if frame.camera not in track.observations
        and (track.has_position or track.hips_map is not None)
    ]
    points, covariances = totals[vacant].solved()
    for column, index in enumerate(vacant):
        if not tracks[index].has_position:
            points[column], covariances[column] = tracks[index].predicted(time_s)
    own_points, own_covariances = camera.hips[rows, None].solved()
    gaps = mahalanobis_squared((own_points, own_covariances), (points, covariances))
    # The log determinant stops an uncertain track from winning over a precise one.
    costs = gaps + np.linalg.slogdet(own_covariances + covariances)[1]
    assigned = dict(_cheapest_pairs(np.where(gaps < _SAME, costs, np.inf)))
    for unmatched, row in enumerate(rows):
        if unmatched not in assigned:
            tracks.append(Track(time_s))
        owner = vacant[assigned[unmatched]] if unmatched in assigned else len(tracks) - 1
        tracks[owner].join(Observation(frame, row, frame.people[row]))
        totals.add_at(owner, camera.hips[row])


def _cheapest_pairs(costs: Floats) -> Iterator[tuple[int, int]]:
    while np.isfinite(costs).any():
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        costs[row, :] = costs[:, column] = np.inf
        yield int(row), int(column)
