"""Scores a model on labelled photos, with the same pipeline as `hoi run`."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hoi_perception.classes import Label
from hoi_perception.learning.evaluation.classes import Classes
from hoi_perception.learning.evaluation.report import Coverage, Report
from hoi_perception.learning.evaluation.samples import Sample, interaction_metrics, posture_metrics
from hoi_perception.learning.labels.files import LabelledPhoto, labelled_person
from hoi_perception.learning.training import degradation
from hoi_perception.pipeline import Pipeline
from hoi_perception.records import Frame, Person
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.photos import SUFFIXES, read_photo
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Subject:
    """One person in one photo, with the labels of all their rows."""

    labels: tuple[Label, ...]
    xyxy: Floats | None
    place: str


def photo_sample(
    classes: Classes, labels: Sequence[Label], person: Person | None, unit: int
) -> Sample:
    """Only the person's top class counts as reported. A posture says nothing of interactions."""
    truth, prediction = classes.truth(labels), classes.prediction([person] if person else [])
    if all(label.is_posture for label in labels):
        truth = replace(truth, judged=np.zeros_like(truth.judged))
    return Sample(
        truth, replace(prediction, reported=prediction.reported[:1]), person is None, unit
    )


def evaluate_photos(
    photos: Sequence[LabelledPhoto],
    settings: PerceptionSettings,
    far: bool = False,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Report:
    subjects = _subjects(photos, far)
    pipeline = Pipeline(settings)
    classes = Classes(pipeline.classes, (photo.label for photo in photos))
    shown: list[tuple[int, list[_Subject]]] = []

    def frames() -> Iterator[Frame]:
        for unit, (file, its_subjects) in enumerate(subjects.items()):
            try:
                image = read_photo(file)
            except UserError as error:
                _log.warning("%s: skipped a photo: %s", its_subjects[0].place, error)
                continue
            for view, in_it in _views(image, its_subjects, far):
                shown.append((unit, in_it))
                yield Frame(file.name, len(shown) - 1, 0.0, view, is_photo=True)

    samples = []
    for frame, interactions in pipeline.run(frames()):
        unit, in_it = shown[frame.index]
        people_xyxy = np.array([person.body.xyxy for person in interactions.people])
        for subject in in_it:
            index = labelled_person(people_xyxy, subject.xyxy)
            person = None if index is None else interactions.people[index]
            samples.append(photo_sample(classes, subject.labels, person, unit))
        on_progress((unit + 1) / len(subjects))
    read = len({unit for unit, _ in shown})
    coverage = Coverage(
        files=len(subjects),
        frames_read=read,
        frames_unreadable=len(subjects) - read,
        frames_scored=len({sample.unit for sample in samples if sample.is_scored}),
        people_missed=sum(sample.is_missed for sample in samples if sample.is_scored),
        other_labels=classes.other_labels,
    )
    return Report(
        kind="photos",
        coverage=coverage,
        interactions=interaction_metrics(samples, classes.names),
        posture=posture_metrics(samples),
    )


def _subjects(photos: Sequence[LabelledPhoto], far: bool) -> dict[Path, list[_Subject]]:
    rows: defaultdict[tuple[Path, bytes], list[LabelledPhoto]] = defaultdict(list)
    for photo in photos:
        if photo.file.suffix.lower() not in SUFFIXES:
            raise UserError(
                f"{photo.place}: {photo.file.name} is not a photo; "
                "labels of a recording need the columns start_s and end_s"
            )
        if far and photo.xyxy is None:
            raise UserError(f"{photo.place}: --far needs the person's box: x0, y0, x1, y1")
        rows[photo.file, b"" if photo.xyxy is None else photo.xyxy.tobytes()].append(photo)
    subjects = defaultdict(list)
    for (file, _), same in rows.items():
        labels = tuple(row.label for row in same)
        subjects[file].append(_Subject(labels, same[0].xyxy, same[0].place))
    return subjects


def _views(
    image: Image, subjects: list[_Subject], far: bool
) -> Iterator[tuple[Image, list[_Subject]]]:
    """A far view is scaled to suit one person, so each of them gets their own."""
    if not far:
        yield image, subjects
        return
    for subject in subjects:
        assert subject.xyxy is not None
        view, xyxy = degradation.far(image, subject.xyxy)
        yield view, [replace(subject, xyxy=xyxy)]
