"""The appearance stage: a vector for each detected person, and a check that they are a person."""

from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
from safetensors.numpy import load_file

from hoi_perception.geometry import boxes
from hoi_perception.networks.interfaces import AppearanceNetwork, RawDetections
from hoi_perception.networks.siglip import embedder
from hoi_perception.records import Detections, Frame, ScoreThresholds
from hoi_perception.settings import APPEARANCE_NETWORKS, DetectionSettings
from hoi_perception.util.arrays import Floats, Image

MIN_PERSON_SCORE = 0.5
RECOVERED_SCORE = 0.85
"""The highest score of a person whom the detector took for something else."""
MIN_PERSON_PROBABILITY = 0.25
LOOK_ALIKES = ("person", "teddy bear", "dog", "cat")
MIN_AREA_SHARE, MIN_ASPECT = 0.015, 0.5
"""There are too many smaller or narrower boxes to check them all."""
CAPTIONS_FILE = embedder.NETWORK.folder / "verifier_captions.safetensors"
CAPTIONS = {
    "person": ("a person lying on the floor", "a person"),
    "other": (
        *("a dog", "a cat", "a teddy bear", "a dog lying on the floor", "a toy on the floor"),
        *("an empty bed", "an empty chair", "furniture", "a pile of clothes", "a bag", "a floor"),
    ),
}


class NoAppearance:
    """Gives empty vectors, so the classifier uses geometry only."""

    fingerprint = ""

    def __init__(self, _settings: DetectionSettings) -> None:
        pass

    def embed(self, image: Image, people_xyxy: Floats) -> Floats:
        return np.empty((len(people_xyxy), 0), dtype=np.float32)


class AppearanceStage:
    def __init__(self, settings: DetectionSettings, thresholds: ScoreThresholds) -> None:
        factory = resolve_name(APPEARANCE_NETWORKS[settings.appearance])
        self._network: AppearanceNetwork = factory(settings)
        self._max_people = settings.max_people
        # The verifier's captions are SigLIP's, and a detector that is trusted needs no verifier.
        verifies = self._network.fingerprint == embedder.FINGERPRINT and thresholds.certain_person
        self._verifier = PersonVerifier() if verifies else None

    def process(self, frame: Frame, detections: Detections, raw: RawDetections) -> Detections:
        """`raw` is all that the detector gave, among which a missed person may be."""
        if self._verifier and len(detections.people_xyxy) < self._max_people:
            missed_xyxy = self._verifier.missed_person(raw, detections.people_xyxy, frame.size)
        else:
            missed_xyxy = raw.xyxy[:0]
        xyxy = np.vstack([detections.people_xyxy, missed_xyxy])
        appearance = self._network.embed(frame.image, xyxy)
        scores = detections.people_scores
        if self._verifier:
            scores = self._verifier.rescored(detections, appearance, frame.is_photo)
        kept = scores >= MIN_PERSON_SCORE
        return replace(
            detections,
            people_xyxy=xyxy[kept],
            people_scores=scores[kept],
            appearance=appearance[kept],
            extractor=self._network.fingerprint,
        )


class PersonVerifier:
    """Checks the detector, which may take a fallen person for a toy, or a coat for a person."""

    def __init__(self) -> None:
        self._captions = load_file(CAPTIONS_FILE)

    def missed_person(
        self, raw: RawDetections, people_xyxy: Floats, image_size: tuple[int, int]
    ) -> Floats:
        """(0 or 1, 4): the box away from the known people that is most likely to be one too."""
        areas, (widths, heights) = boxes.areas(raw.xyxy), boxes.sizes(raw.xyxy).T
        covered = boxes.intersections(raw.xyxy, people_xyxy).sum(axis=1)
        eligible = (
            np.isin(raw.names, LOOK_ALIKES)
            & (areas >= MIN_AREA_SHARE * image_size[0] * image_size[1])
            & (widths >= MIN_ASPECT * heights)
            & (covered < 0.1 * areas)
        )
        return raw.xyxy[[(raw.scores * areas * eligible).argmax()] if eligible.any() else []]

    def rescored(self, detections: Detections, appearance: Floats, is_photo: bool) -> Floats:
        """A score for each row of `appearance`: the detected people, then any missed one."""
        scores = detections.people_scores
        recovered = [RECOVERED_SCORE * self._probability(row) for row in appearance[len(scores) :]]
        scores = np.concatenate([scores, np.array(recovered, scores.dtype)])
        if not is_photo:  # In a close-up photo, clothes fill the box.
            for index in np.flatnonzero(scores < detections.thresholds.certain_person):
                if self._probability(appearance[index]) < MIN_PERSON_PROBABILITY:
                    scores[index] = min(scores[index], MIN_PERSON_SCORE)
        return scores

    def _probability(self, appearance: Floats) -> float:
        """That this is a person, and not one of the things that are mistaken for one."""
        logits = (embedder.LOGIT_SCALE * self._captions[kind] @ appearance for kind in CAPTIONS)
        person, other = (np.exp(each).sum() for each in logits)
        return float(person / (person + other))
