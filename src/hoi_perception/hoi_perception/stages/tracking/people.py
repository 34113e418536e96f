"""Gives each person an id, and keeps it through short occlusions."""

import math
from collections.abc import Sequence

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import ANKLES, EARS, KNEES, SHOULDERS
from hoi_perception.networks.interfaces import PoseEstimator
from hoi_perception.records import Detections, Frame
from hoi_perception.stages.tracking.track import Track
from hoi_perception.util.arrays import Floats

UNCONFIRMED_S = 0.9
"""A pose can lock onto furniture, so a track survives failed searches only this long."""
NEARBY_S, FORGET_S = 3.0, 30.0
"""How long a hidden person is known by their place, and how long by their colours alone."""
SAME_COLOURS, COLOUR_AFFINITY = 0.8, 0.2
SMALL_SHARE = 0.15
"""Of the image's longer side: a person who is smaller may be missed in the whole image."""
MIN_AFFINITY = 0.25
_LEGS = [*KNEES, *ANKLES]
_HEAD_AND_SHOULDERS = [*EARS, *SHOULDERS]


class PeopleTracker:
    def __init__(self, estimator: PoseEstimator) -> None:
        self._estimator = estimator
        self._next_id = 1
        self._origin_s = math.inf
        self._tracks: list[Track] = []

    @property
    def visible(self) -> list[Track]:
        return [track for track in self._tracks if track.is_visible]

    def clear(self) -> None:
        self._tracks = []

    def rescale(self, frame: Frame, scale: Floats) -> None:
        for track in self._tracks:
            track.rescale(frame, scale)

    def correct(self, frame: Frame, detections: Detections) -> bool:
        """Returns whether a likely person was detected who has no track yet."""
        time_s, region = detections.time_s, detections.region_xyxy
        self._origin_s = min(self._origin_s, time_s)
        self._tracks = [t for t in self._tracks if t.is_visible or time_s - t.posed_s <= FORGET_S]
        owners = self._match(detections)
        for track in self.visible:
            if track not in owners.values() and _was_searched(track, region):
                self._miss(track, time_s)
        for index, track in owners.items():
            self._confirm(track, frame, detections, index)
        unowned = [index for index in range(len(detections.people_xyxy)) if index not in owners]
        left = [index for index in unowned if not self._start_track(frame, detections, index)]
        self._separate_shared_poses(frame)
        return bool((detections.people_scores[left] >= detections.thresholds.new_person).any())

    def _confirm(self, track: Track, frame: Frame, detections: Detections, index: int) -> None:
        xyxy = detections.people_xyxy[index]
        track.confirm(frame, detections.time_s, xyxy, detections.people_colours[index])
        track.is_certain |= bool(
            detections.people_scores[index] >= detections.thresholds.certain_person
        )
        is_tiny = boxes.sizes(xyxy).max() < SMALL_SHARE * max(frame.size)
        track.is_small = bool(is_tiny) and detections.region_xyxy is not None

    def _start_track(self, frame: Frame, detections: Detections, index: int) -> bool:
        """Starts a track, unless the score is low and the box has no pose of its own."""
        xyxy, score = detections.people_xyxy[index], detections.people_scores[index]
        is_doubtful = score < detections.thresholds.certain_person
        # A magnified region is full of things that look a little like a person.
        is_weak = score < detections.thresholds.new_person or detections.region_xyxy is not None
        if is_doubtful and (is_weak or self._is_legs(xyxy)):
            return False
        pose_tracker = self._estimator.pose_tracker()
        track = Track(self._next_id, pose_tracker, xyxy, detections.time_s, self._origin_s)
        track.has_shown_life = frame.is_photo
        self._confirm(track, frame, detections, index)
        is_apart = not self._is_inside_someone(xyxy) and not _shares_pose(track, self.visible)
        # In video, a doubtful detection can wait for the next keyframe. A photo has none.
        if is_doubtful and not ((track.pose and is_apart) or frame.is_photo):
            return False
        self._tracks.append(track)
        self._next_id += 1
        return True

    def _match(self, detections: Detections) -> dict[int, Track]:
        """The track that each detection continues, best pairs first."""
        if not self._tracks or not len(detections.people_xyxy):
            return {}
        expected = np.array([track.expected_xyxy(detections.time_s) for track in self._tracks])
        affinity = _closeness(detections.people_xyxy, expected)
        is_hidden = np.array([not track.is_visible for track in self._tracks])
        is_long_gone = is_hidden & [detections.time_s - t.posed_s > NEARBY_S for t in self._tracks]
        likeness = detections.people_colours @ np.array([t.colours for t in self._tracks]).T
        affinity[(affinity < MIN_AFFINITY) | (is_long_gone & (likeness < SAME_COLOURS))] = 0
        # Colours alone bring a person back elsewhere. A poster stays where it hangs.
        may_return = is_hidden & [track.has_shown_life for track in self._tracks]
        affinity += COLOUR_AFFINITY * (may_return & (likeness >= SAME_COLOURS))
        affinity[:, is_long_gone] *= 0.3
        is_weak = detections.people_scores < detections.thresholds.new_person
        affinity[np.ix_(is_weak, is_long_gone)] = 0
        affinity *= np.maximum(likeness, 0.1) ** 2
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
        if track.missed_s is None:
            track.missed_s = time_s
        if track.pose is None or time_s - track.missed_s > UNCONFIRMED_S:
            track.hide()

    def _separate_shared_poses(self, frame: Frame) -> None:
        """When one person passes behind another, both poses can end up on the one in front."""
        fits = {t: t.pose.fit(t.body.xyxy) for t in self._tracks if t.pose is not None}
        kept: list[Track] = []
        for track in sorted(fits, key=lambda track: (track.missed_s is not None, -fits[track])):
            if not _shares_pose(track, kept):
                kept.append(track)
            elif track.missed_s is not None:
                track.hide()
            else:
                track.pose = None
                track.follow(frame)


def _was_searched(track: Track, region_xyxy: Floats | None) -> bool:
    if region_xyxy is None:
        return not track.is_small
    xyxy = track.body.xyxy
    is_inside = (xyxy[:2] >= region_xyxy[:2]).all() and (xyxy[2:] <= region_xyxy[2:]).all()
    return track.is_small and bool(is_inside)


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
