"""Gives each person an id, and keeps it through short occlusions."""

from collections.abc import Sequence

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import ANKLES, EARS, KNEES, SHOULDERS
from hoi_perception.networks.interfaces import PoseEstimator
from hoi_perception.records import Detections, Frame
from hoi_perception.stages.tracking.track import Track
from hoi_perception.util.arrays import Floats

UNCONFIRMED_S = 1.0
"""A pose can lock onto furniture, so a track survives without detections only this long."""
FORGET_S = 3.0
MIN_AFFINITY = 0.25
_LEGS = [*KNEES, *ANKLES]
_HEAD_AND_SHOULDERS = [*EARS, *SHOULDERS]


class PeopleTracker:
    def __init__(self, estimator: PoseEstimator) -> None:
        self._estimator = estimator
        self._next_id = 1
        self._tracks: list[Track] = []

    @property
    def visible(self) -> list[Track]:
        return [track for track in self._tracks if track.is_visible]

    def clear(self) -> None:
        self._tracks = []

    def follow(self, frame: Frame) -> None:
        for track in self.visible:
            track.follow(frame)

    def correct(self, frame: Frame, detections: Detections) -> None:
        time_s = detections.time_s
        self._tracks = [
            t for t in self._tracks if t.is_visible or time_s - t.detected_s <= FORGET_S
        ]
        owners = self._match(detections)
        for track in self._tracks:
            if track not in owners.values():
                self._miss(track, time_s)
        for index, track in owners.items():
            track.confirm(
                frame, time_s, detections.people_xyxy[index], detections.appearance[index]
            )
        for index in range(len(detections.people_xyxy)):
            if index not in owners:
                self._start_track(frame, detections, index)
        self._separate_shared_poses(frame)

    def _start_track(self, frame: Frame, detections: Detections, index: int) -> None:
        """Starts a track, unless the score is low and the box has no pose of its own."""
        xyxy, score = detections.people_xyxy[index], detections.people_scores[index]
        is_doubtful = score < detections.thresholds.certain_person
        if is_doubtful and (score < detections.thresholds.new_person or self._is_legs(xyxy)):
            return
        track = Track(self._next_id, self._estimator.pose_tracker(), xyxy, detections.time_s)
        track.confirm(frame, detections.time_s, xyxy, detections.appearance[index])
        is_apart = not self._is_inside_someone(xyxy) and not _shares_pose(track, self.visible)
        # In video, a doubtful detection can wait for the next keyframe. A photo has none.
        if is_doubtful and not ((track.pose and is_apart) or frame.is_photo):
            return
        self._tracks.append(track)
        self._next_id += 1

    def _match(self, detections: Detections) -> dict[int, Track]:
        """The track that each detection continues, best pairs first."""
        if not self._tracks or not len(detections.people_xyxy):
            return {}
        expected = np.array([track.expected_xyxy(detections.time_s) for track in self._tracks])
        affinity = _closeness(detections.people_xyxy, expected)
        affinity[affinity < MIN_AFFINITY] = 0
        if detections.extractor:
            appearances = detections.appearance @ np.array([t.appearance for t in self._tracks]).T
            affinity *= np.maximum(appearances, 0.1) ** 2
        owners = {}
        while affinity.any():
            detection, track = np.unravel_index(affinity.argmax(), affinity.shape)
            owners[int(detection)] = self._tracks[track]
            affinity[detection], affinity[:, track] = 0, 0
        return owners

    def _is_inside_someone(self, xyxy: Floats) -> bool:
        known = np.reshape([track.body.xyxy for track in self.visible], (-1, 4))
        return bool((boxes.intersections(xyxy[None], known) > 0.7 * boxes.areas(xyxy)).any())

    def _is_legs(self, xyxy: Floats) -> bool:
        """Whether the box holds a known person's legs and little else."""
        for track in self.visible:
            if track.pose is not None:
                legs = track.pose.landmarks_px[_LEGS]
                unit_px = track.body.shoulder_width_px
                has_legs = (boxes.gaps(xyxy[None], legs) < 0.2 * unit_px).sum() >= 2
                if has_legs and xyxy[1] > track.pose.landmarks_px[SHOULDERS, 1].max():
                    return True
        return False

    def _miss(self, track: Track, time_s: float) -> None:
        track.missed_keyframes += 1
        is_overdue = track.missed_keyframes > 1 and time_s - track.detected_s > UNCONFIRMED_S
        if track.pose is None or is_overdue:
            track.hide()

    def _separate_shared_poses(self, frame: Frame) -> None:
        """When one person passes behind another, both poses can end up on the one in front."""
        fits = {t: t.pose.fit(t.body.xyxy) for t in self._tracks if t.pose is not None}
        kept: list[Track] = []
        for track in sorted(fits, key=lambda track: (track.missed_keyframes, -fits[track])):
            if not _shares_pose(track, kept):
                kept.append(track)
            elif track.missed_keyframes:
                track.hide()
            else:
                track.pose = None
                track.follow(frame)


def _shares_pose(track: Track, others: Sequence[Track]) -> bool:
    poses = [other.pose.landmarks_px for other in others if other.pose is not None]
    offsets = (np.reshape(poses, (-1, 33, 2)) - track.body.landmarks_px)[:, _HEAD_AND_SHOULDERS]
    apart_px = np.linalg.norm(offsets, axis=2).mean(axis=1)
    return bool((apart_px < 0.25 * track.body.shoulder_width_px).any())


def _closeness(detected: Floats, expected: Floats) -> Floats:
    """Overlap, plus some credit for a box of like size nearby: hidden people change course."""
    detected_size, expected_size = (
        np.sqrt(boxes.areas(detected))[:, None],
        np.sqrt(boxes.areas(expected)),
    )
    larger = np.maximum(detected_size, expected_size)
    apart = (
        np.linalg.norm(boxes.centres(detected)[:, None] - boxes.centres(expected), axis=2) / larger
    )
    alike = np.minimum(detected_size, expected_size) / larger
    return np.asarray(boxes.iou(detected, expected) + 0.6 * alike * np.exp(-((apart / 1.2) ** 2)))
