"""Any number of cameras in; one list of people and one stream of episodes out."""

import math

import numpy as np

from hoi_mapping.fusion import evidence, triangulation
from hoi_mapping.fusion.clocks import Clocks
from hoi_mapping.fusion.episodes import Episodes
from hoi_mapping.fusion.extrinsics_check import ExtrinsicsCheck
from hoi_mapping.fusion.identities import Identities
from hoi_mapping.fusion.observations import CameraFrame
from hoi_mapping.fusion.tracks import Track
from hoi_mapping.records import Activity, Episode, FusedPerson, People, View
from hoi_mapping.settings.fusion import FusionSettings
from hoi_perception.util.arrays import Floats
from hoi_perception.util.stamps import JUMP_S

_MAX_WAIT_S = 1 / 15


class Fusion:
    """`observe` each view, and `step` whenever `is_due`. Live, also `step` from a timer."""

    def __init__(self, settings: FusionSettings) -> None:
        self._settings = settings
        self._clocks = Clocks()
        self._identities = Identities(settings.same_scene)
        self._episodes = Episodes(settings)
        self._extrinsics_check = ExtrinsicsCheck()
        self._frames: dict[str, CameraFrame] = {}
        """The latest of each active camera."""
        self._timed_out: set[str] = set()
        self._waiting: set[str] = set()
        self._waiting_since_s = self._time_s = self._now_s = 0.0

    def observe(self, view: View, arrival_s: float | None = None) -> None:
        """Live, `arrival_s` is the receiver's clock. Without it, give views in time order."""
        stamp_s = view.interactions.time_s
        self._now_s = stamp_s if arrival_s is None else arrival_s
        tick = self._clocks.tick(view.camera, stamp_s, self._now_s)
        if tick is None:
            return
        leap_s = tick.time_s - self._time_s
        if leap_s > self._settings.camera_timeout_s or (leap_s < -JUMP_S and not tick.delayed):
            self._reset()
        elif tick.restarted:
            self._identities.forget_camera(view.camera)
        self._time_s = max(self._time_s, tick.time_s) if self._frames else tick.time_s
        self._frames[view.camera] = CameraFrame(view, tick.time_s)
        self._timed_out.discard(view.camera)
        if not self._waiting:
            self._waiting_since_s = self._time_s
        self._waiting.add(view.camera)

    @property
    def is_due(self) -> bool:
        """Every active camera has a new view, or the first of them has waited long enough."""
        return bool(self._waiting) and (
            len(self._waiting) >= len(self._frames)
            or self._time_s - self._waiting_since_s >= _MAX_WAIT_S - 1e-6
        )

    def step(self, now_s: float | None = None) -> tuple[People, tuple[Episode, ...]]:
        """The people now, and the episodes that began or ended. `now_s` is on arrival's clock."""
        self._waiting.clear()
        self._drop_timed_out_cameras(self._now_s if now_s is None else now_s)
        cameras = tuple(sorted(self._frames))
        oldest_s = self._time_s - self._settings.camera_timeout_s
        frames = [self._frames[name] for name in cameras if self._frames[name].time_s >= oldest_s]
        tracks = self._identities.update(frames, self._time_s)
        placed = [track for track in tracks if track.has_position]
        self._extrinsics_check.update(placed, self._time_s)
        points_map = triangulation.triangulate(placed, self._time_s) if placed else ()
        points_of = dict(zip(placed, points_map, strict=True))
        people = tuple(self._person(track, points_of.get(track)) for track in tracks)
        gone_s = self._time_s - self._settings.end_after_s if cameras else math.inf
        self._episodes.forget(gone_s, but=frozenset(track.id for track in tracks))
        return People(self._time_s, people, cameras), self._episodes.take_events()

    def finish(self) -> tuple[Episode, ...]:
        """End every open episode, as at the end of the input. Fusion can go on afterwards."""
        self._reset()
        self._clocks = Clocks()
        self._timed_out.clear()
        return self._episodes.take_events()

    def warnings(self) -> dict[str, str]:
        """By camera: why it gives no position, or that it timed out, moved or has a bad clock."""
        warnings = dict.fromkeys(
            sorted(self._timed_out), "timed out, and left out until it returns"
        )
        for camera, frame in self._frames.items():
            shift_s = self._clocks.shift_s(camera)
            clock = f"its stamps are {abs(shift_s):.1f} s {'behind' if shift_s > 0 else 'ahead'}"
            corrected = f"{clock}, which is corrected" if shift_s else ""
            parts = (frame.warning, self._extrinsics_check.warning(camera), corrected)
            if any(parts):
                warnings[camera] = "; ".join(filter(None, parts))
        return warnings

    def _reset(self) -> None:
        self._episodes.forget(math.inf)
        self._identities.forget_all()
        self._frames.clear()
        self._waiting.clear()

    def _drop_timed_out_cameras(self, now_s: float) -> None:
        for camera in list(self._frames):
            if self._clocks.idle_s(camera, now_s) > self._settings.camera_timeout_s:
                del self._frames[camera]
                self._timed_out.add(camera)
                self._identities.forget_camera(camera)

    def _person(self, track: Track, points_map: Floats | None) -> FusedPerson:
        position_map = sigma_m = landmarks_map = None
        if points_map is not None:
            landmarks_map, position_map = points_map[:-1], np.append(points_map[-1, :2], 0.0)
            sigma_m = math.sqrt(track.covariance[0, 0] + track.covariance[1, 1])
        observations = track.inliers
        seen = evidence.combine(observations, track.seen_s)
        self._episodes.update(track.id, track.seen_s, seen, position_map)
        activities = tuple(
            Activity(
                episode.verb,
                episode.object,
                episode.score,
                episode.start_s,
                None
                if points_map is None
                else triangulation.object_map(track, episode.verb, points_map),
            )
            for episode in self._episodes.under_way(track.id)
        )
        cameras = tuple(sorted(track.observations))
        return FusedPerson(
            id=track.id,
            cameras=cameras,
            position_map=position_map,
            position_sigma_m=sigma_m,
            landmarks_map=landmarks_map,
            posture=evidence.posture(observations, track.seen_s),
            interactions=activities,
            reported=seen.reported,
            track_ids=tuple(track.members[camera] for camera in cameras),
        )
