"""Features of objects relative to the hands and face, and assigning objects to people."""

from collections.abc import Sequence

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import EARS
from hoi_perception.stages.features.skeleton import NormalisedSkeleton
from hoi_perception.util.arrays import Floats

ARMS_LENGTH = 1.5
"""In shoulder widths, as are all distances here."""
OWNER_MARGIN = 0.3
"""An object is not a person's when it is this much nearer to someone else."""
GRIP = 3
"""The entry of a reach vector that says best whether the object is in use."""
_HIGH_SCORE_FEATURES = [0, 1, 4, 6, 7, 13]


def hand_distances(skeletons: Sequence[NormalisedSkeleton], objects_xyxy: Floats) -> Floats:
    """(people, objects) distances to the nearer hand; infinite where it cannot be theirs."""
    apart = np.array(
        [_hand_distances(skeleton, objects_xyxy / skeleton.unit_px) for skeleton in skeletons]
    )
    is_theirs = (apart < ARMS_LENGTH) & (apart <= apart.min(axis=0) + OWNER_MARGIN)
    return np.where(is_theirs, apart, np.inf)


def _hand_distances(skeleton: NormalisedSkeleton, xyxy: Floats) -> Floats:
    # Hidden hands may be anywhere about the body, but a seen hand on the object counts for more.
    box = skeleton.body.xyxy / skeleton.unit_px
    from_body: Floats = 0.8 + boxes.gaps(box[None], boxes.centres(xyxy))[0] / 2
    if not skeleton.has_pose:
        return from_body
    doubt = 0.5 * (1 - np.array(skeleton.hand_visibility))
    from_hands: Floats = (boxes.gaps(xyxy, np.array(skeleton.hands)) + doubt).min(axis=1)
    return np.minimum(from_body, from_hands)


def reach(skeleton: NormalisedSkeleton, objects_xyxy: Floats, scores: Floats) -> Floats:
    """A row for each object, non-negative and scaled by its detection score."""
    xyxy = objects_xyxy / skeleton.unit_px
    centres, sizes = boxes.centres(xyxy), boxes.sizes(xyxy)
    marks = np.array([*skeleton.hands, skeleton.mouth, *(skeleton.points[ear] for ear in EARS)])
    gaps = boxes.gaps(xyxy, marks) if skeleton.has_pose else np.full((len(xyxy), 5), 9.0)
    touches = np.exp(-((gaps / 0.25) ** 2))
    seen = np.array(skeleton.hand_visibility)
    hands = touches[:, :2] * seen
    grip = hands.max(axis=1)
    box = skeleton.body.xyxy[None] / skeleton.unit_px
    inside = boxes.intersections(xyxy, box)[:, 0] / np.maximum(sizes.prod(axis=1), 1e-6)
    offsets = centres - skeleton.head
    from_head = np.hypot(offsets[:, 0], offsets[:, 1])
    facing = np.subtract(skeleton.nose, skeleton.head)
    looked_at = offsets @ facing / (from_head * (np.hypot(*facing) + 0.1) + 1e-6)
    measures = np.array(
        [
            np.ones(len(xyxy)),
            inside,
            inside * (1 - seen.min()),
            grip + 0.3 * inside,
            grip,
            hands.min(axis=1),
            (np.exp(-((gaps[:, :2] / 0.8) ** 2)) * seen).max(axis=1),
            touches[:, 2],
            touches[:, 2] * grip,
            touches[:, 3:].max(axis=1),
            np.exp(-((from_head / 0.6) ** 2)) * skeleton.has_pose,
            grip * np.minimum(gaps[:, 2], 1),
            grip * np.tanh(sizes.max(axis=1)),
            np.maximum(looked_at, 0),
            np.tanh(np.maximum(sizes.max(axis=1) - 1.5, 0)),
        ],
        dtype=np.float32,
    )
    # A phone in the hand matters even at a low score, but a large object needs a high one.
    sure = measures[_HIGH_SCORE_FEATURES] * scores**6
    return np.vstack([measures * np.sqrt(scores), sure], dtype=np.float32).T
