"""Tells people from posters: before a fixed camera, a person moves sooner or later."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import HIPS, SHOULDERS
from hoi_perception.records import Body, Frame
from hoi_perception.stages.tracking.scene import PERSON_MARGIN, Scene
from hoi_perception.stages.tracking.track import Track
from hoi_perception.util.arrays import Bools, Floats, Image

GRACE_S = 1.0
"""Someone in the first frames has had no time to move, and counts as a person this long."""
LIFE_LEVELS, NOISE_FACTOR, MIN_CELLS = 8, 7, 2
EXPOSURE_LEVELS = 4
"""Thumbnails whose median difference is larger were exposed differently, and are not compared."""
MOVED_IOU = 0.5
CLOSE_UP_PX = 320
WARN_AFTER_S = 2.5

log = logging.getLogger(__name__)


class LivenessCheck:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._occupied_s = np.full(scene.thumbnail.shape, -np.inf)
        self._has_warned = False
        self._close_ups: WeakKeyDictionary[Track, _CloseUp] = WeakKeyDictionary()

    def people(self, frame: Frame, tracks: Sequence[Track]) -> list[Body]:
        """Those that count as people. Life is shown once, so whoever then keeps still stays."""
        scene = self._scene
        if scene.is_photo_on_repeat:
            return [replace(track.body, awaits_life=False) for track in tracks]
        for track in tracks:
            if track.has_shown_life:
                self._occupied_s[scene.window(track.body.xyxy, PERSON_MARGIN)] = scene.time_s
        people = []
        for track in tracks:
            if not track.has_shown_life and self._shows_life(frame, track):
                track.show_life()
            has_grace = track.is_certain and scene.time_s - scene.started_s <= GRACE_S
            # Somebody on the floor may need help, and may never move.
            if track.has_shown_life or has_grace or _lies(track):
                people.append(track.body)
            elif scene.time_s - track.first_seen_s > WARN_AFTER_S and not self._has_warned:
                self._has_warned = True
                log.info("A detected person has never moved, and counts as a poster until they do")
        return people

    def _shows_life(self, frame: Frame, track: Track) -> bool:
        scene, xyxy = self._scene, track.body.xyxy
        if scene.is_camera_mobile:
            return True  # Such a camera cannot tell.
        has_travelled = boxes.iou(xyxy[None], track.first_xyxy[None]).item() < MOVED_IOU
        if has_travelled and scene.camera_moved_s < track.first_seen_s and track.pose is not None:
            return scene.has_changed(xyxy, scene.memory[0][1])
        if self.has_moved(xyxy, is_new=scene.time_s - track.first_seen_s <= GRACE_S):
            return True
        if not track.is_small or min(frame.size) <= CLOSE_UP_PX:
            return False
        if track not in self._close_ups:
            self._close_ups[track] = _CloseUp(frame, xyxy)
        return self._close_ups[track].shows_life(frame)

    def has_moved(self, xyxy: Floats, is_new: bool = False) -> bool:
        scene = self._scene
        # The oldest thumbnail shows slow moves. The newest serve for someone who was just revealed.
        earlier = dict([scene.memory[0], *list(scene.memory)[-2:]])
        return any(self._has_moved_since(xyxy, *since, is_new) for since in earlier.items())

    def _has_moved_since(self, xyxy: Floats, then_s: float, earlier: Image, is_new: bool) -> bool:
        scene = self._scene
        if np.mean(cv2.absdiff(scene.thumbnail, earlier) > EXPOSURE_LEVELS) > 0.5:
            return False
        changed = self._changed(xyxy, then_s, earlier)
        inside = np.count_nonzero(changed[scene.window(xyxy)])
        around = np.count_nonzero(changed[scene.window(xyxy, 2 * PERSON_MARGIN)]) - inside
        # A shadow or a passer-by comes from outside the box. So does a newcomer.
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


class _CloseUp:
    """The surroundings of someone who covers only a few pixels of the scene's thumbnail."""

    def __init__(self, frame: Frame, xyxy: Floats) -> None:
        corner = np.clip(
            boxes.centres(xyxy) - CLOSE_UP_PX / 2, 0, np.subtract(frame.size, CLOSE_UP_PX)
        )
        x, y = corner.astype(int).tolist()
        self._window = np.s_[y : y + CLOSE_UP_PX, x : x + CLOSE_UP_PX]
        self._xyxy = xyxy - np.array([x, y, x, y])
        self._scene = Scene(replace(frame, image=frame.image[self._window]))
        self._check = LivenessCheck(self._scene)

    def shows_life(self, frame: Frame) -> bool:
        self._scene.update(replace(frame, image=frame.image[self._window]), self._xyxy[None])
        return self._check.has_moved(self._xyxy)


def _lies(track: Track) -> bool:
    body = track.body
    width, height = boxes.sizes(body.xyxy)
    if track.pose is None:
        return bool(width > 1.5 * height)
    across, down = np.abs(body.landmarks_px[SHOULDERS] - body.landmarks_px[HIPS]).mean(axis=0)
    # With the feet towards the camera, only the torso's depth tells.
    _, down_m, deep_m = np.abs(body.landmarks_hips_m[SHOULDERS].mean(axis=0))
    return bool((width > height and across > down) or deep_m > 1.5 * down_m)
