"""Which of the people who were found a label is about."""

from hoi_perception.arrays import Floats
from hoi_perception.geometry import boxes

SAME_PERSON_IOU = 0.5


def labelled_person(people_xyxy: Floats, xyxy: Floats | None) -> int | None:
    """Who overlaps the labelled box most, and by at least half; without a box, the largest."""
    if not len(people_xyxy):
        return None
    if xyxy is None:
        return int(boxes.areas(people_xyxy).argmax())
    overlaps = boxes.iou(xyxy[None], people_xyxy)[0]
    return int(overlaps.argmax()) if overlaps.max() >= SAME_PERSON_IOU else None
