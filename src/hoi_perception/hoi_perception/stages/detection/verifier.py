"""Checks the detector, which may take a fallen person for a toy, or a coat for a person."""

from collections import deque

import numpy as np
from safetensors.numpy import load_file

from hoi_perception.geometry import boxes
from hoi_perception.networks.interfaces import RawDetections
from hoi_perception.networks.siglip import embedder
from hoi_perception.records import Frame
from hoi_perception.util.arrays import Floats

MIN_PERSON_SCORE = 0.5
RECOVERED_SCORE = 0.85
"""The highest score of a person whom the detector took for something else."""
MIN_PERSON_PROBABILITY = 0.25
LOOK_ALIKES = ("person", "teddy bear", "dog", "cat")
MIN_AREA_SHARE, MIN_ASPECT = 0.015, 0.5
"""There are too many smaller or narrower boxes to check them all."""
SAME_BOX_IOU, CACHE_S = 0.75, 6.0
CAPTIONS_FILE = embedder.NETWORK.folder / "verifier_captions.safetensors"
CAPTIONS = {
    "person": ("a person lying on the floor", "a person"),
    "other": (
        *("a dog", "a cat", "a teddy bear", "a dog lying on the floor", "a toy on the floor"),
        *("an empty bed", "an empty chair", "furniture", "a pile of clothes", "a bag", "a floor"),
    ),
}


class PersonVerifier:
    def __init__(self, network: embedder.SiglipEmbedder, certain_score: float) -> None:
        self._network, self._certain_score = network, certain_score
        self._captions = load_file(CAPTIONS_FILE)
        self._results: deque[tuple[float, Floats, float]] = deque(maxlen=64)

    def verified(
        self, frame: Frame, raw: RawDetections, xyxy: Floats, scores: Floats
    ) -> tuple[Floats, Floats]:
        """The people's boxes and new scores, with one from `raw` whom the detector missed."""
        scores = scores.copy()
        missed = _missed_person(raw, xyxy, frame.size)
        if missed is not None:
            score = RECOVERED_SCORE * self._probability(frame, missed)
            if score >= MIN_PERSON_SCORE:
                xyxy, scores = np.vstack([xyxy, missed]), np.append(scores, np.float32(score))
        if not frame.is_photo:  # In a close-up photo, clothes fill the box.
            for index in np.flatnonzero(scores < self._certain_score):
                if self._probability(frame, xyxy[index]) < MIN_PERSON_PROBABILITY:
                    scores[index] = MIN_PERSON_SCORE
        return xyxy, scores

    def _probability(self, frame: Frame, xyxy: Floats) -> float:
        """That this is a person, and not one of the things that are mistaken for one."""
        for time_s, judged, probability in () if frame.is_photo else self._results:
            is_recent = 0 <= frame.time_s - time_s < CACHE_S
            if is_recent and boxes.iou(judged[None], xyxy[None]) > SAME_BOX_IOU:
                return probability
        appearance = self._network.embed_crop(embedder.upper_body(frame.image, xyxy))
        logits = (embedder.LOGIT_SCALE * self._captions[kind] @ appearance for kind in CAPTIONS)
        person, other = (float(np.exp(each).sum()) for each in logits)
        self._results.append((frame.time_s, xyxy, person / (person + other)))
        return self._results[-1][2]


def _missed_person(raw: RawDetections, people_xyxy: Floats, size: tuple[int, int]) -> Floats | None:
    """The box away from the known people that is most likely to be one too."""
    areas, (widths, heights) = boxes.areas(raw.xyxy), boxes.sizes(raw.xyxy).T
    covered = boxes.intersections(raw.xyxy, people_xyxy).sum(axis=1)
    eligible = (
        np.isin(raw.names, LOOK_ALIKES)
        & (areas >= MIN_AREA_SHARE * size[0] * size[1])
        & (widths >= MIN_ASPECT * heights)
        & (covered < 0.1 * areas)
    )
    return raw.xyxy[(raw.scores * areas * eligible).argmax()] if eligible.any() else None
