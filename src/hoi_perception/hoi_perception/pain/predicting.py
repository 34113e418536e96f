"""Runs a model over photos, and writes and draws their triplets."""

import logging
from pathlib import Path

import cv2

from hoi_perception.errors import UserError
from hoi_perception.pain.data.keypoints import keypoints_for
from hoi_perception.pain.data.triplet_lines import line_of
from hoi_perception.pain.decoding import decode
from hoi_perception.pain.drawing import draw_triplets
from hoi_perception.pain.exported import Runner
from hoi_perception.sources.photos import read_photo
from hoi_perception.terminal.progress import tracked

PREDICTIONS = "predictions.jsonl"

log = logging.getLogger(__name__)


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
