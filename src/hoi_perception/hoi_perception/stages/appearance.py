"""The appearance stage: a vector for each tracked person, renewed when the hands or head move."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name

import cv2
import numpy as np

from hoi_perception.geometry.turns import Turn
from hoi_perception.networks.interfaces import AppearanceNetwork
from hoi_perception.networks.runtime import STREAMS
from hoi_perception.records import Bodies, Body, Frame
from hoi_perception.settings import APPEARANCE_NETWORKS, AppearanceSettings
from hoi_perception.stages.budget import Budget
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.per_thread import per_thread

QUICK, USUAL, STILL = 0.4, 0.94, 2.05
"""In keyframe intervals: the wait for an embedding after a big move, a small one, and none."""
BIG_MOVE, SMALL_MOVE = 0.35, 0.1
"""Of a hand or the head, in shoulder widths."""
CHANGED_LEVELS = 16
EMBEDDINGS_PER_INTERVAL, BURST = 1.1, 4
CAMERA_HZ, CAMERA_BURST = 12, 6
"""For all people together. In a crowd, those who have waited longest go first."""
LIVE_JOBS = 1
"""Live, no more are under way at once, so a slow machine renews everyone less often."""

Embeddings = tuple[Future[Floats], ...]
"""One for each person, finished or not."""


class NoAppearance:
    """Gives empty vectors, so the classifier uses geometry only."""

    fingerprint = ""

    def __init__(self, _settings: AppearanceSettings) -> None:
        pass

    def embed(self, image: Image, people_xyxy: Floats) -> Floats:
        return np.empty((len(people_xyxy), 0), dtype=np.float32)


class _Person:
    """The embeddings of one person, and how they looked at the latest."""

    gesture: Floats
    xyxy: Floats
    patch: Image
    checked: Body
    moved: float
    has_changed: bool

    def __init__(self, interval_s: float) -> None:
        self.interval_s = interval_s
        self.budget = Budget(EMBEDDINGS_PER_INTERVAL / interval_s, BURST)
        self.embedded_s = -math.inf
        self.count = 0
        self.embeddings: Embeddings = ()
        """The latest, after the one before it."""

    def is_due(self, body: Body, frame: Frame) -> bool:
        waited = abs(frame.time_s - self.embedded_s) / self.interval_s
        if waited < QUICK or not self.budget.has(frame.time_s):
            return False
        if waited >= STILL:
            return True
        if body is not self.checked:  # The tracker gives a new one when the pixels change.
            self.checked, self.moved = body, float(np.abs(body.gesture - self.gesture).max())
            change = cv2.norm(_patch(frame.image, self.xyxy), self.patch, cv2.NORM_INF)
            self.has_changed = self.moved > SMALL_MOVE or change > CHANGED_LEVELS
        return self.moved > BIG_MOVE or (self.has_changed and waited >= USUAL)

    def note_embedding(self, body: Body, frame: Frame, embedding: Future[Floats]) -> None:
        self.embeddings, self.count = (*self.embeddings[-1:], embedding), self.count + 1
        self.embedded_s, self.gesture, self.xyxy = frame.time_s, body.gesture, body.xyxy
        self.patch = _patch(frame.image, body.xyxy)
        self.checked, self.moved, self.has_changed = body, 0.0, False
        self.budget.spend()


def _patch(image: Image, xyxy: Floats) -> Image:
    x0, y0, x1, y1 = xyxy.astype(int).tolist()
    crop = image[min(y0, len(image) - 1) : y1 + 1, min(x0, image.shape[1] - 1) : x1 + 1]
    return np.asarray(
        cv2.resize(cv2.resize(crop, (64, 64)), (16, 16), interpolation=cv2.INTER_AREA)
    )


class AppearanceStage:
    """`start` may run frames ahead of `finish`, in another thread."""

    def __init__(self, settings: AppearanceSettings, live: bool = False) -> None:
        self.live = live
        self.oldest_s = 0.0
        """The age of the stalest vector."""
        self._settings = settings
        factory = resolve_name(APPEARANCE_NETWORKS[settings.appearance])
        self._network: Callable[[], AppearanceNetwork] = per_thread(partial(factory, settings))
        self._fingerprint = self._network().fingerprint
        self._pool = ThreadPoolExecutor(STREAMS, "appearance")
        self._budget = Budget(CAMERA_HZ, CAMERA_BURST)
        self._people: dict[int, _Person] = {}
        self._finished: tuple[Embeddings, Floats] = (), np.empty((0, 0), dtype=np.float32)

    def process(self, frame: Frame, bodies: Bodies) -> Bodies:
        return self.finish(bodies, self.start(frame, bodies))

    def start(self, frame: Frame, bodies: Bodies) -> Embeddings:
        interval_s = self._settings.keyframe_interval_s
        people = [self._people.get(body.id) or _Person(interval_s) for body in bodies.people]
        pairs = list(zip(people, bodies.people, strict=True))
        self._people = {body.id: person for person, body in pairs}
        for person, body in sorted(pairs, key=lambda pair: pair[0].embedded_s):
            must = not person.embeddings or self._settings.every_frame
            if must or (self._has_room(frame.time_s) and person.is_due(body, frame)):
                self._submit(person, body, frame, Turn(bodies.quarter_turns, frame.size))
        self.oldest_s = max((frame.time_s - person.embedded_s for person in people), default=0)
        blocks = not self.live or self._settings.every_frame
        return tuple(p.embeddings[-1 if blocks or p.embeddings[-1].done() else 0] for p in people)

    def finish(self, bodies: Bodies, embeddings: Embeddings) -> Bodies:
        if embeddings != self._finished[0]:
            vectors = [embedding.result() for embedding in embeddings]
            self._finished = (
                embeddings,
                np.array(vectors) if vectors else np.empty((0, 0), np.float32),
            )
        return replace(bodies, appearance=self._finished[1], extractor=self._fingerprint)

    def _has_room(self, time_s: float) -> bool:
        if self.live:
            latest = (
                embedding
                for person in self._people.values()
                for embedding in person.embeddings[-1:]
            )
            if sum(not embedding.done() for embedding in latest) >= LIVE_JOBS:
                return False
        return self._budget.has(time_s)

    def _submit(self, person: _Person, body: Body, frame: Frame, turn: Turn) -> None:
        # Every other crop is mirrored, so that the classifier's average over time has two views.
        embedding = self._pool.submit(
            self._embed, frame.image, body.xyxy, turn, person.count % 2 == 1
        )
        person.note_embedding(body, frame, embedding)
        self._budget.spend()

    def _embed(self, image: Image, xyxy: Floats, turn: Turn, is_mirrored: bool) -> Floats:
        image, xyxy = turn.image(image), turn.boxes(xyxy)
        if is_mirrored:
            x0, y0, x1, y1 = xyxy
            image, xyxy = image[:, ::-1], np.array([turn.size[0] - x1, y0, turn.size[0] - x0, y1])
        return np.asarray(self._network().embed(image, xyxy[None])[0])
