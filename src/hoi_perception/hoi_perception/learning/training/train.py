"""From labelled photos and video to a model folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hoi_perception.classes import Label
from hoi_perception.learning.labels.files import Interval, read_labels
from hoi_perception.learning.training import copy_paste, recipes
from hoi_perception.learning.training.clips import Clip, ClipSamples, read_clips
from hoi_perception.learning.training.extraction import Example, FeatureCache, PhotoFeatures
from hoi_perception.learning.training.feature_augmentation import swapped
from hoi_perception.learning.training.labelled_people import (
    MODEL_LABELLED,
    LabelledPerson,
    read_people,
    stanford_people,
    vcoco_people,
)
from hoi_perception.learning.training.postures import Motions, extract_motions, with_motion
from hoi_perception.learning.training.samples import BACKGROUND_FILE, Sample, save_samples
from hoi_perception.learning.training.variant import Fit, fit_variant
from hoi_perception.networks.siglip.embedder import FINGERPRINT
from hoi_perception.settings import FeatureSettings
from hoi_perception.stages.classification.logistic.model import Model, save_model
from hoi_perception.stages.detection.detector import create_detector
from hoi_perception.util.errors import UserError

VIDEO_LABELS = ("homes/labels.csv", "lab/labels.csv")
FAR_EVERY = 2
IDLE = frozenset(map(Label, ("applauding", "smoking", "watching tv", "waving")))
"""Actions beside which a laptop or a bottle is plainly not in use."""
TOPPLE_EVERY = 3
BACKGROUND_PEOPLE = 600
WALKING_SHARE = 0.2


@dataclass(frozen=True)
class TrainingSet:
    examples: list[Example]
    motions: Motions | None = None
    clips: Sequence[Clip] = ()


def gather(data: Path, settings: FeatureSettings, cache: Path | None, augment: bool) -> TrainingSet:
    """`data` is a table of labelled photos, or the folder of public data."""
    people = _people(data)
    photo_features = PhotoFeatures(settings, cache)
    examples = photo_features.examples(people, "near")
    if augment:
        examples += _augmented(photo_features, examples)
    if not data.is_dir():
        return TrainingSet(examples)
    rows = read_labels(MODEL_LABELLED / "room.csv", data / "room")
    motions = extract_motions([row for row in rows if isinstance(row, Interval)], settings)
    tables = VIDEO_LABELS if augment and settings.appearance != "none" else ()
    store = FeatureCache(settings, cache)
    clips = [clip for table in tables for clip in read_clips(data / table, settings, store)]
    return TrainingSet(examples, motions, clips)


def _people(data: Path) -> list[LabelledPerson]:
    if not data.is_dir():
        return read_people(data)
    for needed in ("photos/train.csv", "vcoco/images.json", "room/one-by-one.mp4", *VIDEO_LABELS):
        if not (data / needed).is_file():
            raise UserError(f"{data} has no {needed}. For photos of your own, name their CSV file.")
    return stanford_people(data / "photos") + vcoco_people(data / "vcoco", ("train", "val"))


def _augmented(photo_features: PhotoFeatures, near: list[Example]) -> list[Example]:
    people = [example.person for example in near]
    # V-COCO's images are blurred as it is.
    sharp = [person for person in people if person.file.parent.parent.name != "vcoco"]
    degraded = photo_features.examples(sharp, "room")
    degraded += photo_features.examples(sharp[::FAR_EVERY], "far")
    upright = [person for person in people if Label("standing") in person.labels]
    toppled = photo_features.examples(upright[::TOPPLE_EVERY], "toppled")
    found = copy_paste.find_cutouts(near)
    idle = [
        (example.person, copy_paste.beside(example.features.body, found))
        for example in near
        if found and example.person.labels & IDLE
        if example.features and example.features.body.has_pose
    ]
    return [
        *degraded,
        *toppled,
        *photo_features.of_views(idle, "beside"),
        *swapped(near + degraded),
    ]


def train(
    data: Path,
    folder: Path,
    features: recipes.Features,
    settings: FeatureSettings,
    cache: Path | None = None,
) -> dict[str, Fit]:
    """Writes the model, and gives each variant's cross-validation by name."""
    is_paper = features is recipes.Features.PAPER
    training_set = gather(data, settings, cache, augment=not is_paper)
    seen = [example for example in training_set.examples if example.features]
    if not seen:
        raise UserError(f"none of the people that {data} labels was detected")
    extractor = "" if is_paper else seen[0].bodies.extractor
    least_score = create_detector(settings).thresholds.confident_object
    recipe = recipes.PAPER if is_paper else recipes.GEOMETRY
    geometry = fit_variant(recipe, training_set.examples, training_set.motions, least_score)
    fits = {"geometry only": geometry}
    if extractor:
        recipe = recipes.WITH_APPEARANCE
        if extractor != FINGERPRINT:  # Captions can only be compared with SigLIP's vectors.
            recipe = recipe.without("captions")
        fits["with appearance"] = fit_with_appearance(recipe, training_set)
    full = fits["with appearance"].variant if extractor else None
    save_model(
        Model(extractor=extractor, with_appearance=full, geometry_only=geometry.variant), folder
    )
    if extractor and training_set.motions:
        save_samples(folder / BACKGROUND_FILE, _background(training_set))
    return fits


def fit_with_appearance(recipe: recipes.Recipe, training_set: TrainingSet) -> Fit:
    video = ClipSamples(training_set.clips) if training_set.clips else None
    return fit_variant(recipe, training_set.examples, training_set.motions, video=video)


def _background(training_set: TrainingSet) -> list[Sample]:
    """Gives each photo motion features from video, or any movement would look like the class."""
    assert training_set.motions
    random = np.random.default_rng(0)
    people = [
        e.features for e in training_set.examples if e.features and e.view in ("near", "room")
    ]
    samples = []
    for index in random.permutation(len(people))[:BACKGROUND_PEOPLE]:
        pool = (
            training_set.motions.walking
            if random.random() < WALKING_SHARE
            else training_set.motions.still
        )
        samples.append(Sample(with_motion(people[index], pool, random), False, str(index)))
    return samples
