"""Decodes the network's outputs into ranked triplets, and writes and draws those of photos."""

import logging
from pathlib import Path

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.networks.pain.card import Card
from hoi_perception.networks.pain.runner import Outputs, Runner, in_pixels
from hoi_perception.pain.data.dataset import ABSENT, Triplets
from hoi_perception.pain.data.detections import keypoints_for
from hoi_perception.pain.data.triplet_lines import line_of
from hoi_perception.records import Body, Interaction, Interactions, Person
from hoi_perception.sources.photos import read_photo
from hoi_perception.stages import overlay
from hoi_perception.util.arrays import Bools, Floats, Image, Ints
from hoi_perception.util.errors import UserError
from hoi_perception.util.terminal import with_progress

MAX_TRIPLETS = 100
CANDIDATES = 400
REPEAT_IOU = 0.5
PREDICTIONS = "predictions.jsonl"

log = logging.getLogger(__name__)
VERBS_A_PERSON = 3


def decode(outputs: Outputs, card: Card, size: tuple[int, int]) -> Triplets:
    """A score is human x object x verb, with the likeliest object that the verb is known with."""
    objects = outputs.objects[:, None] * card.possible()  # (N, verbs, objects + absent)
    scores = outputs.humans[:, None] * objects.max(axis=2) * outputs.verbs
    queries, verbs = np.nonzero(scores)
    kinds = objects.argmax(axis=2)[queries, verbs]
    is_absent = kinds == card.absent
    triplets = Triplets(
        np.zeros_like(queries),
        verbs,
        np.where(is_absent, ABSENT, kinds),
        scores[queries, verbs],
        in_pixels(outputs.human_boxes, size)[queries],
        np.where(is_absent[:, None], np.nan, in_pixels(outputs.object_boxes, size)[queries]),
    )
    return best_distinct(triplets)


def best_distinct(triplets: Triplets) -> Triplets:
    """Best first, without those that repeat a better one's verb, object and both boxes."""
    ranked = triplets[np.argsort(-triplets.scores, kind="stable")[:CANDIDATES]]
    repeats = _equal(ranked.verbs) & _equal(ranked.objects)
    for xyxy in (ranked.human_xyxy, ranked.object_xyxy):
        repeats &= ~(boxes.iou(xyxy, xyxy) <= REPEAT_IOU)  # Two absent objects are the same.
    is_kept = np.ones(len(ranked), bool)
    for index in range(len(ranked)):
        if is_kept[index]:
            is_kept[index + 1 :] &= ~repeats[index, index + 1 :]
    return ranked[np.flatnonzero(is_kept)[:MAX_TRIPLETS]]


def _equal(values: Ints) -> Bools:
    return np.asarray(values[:, None] == values)


def predict(
    model: Runner, photos: dict[str, Path], openpose: Path | None, out: Path, draws: bool
) -> int:
    """Gives the number of photos that could be read. The others are reported."""
    if (out / PREDICTIONS).exists():
        raise UserError(f"{out} holds predictions already: give another --out")
    card, count = model.card, 0
    for name, file in with_progress(photos.items(), "Predicting"):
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
            drawn = draw_triplets(image, triplets, card, card.threshold)
            cv2.imencode(".jpg", drawn)[1].tofile(out / f"{name.replace('/', '_')}.triplets.jpg")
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
