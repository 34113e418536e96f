"""Which sightings are the same person, judged by where the placed cameras put their hips."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hoi_mapping.fusion.gaussians import Estimates, separation
from hoi_mapping.fusion.observations import Shot, Sighting
from hoi_mapping.fusion.tracks import Track
from hoi_perception.util.arrays import Floats

# Squared Mahalanobis distances. The gap between them keeps a match from flickering.
_SAME = 11.0
_APART = 20.0
_BETTER = 4.0
_UNSEEN_M2 = 1e4
_PATIENCE_S = 0.3
"""How long the evidence must say so before a person is split in two or two are made one."""


@dataclass(frozen=True, slots=True)
class _Camera:
    shot: Shot
    hips: Estimates
    owners: list[int]
    """For each person in the shot, the index of their track, or -1."""


class Matcher:
    def __init__(self) -> None:
        self._doubts: dict[Hashable, float] = {}
        self._earlier_doubts: dict[Hashable, float] = {}

    def match(self, tracks: list[Track], shots: Sequence[Shot], time_s: float) -> None:
        """Give every placed sighting a track, adding tracks as needed, and move the tracks."""
        self._earlier_doubts, self._doubts = self._doubts, {}
        cameras = list(_placed_cameras(tracks, shots, time_s))
        if not cameras:
            return
        totals = Estimates.unknown(len(tracks) + sum(len(camera.owners) for camera in cameras))
        for camera in cameras:
            rows = [row for row, owner in enumerate(camera.owners) if owner >= 0]
            totals.add_at([camera.owners[row] for row in rows], camera.hips[rows])
        if len(cameras) > 1:
            self._drop_strays(tracks, cameras, totals, time_s)
        for camera in cameras:
            _seat_newcomers(tracks, camera, totals, time_s)
        self._merge_doubles(tracks, totals, time_s)
        for track, point, covariance in zip(tracks, *totals[: len(tracks)].solved(), strict=True):
            if track.is_placed:
                track.move(point, covariance, max(s.shot.time_s for s in track.sightings.values()))

    def _has_lasted(self, doubt: Hashable, time_s: float) -> bool:
        self._doubts[doubt] = self._earlier_doubts.get(doubt, time_s)
        return time_s - self._doubts[doubt] >= _PATIENCE_S

    def _drop_strays(
        self, tracks: list[Track], cameras: list[_Camera], totals: Estimates, time_s: float
    ) -> None:
        """Leave out each track's worst view if the others contradict it, and in time unlink it."""
        worst: dict[int, tuple[float, _Camera, int]] = {}
        for camera in cameras:
            points, covariances = camera.hips.solved()
            for row, blame in _contradicted(camera, totals[: len(tracks)]):
                owner = camera.owners[row]
                if tracks[owner].hips_map is not None:  # Of two views, the one that left.
                    own = points[row], covariances[row]
                    blame += float(separation(own, tracks[owner].predicted(time_s)))
                if owner not in worst or blame > worst[owner][0]:
                    worst[owner] = blame, camera, row
        for owner, (_, camera, row) in worst.items():
            totals.add_at(owner, Estimates.unknown() - camera.hips[row])
            tracks[owner].stray = tracks[owner].sightings[camera.shot.camera]
            # By that camera's time, so that a stalled one's last view never becomes a person.
            if self._has_lasted((tracks[owner], camera.shot.camera), camera.shot.time_s):
                del tracks[owner].members[camera.shot.camera]
                del tracks[owner].sightings[camera.shot.camera]
                camera.owners[row] = -1

    def _merge_doubles(self, tracks: list[Track], totals: Estimates, time_s: float) -> None:
        """Join tracks that stay in one spot and that no camera sees as two people."""
        placed = [index for index, track in enumerate(tracks) if track.is_placed]
        if len(placed) < 2:
            return
        points, covariances = totals[placed].solved()
        # No pair can be nearer in Mahalanobis terms than this cheap bound says.
        reach_m2 = np.trace(covariances, axis1=1, axis2=2)
        near = ((points[:, None] - points) ** 2).sum(-1) < _SAME * (reach_m2[:, None] + reach_m2)
        left, right = np.nonzero(np.triu(near, 1))
        gaps = separation((points[left], covariances[left]), (points[right], covariances[right]))
        merged: set[int] = set()
        for pair in np.argsort(gaps)[: np.count_nonzero(gaps < _SAME)]:
            older, newer = placed[left[pair]], placed[right[pair]]
            if (
                merged.isdisjoint((older, newer))
                and tracks[older].sightings.keys().isdisjoint(tracks[newer].sightings)
                and self._has_lasted((tracks[older], tracks[newer]), time_s)
            ):
                tracks[older].absorb(tracks[newer])
                totals.add_at(older, totals[newer])
                merged.update((older, newer))


def _placed_cameras(tracks: list[Track], shots: Sequence[Shot], time_s: float) -> Iterator[_Camera]:
    cameras = {
        shot.camera: _Camera(
            shot, shot.placement.hips(time_s - shot.time_s), [-1] * len(shot.people)
        )
        for shot in shots
        if shot.placement
    }
    for index, track in enumerate(tracks):
        for name, sighting in track.sightings.items():
            if name in cameras:
                cameras[name].owners[sighting.row] = index
    yield from cameras.values()


def _contradicted(camera: _Camera, totals: Estimates) -> Iterator[tuple[int, float]]:
    """The rows that are far from their track, or that another fits far better, and their gaps."""
    rows = [row for row, owner in enumerate(camera.owners) if owner >= 0]
    owners = [camera.owners[row] for row in rows]
    own_share = Estimates.unknown(len(totals.pull))
    own_share.add_at(owners, camera.hips[rows])
    others = (totals - own_share).solved()
    points, covariances = camera.hips[rows].solved()
    gaps = separation((points, covariances), (others[0][owners], others[1][owners]))
    is_seen = others[1][:, 0, 0] < _UNSEEN_M2
    for index in np.flatnonzero(gaps > _BETTER).tolist():
        best = separation((points[index], covariances[index]), others)[is_seen].min()
        if gaps[index] > min(_APART, best + _BETTER):
            yield rows[index], float(gaps[index])


def _seat_newcomers(tracks: list[Track], camera: _Camera, totals: Estimates, time_s: float) -> None:
    """Give each unowned sighting to the likeliest track that this camera lacks, or a new one."""
    rows = [row for row, owner in enumerate(camera.owners) if owner < 0]
    if not rows:
        return
    shot = camera.shot
    vacant = [
        index
        for index, track in enumerate(tracks)
        if shot.camera not in track.sightings and (track.is_placed or track.hips_map is not None)
    ]
    points, covariances = totals[vacant].solved()
    for column, index in enumerate(vacant):
        if not tracks[index].is_placed:
            points[column], covariances[column] = tracks[index].predicted(time_s)
    own_points, own_covariances = camera.hips[rows, None].solved()
    gaps = separation((own_points, own_covariances), (points, covariances))
    # The determinant keeps a vague track from claiming what a sharp one explains.
    costs = gaps + np.linalg.slogdet(own_covariances + covariances)[1]
    seats = dict(_cheapest_pairs(np.where(gaps < _SAME, costs, np.inf)))
    for newcomer, row in enumerate(rows):
        if newcomer not in seats:
            tracks.append(Track(time_s))
        owner = vacant[seats[newcomer]] if newcomer in seats else len(tracks) - 1
        tracks[owner].join(Sighting(shot, row, shot.people[row]))
        totals.add_at(owner, camera.hips[row])


def _cheapest_pairs(costs: Floats) -> Iterator[tuple[int, int]]:
    while np.isfinite(costs).any():
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        costs[row, :] = costs[:, column] = np.inf
        yield int(row), int(column)
