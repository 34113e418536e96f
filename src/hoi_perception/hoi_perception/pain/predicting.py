"""Runs a model over photos, and writes and draws their triplets."""

import logging
from pathlib import Path

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.networks.pain.card import Card
from hoi_perception.networks.pain.runner import Runner
from hoi_perception.pain.data.dataset import ABSENT, Triplets
from hoi_perception.pain.data.keypoints import keypoints_for
from hoi_perception.pain.data.triplet_lines import line_of
from hoi_perception.pain.decoding import decode
from hoi_perception.records import Body, Interaction, Interactions, Person
from hoi_perception.sources.photos import read_photo
from hoi_perception.stages import overlay
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError
from hoi_perception.util.terminal import tracked

PREDICTIONS = "predictions.jsonl"

log = logging.getLogger(__name__)
VERBS_A_PERSON = 3


def predict(
    model: Runner, photos: dict[str, Path], openpose: Path | None, out: Path, draws: bool
) -> int:
    """Gives the number of photos that could be read. The others are reported."""
    if (out / PREDICTIONS).exists():
        raise UserError(f"{out} holds predictions already: give another --out")
    card, count = model.card, 0
    for name, file in tracked(photos.items(), "Predicting"):
        try:
            image = read_photo(file)
        except UserError as error:
            log.warning("skipped a photo: %s", error)
            continue
        outputs = model.run(image, keypoints_for(file, card, openpose))
        triplets = decode(outputs, card, (image.shape[1], image.shape[0]))
        out.mkdir(parents=True, exist_ok=True)
        with (out / PREDICTIONS).open("a", encoding="utf-8") as lines:
            lines.write(line_of(name, triplets, card.verbs, card.objects))
        if draws:
            picture = draw_triplets(image, triplets, card, card.threshold)
            cv2.imencode(".jpg", picture)[1].tofile(out / f"{name.replace('/', '_')}.triplets.jpg")
        count += 1
    return count


def draw_triplets(image: Image, triplets: Triplets, card: Card, least_score: float) -> Image:
    """`triplets` are best first. Those whose human boxes agree are shown as one person's."""
    shown = triplets[triplets.scores >= least_score]
    is_same = boxes.iou(shown.human_xyxy, shown.human_xyxy) >= boxes.MATCH_IOU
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
