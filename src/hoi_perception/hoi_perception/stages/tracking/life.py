"""Tells people from posters: before a fixed camera, a person moves sooner or later."""

import logging
from collections.abc import Sequence

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import HIPS, SHOULDERS
from hoi_perception.records import Body
from hoi_perception.stages.tracking.scene import PERSON_MARGIN, Scene
from hoi_perception.stages.tracking.track import Track
from hoi_perception.util.arrays import Bools, Floats, Image

GRACE_S = 1.0
"""A figure in the first frames has had no time to move, and counts as a person this long."""
LIFE_LEVELS, NOISE_FACTOR, MIN_CELLS = 8, 7, 2
MOVED_IOU = 0.5
WARN_AFTER_S = 2.5

log = logging.getLogger(__name__)


class LifeCheck:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._occupied_s = np.full(scene.thumbnail.shape, -np.inf)
        self._has_warned = False

    def people(self, tracks: Sequence[Track]) -> list[Track]:
        """Those that count as people. Life is shown once, so whoever then keeps still stays."""
        scene = self._scene
        for track in tracks:
            if track.has_shown_life:
                self._occupied_s[scene.window(track.body.xyxy, PERSON_MARGIN)] = scene.time_s
        people = []
        for track in tracks:
            if not track.has_shown_life and self._shows_life(track):
                track.show_life()
            # Somebody on the floor may need help, and may never move.
            is_excused = scene.time_s - scene.started_s <= GRACE_S or _lies(track.body)
            if track.has_shown_life or is_excused:
                people.append(track)
            elif scene.time_s - track.first_seen_s > WARN_AFTER_S and not self._has_warned:
                self._has_warned = True
                log.info("A figure has never moved, so it is taken for a picture until it does")
        return people

    def _shows_life(self, track: Track) -> bool:
        scene, xyxy = self._scene, track.body.xyxy
        is_new = scene.time_s - track.first_seen_s <= GRACE_S
        if scene.time_s - scene.camera_moved_s <= GRACE_S:
            return is_new  # A moving camera cannot tell, and must not overturn an earlier verdict.
        if scene.is_photo_on_repeat:
            return True
        has_travelled = boxes.iou(xyxy[None], track.first_xyxy[None]).item() < MOVED_IOU
        if has_travelled and scene.camera_moved_s < track.first_seen_s and track.pose is not None:
            return scene.has_changed(xyxy, scene.memory[0][1])
        # The older thumbnail shows slow moves. The newer serves for someone who was just revealed.
        older, newer = scene.memory[0], scene.memory[max(len(scene.memory) - 2, 0)]
        return any(self._has_stirred(xyxy, *since, is_new) for since in (older, newer))

    def _has_stirred(self, xyxy: Floats, then_s: float, earlier: Image, is_new: bool) -> bool:
        scene, changed = self._scene, self._changed(xyxy, then_s, earlier)
        inside = np.count_nonzero(changed[scene.window(xyxy)])
        around = np.count_nonzero(changed[scene.window(xyxy, 2 * PERSON_MARGIN)]) - inside
        # A shadow or a passer-by comes from outside the figure. So does a newcomer.
        return bool(inside >= MIN_CELLS and (is_new or around <= inside / 10))

    def _changed(self, xyxy: Floats, then_s: float, earlier: Image) -> Bools:
        """What has changed about the box, other than by light, noise or a known person."""
        scene = self._scene
        window = scene.window(xyxy, 2 * PERSON_MARGIN)
        is_clear = self._occupied_s[window] < then_s
        changed = np.zeros(earlier.shape, dtype=bool)
        now, then = (each[window][is_clear].astype(float) for each in (scene.thumbnail, earlier))
        if len(now) > MIN_CELLS:
            now, then = now - np.median(now), then - np.median(then)
            gain = np.clip((now @ then + 1) / (then @ then + 1), 0.3, 3)
            residual = np.abs(now - gain * then)
            noise = NOISE_FACTOR * float(np.quantile(residual, 0.3))
            changed[window][is_clear] = residual > max(LIFE_LEVELS, noise)
        return changed


def _lies(body: Body) -> bool:
    width, height = boxes.sizes(body.xyxy)
    across, down = np.abs(body.landmarks_px[SHOULDERS] - body.landmarks_px[HIPS]).mean(axis=0)
    return bool(width > height and across > down)
