"""Moves held objects with the hand between keyframes, and remembers those that go unseen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.records import Body, Detections, ObjectDetection
from hoi_perception.util.arrays import Floats

GRIP_GAP = 0.3
"""In shoulder widths, as is the next."""
MAX_HELD_SIZE = 2.5
GRIPPING_VISIBILITY = 0.3
MEMORY_HALF_LIFE_S = 0.7
FORGOTTEN_SCORE = 0.1
NEVER_CARRIED = frozenset(
    {"bed", "bench", "chair", "couch", "dining table", "keyboard", "laptop", "sink", "tie", "tv"}
)


@dataclass(frozen=True, slots=True)
class _Held:
    name: str
    score: float
    person: int
    hand: int
    xyxy_from_hand: Floats


class ObjectTracker:
    def __init__(self) -> None:
        self._time_s = 0.0
        self._resting: tuple[ObjectDetection, ...] = ()
        self._held: list[_Held] = []

    def correct(self, detections: Detections, people: Sequence[Body]) -> None:
        """Takes a keyframe's objects, with the people as they were in that frame."""
        if detections.region_xyxy is not None:
            return  # A region shows only parts of the large objects.
        time_s, objects = detections.time_s, detections.objects
        grips = _grips(objects, [body for body in people if body.has_pose])
        self._resting = tuple(
            detection for index, detection in enumerate(objects) if index not in grips
        )
        fading = 0.5 ** ((time_s - self._time_s) / MEMORY_HALF_LIFE_S)
        # A new detection near its holder replaces a remembered object.
        seen_now = {(held.name, held.person) for held in grips.values()}
        remembered = [
            _Held(held.name, held.score * fading, held.person, held.hand, held.xyxy_from_hand)
            for held in self._held
            if (held.name, held.person) not in seen_now
            and held.score * fading >= FORGOTTEN_SCORE
            and not any(
                detection.name == held.name and detection.score > 0.5 for detection in self._resting
            )
        ]
        self._time_s, self._held = time_s, [*grips.values(), *remembered]

    def objects(
        self, people: Mapping[int, Body], image_size: tuple[int, int]
    ) -> tuple[ObjectDetection, ...]:
        holders = {held.person for held in self._held} & people.keys()
        hands = {
            person: np.tile(people[person].hands_px, 2)
            for person in holders
            if people[person].has_pose
        }
        carried = [held for held in self._held if held.person in hands]
        if not carried:
            return self._resting
        xyxy = np.array([held.xyxy_from_hand + hands[held.person][held.hand] for held in carried])
        return self._resting + tuple(
            ObjectDetection(held.name, held.score, box)
            for held, box in zip(carried, boxes.clipped(xyxy, image_size), strict=True)
        )


def _grips(objects: Sequence[ObjectDetection], people: Sequence[Body]) -> dict[int, _Held]:
    """The hand that holds each held object, by the object's index."""
    if not objects or not people:
        return {}
    xyxy = np.array([detection.xyxy for detection in objects])
    hands = np.vstack([body.hands_px for body in people])
    visibility = np.concatenate([body.hand_visibility for body in people])
    units = np.repeat([body.shoulder_width_px for body in people], 2)
    can_hold = (
        (boxes.gaps(xyxy, hands) < GRIP_GAP * units)
        & (boxes.sizes(xyxy).max(axis=1, keepdims=True) < MAX_HELD_SIZE * units)
        & (visibility >= GRIPPING_VISIBILITY)
    )
    apart = np.linalg.norm(boxes.centres(xyxy)[:, None] - hands, axis=2)
    nearest = np.where(can_hold, apart, np.inf).argmin(axis=1).tolist()
    return {
        index: _Held(
            detection.name,
            detection.score,
            people[hand // 2].id,
            hand % 2,
            detection.xyxy - np.tile(hands[hand], 2),
        )
        for index, (detection, hand) in enumerate(zip(objects, nearest, strict=True))
        if can_hold[index, hand] and detection.name not in NEVER_CARRIED
    }
