"""Any number of cameras in; one list of people and one stream of episodes out."""

import itertools
import math
import secrets
from dataclasses import replace

import numpy as np

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.zones import Zones
from hoi_mapping.fusion import evidence, triangulation
from hoi_mapping.fusion.cameras import Camera
from hoi_mapping.fusion.clocks import Clocks, Tick, Timeline
from hoi_mapping.fusion.durations import exceeds, reaches
from hoi_mapping.fusion.episodes import Episodes
from hoi_mapping.fusion.extrinsics_check import ExtrinsicsCheck
from hoi_mapping.fusion.identities import Identities
from hoi_mapping.fusion.plausibility import Plausibility
from hoi_mapping.fusion.stays import Stays
from hoi_mapping.fusion.tracks import Track
from hoi_mapping.records import Episode, FusedPerson, People, Transition, View
from hoi_mapping.settings.fusion import FusionSettings
from hoi_perception.util.arrays import Floats
from hoi_perception.util.stamps import JUMP_S

_MAX_WAIT_S = 1 / 15
_DISMISSED = (
    "left out a figure that cannot stand on the floor where it seems to be, as on a screen;"
    " if that is a person, check the camera's pose"
)


class Fusion:
    """`observe` each view, and `step` whenever `is_due`. Live, also `step` from a timer.

    Events' ids begin with `session`, which is random by default. People's ids follow `last_id`.
    """

    def __init__(
        self,
        settings: FusionSettings,
        zones: Zones | None = None,
        floor: Raster | None = None,
        session: str | None = None,
        last_id: int = 0,
    ) -> None:
        self._settings = settings
        self._session = session or secrets.token_hex(6)
        event_ids = (f"{self._session}-{number}" for number in itertools.count(1))
        self._clocks, self._timeline = Clocks(), Timeline()
        self._plausibility = Plausibility(floor)
        self._identities = Identities(settings.same_scene, last_id)
        self._episodes = Episodes(settings, zones or {}, self._timeline, event_ids)
        self._stays = Stays(zones or {}, self._timeline, event_ids)
        self._extrinsics_check = ExtrinsicsCheck()
        self._cameras: dict[str, Camera] = {}
        """The live ones."""
        self._timed_out: set[str] = set()
        self._waiting: set[str] = set()
        self._waiting_since_s = self._now_s = 0.0

    @property
    def last_id(self) -> int:
        """The highest that a person has been given."""
        return self._identities.last_id

    def use_floor(self, floor: Raster) -> None:
        self._plausibility.use_floor(floor)

    def observe(
        self, view: View, arrival_s: float | None = None, steady_s: float | None = None
    ) -> None:
        """Live, `arrival_s` is the receiver's clock. Without it, give views in time order.

        With `steady_s`, from a clock that never steps, episodes go on when the others step.
        """
        stamp_s = view.interactions.time_s
        arrival_s = stamp_s if arrival_s is None else arrival_s
        before_s, self._now_s = self._now_s, arrival_s if steady_s is None else steady_s
        tick = self._clocks.tick(view.camera, stamp_s, arrival_s, self._now_s)
        if tick is None:
            return
        time_s = self._advance(tick, None if steady_s is None else steady_s - before_s)
        if tick.stepped and view.camera in self._cameras:
            if steady_s is None:
                self._forget_camera(view.camera)
            else:
                self._cameras[view.camera].figures.clock_stepped()
        if view.camera not in self._cameras:
            self._cameras[view.camera] = Camera(self._plausibility)
        self._cameras[view.camera].observe(view, time_s)
        self._timed_out.discard(view.camera)
        if not self._waiting:
            self._waiting_since_s = self._timeline.time_s
        self._waiting.add(view.camera)

    @property
    def is_due(self) -> bool:
        """Every active camera has a new view, or the first of them has waited long enough."""
        return bool(self._waiting) and (
            len(self._waiting) >= len(self._cameras)
            or reaches(self._timeline.time_s - self._waiting_since_s, _MAX_WAIT_S)
        )

    def step(self, now_s: float | None = None) -> tuple[People, tuple[Episode, ...]]:
        """The people now, and the episodes that began or ended.

        `now_s` is on the steady clock if `observe` is given one, and otherwise on arrival's.
        """
        self._waiting.clear()
        self._drop_timed_out_cameras(self._now_s if now_s is None else now_s)
        time_s = self._timeline.time_s
        cameras = {
            name: camera
            for name, camera in sorted(self._cameras.items())
            if not exceeds(time_s - camera.frame.time_s, self._settings.camera_timeout_s)
        }
        tracks = self._identities.update([each.frame for each in cameras.values()], time_s)
        placed = [track for track in tracks if track.has_position]
        self._extrinsics_check.update(placed, time_s)
        points_map = triangulation.triangulate(placed, time_s) if placed else ()
        points_of = dict(zip(placed, points_map, strict=True))
        people = People(
            time_s=time_s + self._timeline.offset_s,
            people=tuple(self._person(track, points_of.get(track)) for track in tracks),
            cameras=tuple(cameras),
            coverage=tuple(each.coverage for each in cameras.values() if each.coverage),
            session=self._session,
            steady_s=time_s,
        )
        gone_s = time_s - self._settings.end_after_s if cameras else math.inf
        self._episodes.forget(gone_s, but=frozenset(track.id for track in tracks))
        self._stays.keep_only(self._identities.remembered_ids)
        return people, self._episodes.take_events()

    def take_transitions(self) -> tuple[Transition, ...]:
        """The zone entries and exits, and the changes of posture, since the last call."""
        return self._stays.take_transitions()

    def events_if_stopped(self) -> list[Episode | Transition]:
        """The ends and exits that `finish` would announce now."""
        return [*self._episodes.ends_if_stopped(), *self._stays.exits_if_stopped()]

    def finish(self) -> tuple[Episode, ...]:
        """End every open episode. Fusion can then take an unrelated input, with ids from 1."""
        self._reset()
        self._clocks, self._identities = Clocks(), Identities(self._settings.same_scene)
        self._timed_out.clear()
        return self._episodes.take_events()

    def warnings(self) -> dict[str, str]:
        """By camera: why it gives no position, or that it timed out, moved or has a bad clock."""
        warnings = dict.fromkeys(
            sorted(self._timed_out), "timed out, and left out until it returns"
        )
        for name, camera in self._cameras.items():
            shift_s = self._clocks.shift_s(name)
            clock = f"its stamps are {abs(shift_s):.1f} s {'behind' if shift_s > 0 else 'ahead'}"
            parts = (
                camera.frame.warning,
                self._extrinsics_check.warning(name),
                f"{clock}, which is corrected" if shift_s else "",
                _DISMISSED if camera.coverage and camera.coverage.dismissed_ids else "",
            )
            if any(parts):
                warnings[name] = "; ".join(filter(None, parts))
        return warnings

    def _advance(self, tick: Tick, elapsed_s: float | None) -> float:
        """The tick's time on the timeline. `elapsed_s` is the real time since the last tick."""
        timeline, timeout_s = self._timeline, self._settings.camera_timeout_s
        leap_s = tick.time_s - timeline.offset_s - timeline.time_s
        is_step = tick.stepped and elapsed_s is not None and abs(leap_s - elapsed_s) > JUMP_S
        if is_step and self._cameras:
            timeline.offset_s += leap_s - (elapsed_s or 0)
        elif exceeds(leap_s, timeout_s) or (exceeds(-leap_s, JUMP_S) and not tick.delayed):
            self._reset()
        if not self._cameras and leap_s < 0:
            timeline.offset_s += leap_s
        time_s = tick.time_s - timeline.offset_s
        timeline.time_s = max(timeline.time_s, time_s)
        return time_s

    def _reset(self) -> None:
        self._episodes.forget(math.inf)
        self._stays.keep_only(frozenset())
        self._identities.forget_all()
        self._cameras.clear()
        self._waiting.clear()

    def _forget_camera(self, name: str) -> None:
        del self._cameras[name]
        self._identities.forget_camera(name)

    def _drop_timed_out_cameras(self, now_s: float) -> None:
        for name in list(self._cameras):
            if exceeds(self._clocks.idle_s(name, now_s), self._settings.camera_timeout_s):
                self._forget_camera(name)
                self._timed_out.add(name)

    def _person(self, track: Track, points_map: Floats | None) -> FusedPerson:
        observations, cameras = track.inliers, tuple(sorted(track.observations))
        posture = evidence.posture(observations, track.seen_s)
        position_map = sigma_m = landmarks_map = heading_rad = None
        if points_map is not None:
            landmarks_map, position_map = points_map[:-1], np.append(points_map[-1, :2], 0.0)
            sigma_m = math.sqrt(track.covariance[0, 0] + track.covariance[1, 1])
            heading_rad = track.motion.turn(landmarks_map, track.seen_s)
            is_upright = posture in ("standing", "walking")
            if is_upright and any(self._cameras[name].is_moving for name in cameras):
                posture = "walking" if track.motion.is_walking else "standing"
        seen = evidence.combine(observations, track.seen_s)
        self._episodes.update(track.id, track.seen_s, seen, position_map)
        activities = self._episodes.under_way(track.id)
        if points_map is not None:
            activities = [
                replace(each, object_position_map=triangulation.object_map(track, each, points_map))
                for each in activities
            ]
        zones, held = self._stays.update(track.id, track.seen_s, position_map, posture, cameras)
        return FusedPerson(
            id=track.id,
            cameras=cameras,
            position_map=position_map,
            position_sigma_m=sigma_m,
            landmarks_map=landmarks_map,
            posture=posture,
            interactions=tuple(activities),
            reported=seen.reported,
            track_ids=tuple(track.observations[name].person.body.id for name in cameras),
            velocity_map=None if points_map is None else track.motion.velocity_m_s,
            heading_rad=heading_rad,
            zones=zones,
            held_posture=held,
        )
