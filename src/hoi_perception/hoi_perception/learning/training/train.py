"""From labelled photos to a model folder."""

from pathlib import Path

import numpy as np

from hoi_perception.learning.training import recipes
from hoi_perception.learning.training.postures import with_motion
from hoi_perception.learning.training.samples import BACKGROUND_FILE, Sample, save_samples
from hoi_perception.learning.training.training_set import Corpus, gather
from hoi_perception.learning.training.variant import Fit, fit_variant
from hoi_perception.networks.siglip.embedder import FINGERPRINT
from hoi_perception.settings import FeatureSettings
from hoi_perception.stages.classification.logistic.model import Model, save_model
from hoi_perception.stages.detection.frame_detector import create_detector
from hoi_perception.util.errors import UserError

BACKGROUND_PEOPLE = 600
WALKING_SHARE = 0.2


def train(
    data: Path,
    folder: Path,
    features: recipes.Features,
    settings: FeatureSettings,
    cache: Path | None = None,
) -> dict[str, Fit]:
    """Writes the model, and gives each variant's cross-validation by name."""
    is_paper = features is recipes.Features.PAPER
    corpus = gather(data, settings, cache, augment=not is_paper)
    seen = [example for example in corpus.examples if example.features]
    if not seen:
        raise UserError(f"nobody whose activity {data} labels was found in their photo")
    extractor = "" if is_paper else seen[0].bodies.extractor
    least_score = create_detector(settings).thresholds.confident_object
    recipe = recipes.PAPER if is_paper else recipes.GEOMETRY
    geometry = fit_variant(recipe, corpus.examples, corpus.motions, least_score)
    fits = {"geometry only": geometry}
    if extractor:
        recipe = recipes.WITH_APPEARANCE
        if extractor != FINGERPRINT:  # Captions can only be compared with SigLIP's vectors.
            recipe = recipe.without("captions")
        fits["with appearance"] = fit_variant(recipe, corpus.examples, corpus.motions)
    full = fits["with appearance"].variant if extractor else None
    save_model(
        Model(extractor=extractor, with_appearance=full, geometry_only=geometry.variant), folder
    )
    if extractor and corpus.motions:
        save_samples(folder / BACKGROUND_FILE, _background(corpus))
    return fits


def _background(corpus: Corpus) -> list[Sample]:
    """Photos stand still, so each borrows a motion: else any movement would look like the class."""
    assert corpus.motions
    random = np.random.default_rng(0)
    people = [e.features for e in corpus.examples if e.features and e.view in ("near", "room")]
    samples = []
    for index in random.permutation(len(people))[:BACKGROUND_PEOPLE]:
        pool = corpus.motions.walking if random.random() < WALKING_SHARE else corpus.motions.still
        samples.append(Sample(with_motion(people[index], pool, random), False, str(index)))
    return samples
