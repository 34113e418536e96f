"""Runs detection and pose on labelled photos, just as `hoi run` would."""

import threading
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np

from hoi_perception.arrays import Floats, Image
from hoi_perception.detection.frame_detector import FrameDetector
from hoi_perception.features.stage import FeatureStage
from hoi_perception.inference import STREAMS
from hoi_perception.labels.people import labelled_person
from hoi_perception.progress import tracked
from hoi_perception.records import Bodies, Frame, PersonFeatures
from hoi_perception.settings import FeatureSettings
from hoi_perception.sources.photos import read_photo
from hoi_perception.tracking.stage import PoseStage
from hoi_perception.training import views
from hoi_perception.training.labelled import LabelledPerson

Viewer = Callable[[Image, Floats, np.random.Generator], views.View]
VIEWERS: dict[str, Viewer] = {
    "near": lambda image, xyxy, _: (image, xyxy),
    "far": lambda image, xyxy, _: views.far(image, xyxy),
    "room": views.room,
    "toppled": lambda image, xyxy, random: views.room(*views.toppled(image, xyxy), random),
}


@dataclass(frozen=True)
class Example:
    person: LabelledPerson
    view: str
    bodies: Bodies
    index: int | None
    """Which of the bodies is the labelled person; None if they were missed."""
    features: PersonFeatures | None


class Observer:
    """`cache` keeps coordinates and appearance vectors, by picture and settings, between runs."""

    def __init__(self, settings: FeatureSettings, cache: Path | None = None) -> None:
        self._settings = settings
        self._stages = threading.local()
        self._cached = joblib.Memory(cache, verbose=0).cache(_bodies, ignore=["stages"])

    def examples(
        self, people: Sequence[LabelledPerson], view: str, viewer: Viewer | None = None
    ) -> list[Example]:
        """One for each person, in order. `viewer` is needed for a view that is not in `VIEWERS`."""
        return self.of_views([(person, viewer or VIEWERS[view]) for person in people], view)

    def of_views(self, jobs: Sequence[tuple[LabelledPerson, Viewer]], view: str) -> list[Example]:
        pool = ThreadPoolExecutor(STREAMS)
        try:
            examples = pool.map(lambda job: self._example(job[0], job[1], view), jobs)
            return list(tracked(examples, f"Looking at photos ({view})", len(jobs)))
        finally:
            pool.shutdown(cancel_futures=True)

    def _example(self, person: LabelledPerson, viewer: Viewer, view: str) -> Example:
        def picture() -> views.View:
            image = read_photo(person.file)
            whole = (0, 0, image.shape[1], image.shape[0])
            random = np.random.default_rng(zlib.crc32(f"{person.file.name} {view}".encode()))
            return viewer(image, np.array(person.xyxy or whole, dtype=float), random)

        settings = self._settings
        key = (person.file.name, person.file.stat().st_size, person.xyxy, view)
        used = (settings.detector, settings.detector_pixels, settings.pose)
        bodies, xyxy = self._cached((*key, *used), lambda: (*self._thread_stages(), *picture()))
        found = np.array([body.xyxy for body in bodies.people]).reshape(-1, 4)
        index = labelled_person(found, xyxy if person.xyxy else None)
        features = None if index is None else FeatureStage().process(bodies).people[index]
        return Example(person, view, bodies, index, features)

    def _thread_stages(self) -> tuple[FrameDetector, PoseStage]:
        if not hasattr(self._stages, "detector"):
            self._stages.detector = FrameDetector(self._settings)
            self._stages.pose = PoseStage(self._settings)
        return self._stages.detector, self._stages.pose


def _bodies(
    key: tuple[object, ...], stages: Callable[[], tuple[FrameDetector, PoseStage, Image, Floats]]
) -> tuple[Bodies, Floats]:
    detector, pose, image, xyxy = stages()
    frame = Frame("", 0, 0.0, image, is_photo=True)
    pose.observe(detector.detect(frame, near_xyxy=xyxy))
    return pose.process(frame), xyxy
