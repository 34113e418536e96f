"""Asks for the detector only when it can tell the tracker something new."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.records import WHOLE, DetectionRequest
from hoi_perception.stages.budget import Budget
from hoi_perception.stages.tracking.scene import Scene
from hoi_perception.stages.tracking.track import Track
from hoi_perception.util.arrays import Floats

CHECK_INTERVAL_S = 2.0
"""While anything moves, the whole image is searched this often."""
BURST, MIN_GAP_SHARE = 2, 0.4
"""After a quiet time, a search may follow another at this share of the keyframe interval."""
SUPPRESSED_S = 1.5
"""Motion in which nobody was found, such as a fan's, is left alone until it stops this long."""
MIN_CELLS, MIN_CELLS_WHILE_MOVING = 2, 25
NEW_VIEW_SHARE = 0.2
SMALL_SHARE, REGION_SHARE = 0.1, 0.3
"""Of the image's longer side: motion that is this small is searched in a region up to that size."""
REGION_LENGTHS = 7
SMALL_MOTION_HZ = 0.25
"""Shadows and reflections would otherwise keep the detector busy."""
CROSSING_SHARE = 0.35
HAND_NEAR, HAND_MOVED, HAND_AT_REST = 1.2, 0.5, 0.1
"""In shoulder widths."""
REST_S = 0.3


class DetectionRequests:
    def __init__(self, scene: Scene, size: tuple[int, int], interval_s: float) -> None:
        self._scene, self._size, self._interval_s = scene, size, interval_s
        self._budget = Budget(1 / interval_s, BURST)
        self._small_motion_budget = Budget(SMALL_MOTION_HZ, BURST)
        self._asked_s = scene.time_s
        self.searched_whole()
        self._suppressed_until_s = np.full(scene.thumbnail.shape, -np.inf)
        self._unsearched = np.zeros(scene.thumbnail.shape, dtype=bool)

    def searched_whole(self) -> None:
        scene = self._scene
        self._whole_s = scene.time_s
        self._whole_thumbnail, self._whole_shift_px = scene.thumbnail, scene.shift_px

    def follow_up(self) -> None:
        """A search showed something that may yet turn out to be a person."""
        self._suppressed_until_s[:] = -np.inf

    def next(self, tracks: Sequence[Track], needs_objects: bool) -> DetectionRequest | None:
        scene, time_s = self._scene, self._scene.time_s
        is_suppressed = self._suppressed_until_s >= time_s
        self._suppressed_until_s[scene.unexplained & is_suppressed] = time_s + SUPPRESSED_S
        self._unsearched |= scene.unexplained & ~is_suppressed
        for track in tracks:
            if track.pose is not None:
                self._unsearched[scene.window(track.body.xyxy)] = False
        waited_s = time_s - self._asked_s
        if waited_s < MIN_GAP_SHARE * self._interval_s or not self._budget.has(time_s):
            return None
        request = self._for_motion()
        if waited_s >= self._interval_s:
            is_due = self._is_whole_due(tracks, needs_objects)
            request = WHOLE if is_due else request
            # Small people wait for other searches, but not for ever.
            request = self._for_small_people(tracks, CHECK_INTERVAL_S if request else 0) or request
        if request:
            self._budget.spend()
            self._asked_s = time_s
            self._suppress(request.region_xyxy)
        return request

    def _for_motion(self) -> DetectionRequest | None:
        scene = self._scene
        if scene.time_s - scene.camera_moved_s < self._interval_s:
            count = np.count_nonzero(self._unsearched & scene.unexplained)
            return WHOLE if count >= MIN_CELLS_WHILE_MOVING else None
        if np.count_nonzero(self._unsearched) < MIN_CELLS:
            return None
        _, labels, stats, _ = cv2.connectedComponentsWithStats(self._spread())
        largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
        xyxy = scene.box_of(self._unsearched & (labels == largest))
        is_small = boxes.sizes(xyxy).max() < SMALL_SHARE * max(self._size)
        # Somebody large who steps in at the edge is small at first, too.
        is_at_edge = (np.abs(xyxy - (0, 0, *self._size)) < 0.02 * max(self._size)).any()
        is_fresh = scene.time_s - self._whole_s < self._interval_s
        if not is_small or (is_at_edge and not is_fresh):
            return WHOLE
        if not self._small_motion_budget.has(scene.time_s):
            return None
        self._small_motion_budget.spend()
        return self._around(xyxy, least_px=REGION_SHARE * max(self._size) / 2)

    def _is_whole_due(self, tracks: Sequence[Track], needs_objects: bool) -> bool:
        scene, before = self._scene, self._whole_thumbnail
        near = [track for track in tracks if not track.is_small]
        if any(track.missed_s is not None for track in near):
            return True
        if math.hypot(*(scene.shift_px - self._whole_shift_px)) > NEW_VIEW_SHARE * max(self._size):
            return True
        if scene.time_s - self._whole_s >= CHECK_INTERVAL_S:
            return scene.has_changed(np.array([0, 0, *self._size]), before)
        moving = [track for track in near if scene.has_changed(track.body.xyxy, before)]
        if moving and (needs_objects or any(track.pose is None for track in moving)):
            return True
        if any(map(self._may_have_picked_up, moving)):
            return True
        xyxy = np.reshape([track.body.xyxy for track in moving], (-1, 4))
        return bool((np.triu(boxes.iou(xyxy, xyxy), 1) > CROSSING_SHARE).any())

    def _may_have_picked_up(self, track: Track) -> bool:
        """Whether a hand has come to rest before the body, away from where it last was seen."""
        now = track.body.gesture[:2]
        moved, lately = (
            np.abs(now - track.body_at(time_s).gesture[:2]).max(axis=1)
            for time_s in (self._whole_s, self._scene.time_s - REST_S)
        )
        is_near = np.abs(now).max(axis=1) < HAND_NEAR
        return bool((is_near & (moved > HAND_MOVED) & (lately < HAND_AT_REST)).any())

    def _for_small_people(self, tracks: Sequence[Track], late_s: float) -> DetectionRequest | None:
        """The whole image does not show them, so each is confirmed in a region."""

        def due_s(track: Track) -> float:
            is_in_doubt = track.pose is None or track.missed_s is not None
            return track.detected_s + (self._interval_s if is_in_doubt else CHECK_INTERVAL_S)

        track = min((track for track in tracks if track.is_small), key=due_s, default=None)
        is_due = track is not None and due_s(track) + late_s <= self._scene.time_s
        return self._around(track.body.xyxy) if track and is_due else None

    def _around(self, xyxy: Floats, least_px: float = 0) -> DetectionRequest:
        length_px = boxes.sizes(xyxy).max()
        side = min(REGION_SHARE * max(self._size), max(REGION_LENGTHS * length_px, least_px))
        side = max(side, 2 * length_px)
        half = np.minimum(side, self._size) / 2
        centre = np.clip(boxes.centres(xyxy), half, self._size - half)
        return DetectionRequest(np.concatenate([centre - half, centre + half]))

    def _suppress(self, region_xyxy: Floats | None) -> None:
        window = np.s_[:, :] if region_xyxy is None else self._scene.window(region_xyxy)
        self._suppressed_until_s[window][self._spread()[window] > 0] = (
            self._scene.time_s + SUPPRESSED_S
        )
        self._unsearched[window] = False

    def _spread(self) -> np.ndarray:
        return cv2.dilate(self._unsearched.view(np.uint8), np.ones((5, 5), np.uint8))
