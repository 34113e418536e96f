"""A picture with its likelier triplets drawn on it."""

import numpy as np

from hoi_perception.arrays import Floats, Image
from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.labels.people import SAME_PERSON_IOU
from hoi_perception.pain.card import Card
from hoi_perception.pain.data.dataset import ABSENT, Triplets
from hoi_perception.pictures import overlay
from hoi_perception.records import Body, Interaction, Interactions, Person

VERBS_A_PERSON = 3


def draw_triplets(image: Image, triplets: Triplets, card: Card, least_score: float) -> Image:
    """`triplets` are best first. Those whose human boxes agree are shown as one person's."""
    shown = triplets[triplets.scores >= least_score]
    is_same = boxes.iou(shown.human_xyxy, shown.human_xyxy) >= SAME_PERSON_IOU
    actions: dict[int, list[Interaction]] = {}
    for row, kind in enumerate(shown.objects):
        name, box = (None, None) if kind == ABSENT else (card.objects[kind], shown.object_xyxy[row])
        action = Interaction(card.verbs[shown.verbs[row]], name, float(shown.scores[row]), box)
        theirs = actions.setdefault(int(is_same[row].argmax()), [])
        if len(theirs) < VERBS_A_PERSON and all(each.verb != action.verb for each in theirs):
            theirs.append(action)
    people = tuple(
        Person(_bare_body(number, shown.human_xyxy[row]), None, 0, tuple(theirs), ())
        for number, (row, theirs) in enumerate(actions.items(), start=1)
    )
    return overlay.draw(image, Interactions(0, image.shape[1::-1], least_score, people))


def _bare_body(number: int, xyxy: Floats) -> Body:
    joints = np.zeros((len(Landmark), 3))
    return Body(number, xyxy, joints[:, :2], joints[:, 2], joints)
