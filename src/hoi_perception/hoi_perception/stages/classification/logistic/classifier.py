"""The classifier stage: applies the model to every person, and reloads it when it changes."""

import logging
import time

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.geometry.turns import Turn
from hoi_perception.networks.siglip.embedder import FINGERPRINT
from hoi_perception.records import Frame, Interactions, PairFeatures, ScoredClass
from hoi_perception.settings import ClassifierSettings
from hoi_perception.stages.classification.logistic.model import Variant, load_model, model_file
from hoi_perception.stages.classification.logistic.scoring import LOW_POSTURES, PersonScorer
from hoi_perception.util.errors import UserError

RELOAD_CHECK_S = 1.0
START_S = 0.5
HIDDEN_SHARE, CUT_OFF_SHARE = 0.3, 0.98

log = logging.getLogger(__name__)


def _doubtful_postures(features: PairFeatures, started_s: float) -> list[tuple[str, ...]]:
    """Someone who is partly behind another, or comes in at the bottom edge, looks seated."""
    turn, bodies = (
        Turn(features.quarter_turns, features.image_size),
        [p.body for p in features.people],
    )
    xyxy = turn.boxes(np.reshape([body.xyxy for body in bodies], (-1, 4)))
    is_hidden = np.zeros(len(bodies), dtype=bool)
    if len(bodies) > 1:
        areas = boxes.areas(xyxy)
        is_hidden = boxes.intersections(xyxy, xyxy).sum(axis=1) - areas > HIDDEN_SHARE * areas
    is_cut_off = xyxy[:, 3] > CUT_OFF_SHARE * turn.size[1]
    return [
        LOW_POSTURES if hidden or (cut and body.first_seen_s > started_s) else ("lying",) * cut
        for body, hidden, cut in zip(bodies, is_hidden.tolist(), is_cut_off.tolist(), strict=True)
    ]


class LogisticClassifier:
    needs_image = False

    def __init__(self, settings: ClassifierSettings) -> None:
        self._folder = settings.model
        self._revision = self._file_revision()
        self._model = load_model(self._folder)
        self._checked = time.monotonic()
        self._time_s = self._started_s = 0.0
        self._variant: Variant | None = None
        self._scorers: dict[int, PersonScorer] = {}

    @property
    def needs_objects(self) -> bool:
        return self._model.variant(FINGERPRINT).needs_objects

    @property
    def classes(self) -> list[ScoredClass]:
        return self._model.classes

    def process(self, features: PairFeatures, frame: Frame | None = None) -> Interactions:
        self._reload_if_changed()
        variant = self._model.variant(features.extractor)
        elapsed_s, self._time_s = features.time_s - self._time_s, features.time_s
        if variant is not self._variant or elapsed_s < 0:
            self._variant, self._scorers, self._started_s = variant, {}, features.time_s + START_S
            self._warn_of_other_extractor(features.extractor)
        self._scorers = {
            person.body.id: self._scorers.get(person.body.id) or PersonScorer(variant)
            for person in features.people
        }
        is_photo = frame is not None and frame.is_photo
        doubtful = _doubtful_postures(features, self._started_s)
        people = (
            self._scorers[person.body.id].score(
                person, max(elapsed_s, 0), () if is_photo else doubts
            )
            for person, doubts in zip(features.people, doubtful, strict=True)
        )
        return Interactions(
            features.time_s,
            features.image_size,
            variant.threshold,
            tuple(people),
            features.quarter_turns,
        )

    def _warn_of_other_extractor(self, extractor: str) -> None:
        if extractor and self._model.extractor not in ("", extractor):
            log.warning(
                "%s was fitted on another appearance extractor, so only its geometry is used",
                model_file(self._folder),
            )

    def _file_revision(self) -> int | None:
        path = model_file(self._folder)
        return path.stat().st_mtime_ns if path.is_file() else None

    def _reload_if_changed(self) -> None:
        if time.monotonic() - self._checked < RELOAD_CHECK_S:
            return
        self._checked = time.monotonic()
        if (revision := self._file_revision()) != self._revision:
            self._revision = revision
            try:
                self._model = load_model(self._folder)
                log.info("Loaded the new %s", model_file(self._folder))
            except UserError as error:
                log.warning("Keeping the model in use: %s", error)
