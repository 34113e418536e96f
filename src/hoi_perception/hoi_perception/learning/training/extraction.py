"""Runs detection and pose on labelled photos, just as `hoi run` would."""

import logging
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import joblib
import numpy as np

from hoi_perception.learning.labels.files import labelled_person
from hoi_perception.learning.training import degradation
from hoi_perception.learning.training.labelled_people import LabelledPerson
from hoi_perception.networks import assets
from hoi_perception.networks.runtime import STREAMS
from hoi_perception.records import Bodies, Frame, PersonFeatures
from hoi_perception.settings import FeatureSettings
from hoi_perception.sources.photos import read_photo
from hoi_perception.stages.appearance import AppearanceStage
from hoi_perception.stages.detection.detector import FrameDetector
from hoi_perception.stages.features.stage import FeatureStage
from hoi_perception.stages.privacy import PrivacyMask
from hoi_perception.stages.tracking.stage import TrackingStage
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError
from hoi_perception.util.per_thread import per_thread
from hoi_perception.util.terminal import with_progress

Entry = TypeVar("Entry")
ViewMaker = Callable[[Image, Floats, np.random.Generator], degradation.View]
Extracted = tuple[Bodies, Floats] | UserError
"""The tracked bodies and the labelled person's box, or why the photo cannot be read."""
VIEWS: dict[str, ViewMaker] = {
    "near": lambda image, xyxy, _: (image, xyxy),
    "far": lambda image, xyxy, _: degradation.far(image, xyxy),
    "room": degradation.room,
    "toppled": lambda image, xyxy, random: degradation.room(
        *degradation.toppled(image, xyxy), random
    ),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    person: LabelledPerson
    view: str
    bodies: Bodies
    features: PersonFeatures | None
    """None if the labelled person was missed."""


class FeatureCache:
    """Keeps coordinates and appearance vectors between runs, if it has a folder."""

    def __init__(self, settings: FeatureSettings, folder: Path | None) -> None:
        self._cached = joblib.Memory(folder, verbose=0).cache(_compute, ignore=["compute"])
        self._method = (
            settings.model_dump(include=set(FeatureSettings.model_fields)),
            _code_digest(),
        )

    def get(self, file: Path, details: tuple[object, ...], compute: Callable[[], Entry]) -> Entry:
        entry: Entry = self._cached(
            (file.name, assets.hash_of(file), details, self._method), compute
        )
        return entry


class PhotoFeatures:
    def __init__(self, settings: FeatureSettings, cache: Path | None = None) -> None:
        self._settings, self._cache = settings, FeatureCache(settings, cache)
        self._stages = per_thread(
            lambda: (FrameDetector(settings), TrackingStage(settings), AppearanceStage(settings))
        )

    def examples(
        self, people: Sequence[LabelledPerson], view: str, make_view: ViewMaker | None = None
    ) -> list[Example]:
        """`make_view` is needed for a view that is not in `VIEWS`."""
        return self.of_views([(person, make_view or VIEWS[view]) for person in people], view)

    def of_views(
        self, jobs: Sequence[tuple[LabelledPerson, ViewMaker]], view: str
    ) -> list[Example]:
        """In order, without the people whose photo cannot be read."""
        pool = ThreadPoolExecutor(STREAMS)
        try:
            examples = pool.map(lambda job: self._example(job[0], job[1], view), jobs)
            return list(
                filter(None, with_progress(examples, f"Extracting features ({view})", len(jobs)))
            )
        finally:
            pool.shutdown(cancel_futures=True)

    def _example(self, person: LabelledPerson, make_view: ViewMaker, view: str) -> Example | None:
        seen = self._cache.get(
            person.file, (person.xyxy, view), lambda: self._detect(person, make_view, view)
        )
        if isinstance(seen, UserError):
            log.warning("skipped a photo: %s", seen)
            return None
        bodies, xyxy = seen
        found = np.array([body.xyxy for body in bodies.people]).reshape(-1, 4)
        index = labelled_person(found, xyxy if person.xyxy else None)
        features = None if index is None else FeatureStage().process(bodies).people[index]
        return Example(person, view, bodies, features)

    def _detect(self, person: LabelledPerson, make_view: ViewMaker, view: str) -> Extracted:
        detector, tracking, appearance = self._stages()
        try:
            image = read_photo(person.file)
        except UserError as error:
            return error
        whole = (0, 0, image.shape[1], image.shape[0])
        random = np.random.default_rng(zlib.crc32(f"{person.file.name} {view}".encode()))
        image, xyxy = make_view(image, np.array(person.xyxy or whole, dtype=float), random)
        frame = PrivacyMask(self._settings).apply(Frame("", 0, 0.0, image, is_photo=True))
        tracking.observe(detector.detect(frame, near_xyxy=xyxy))
        return appearance.process(frame, tracking.process(frame)), xyxy


def _compute(key: tuple[object, ...], compute: Callable[[], Entry]) -> Entry:
    return compute()


def _code_digest() -> int:
    """Invalidates the cache when the code that computes its entries changes."""
    package = Path(__file__).parents[2]
    parts = (
        *("networks/**/*.py", "networks/*/*.safetensors", "records.py", "util/images.py"),
        *("sources/*.py", "geometry/*.py", "pipeline.py"),
        *("stages/*.py", "stages/detection/*.py", "stages/tracking/*.py"),
        *("learning/training/degradation.py", "learning/training/copy_paste.py"),
    )
    files = sorted(file for part in parts for file in package.glob(part))
    return zlib.crc32(b"".join(file.read_bytes() for file in files))
