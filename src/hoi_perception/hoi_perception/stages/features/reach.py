"""How objects lie towards a person's hands and face, and whose they are."""

from collections.abc import Sequence

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import EARS
from hoi_perception.stages.features.skeleton import Figure
from hoi_perception.util.arrays import Floats

ARMS_LENGTH = 1.5
"""In shoulder widths, as are all distances here."""
RIVAL_MARGIN = 0.3
"""An object is not a person's when it is this much nearer to someone else."""
GRIP = 3
"""The entry of a reach vector that says best whether the object is in use."""
_WHEN_SURE = [0, 1, 4, 6, 7, 13]


def remoteness(figures: Sequence[Figure], objects_xyxy: Floats) -> Floats:
    """(people, objects) distances to the nearer hand; infinite where it cannot be theirs."""
    apart = np.array([_remoteness(figure, objects_xyxy / figure.unit_px) for figure in figures])
    is_theirs = (apart < ARMS_LENGTH) & (apart <= apart.min(axis=0) + RIVAL_MARGIN)
    return np.where(is_theirs, apart, np.inf)


def _remoteness(figure: Figure, xyxy: Floats) -> Floats:
    # Hidden hands may be anywhere about the body, but a seen hand on the object counts for more.
    box = figure.body.xyxy / figure.unit_px
    from_body: Floats = 0.8 + boxes.gaps(box[None], boxes.centres(xyxy))[0] / 2
    if not figure.has_pose:
        return from_body
    doubt = 0.5 * (1 - np.array(figure.hand_visibility))
    from_hands: Floats = (boxes.gaps(xyxy, np.array(figure.hands)) + doubt).min(axis=1)
    return np.minimum(from_body, from_hands)


def reach(figure: Figure, objects_xyxy: Floats, scores: Floats) -> Floats:
    """A row for each object, all of it 0 or more and scaled by the detector's belief in it."""
    xyxy = objects_xyxy / figure.unit_px
    centres, sizes = boxes.centres(xyxy), boxes.sizes(xyxy)
    marks = np.array([*figure.hands, figure.mouth, *(figure.points[ear] for ear in EARS)])
    gaps = boxes.gaps(xyxy, marks) if figure.has_pose else np.full((len(xyxy), 5), 9.0)
    touches = np.exp(-((gaps / 0.25) ** 2))
    seen = np.array(figure.hand_visibility)
    hands = touches[:, :2] * seen
    grip = hands.max(axis=1)
    box = figure.body.xyxy[None] / figure.unit_px
    inside = boxes.intersections(xyxy, box)[:, 0] / np.maximum(sizes.prod(axis=1), 1e-6)
    offsets = centres - figure.head
    from_head = np.hypot(offsets[:, 0], offsets[:, 1])
    facing = np.subtract(figure.nose, figure.head)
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
            np.exp(-((from_head / 0.6) ** 2)) * figure.has_pose,
            grip * np.minimum(gaps[:, 2], 1),
            grip * np.tanh(sizes.max(axis=1)),
            np.maximum(looked_at, 0),
            np.tanh(np.maximum(sizes.max(axis=1) - 1.5, 0)),
        ],
        dtype=np.float32,
    )
    # A weak phone in the hand is worth something; a desk taken for a laptop is not.
    sure = measures[_WHEN_SURE] * scores**6
    return np.vstack([measures * np.sqrt(scores), sure], dtype=np.float32).T
