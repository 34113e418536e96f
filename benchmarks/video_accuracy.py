"""Scores the default model's recipe on the labelled video, with each subject left out of training.

./hoi exec python benchmarks/video_accuracy.py DATA --cache FOLDER [--folds 5]
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import typer

from hoi_bringup.running.evaluation import Collector
from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.records import View
from hoi_mapping.settings.fusion import FusionSettings
from hoi_perception.learning.evaluation.activities import Record, activity_metrics
from hoi_perception.learning.evaluation.classes import Classes
from hoi_perception.learning.evaluation.recordings import RecordingScorer
from hoi_perception.learning.evaluation.text import activity_tables
from hoi_perception.learning.training.clips import Clip
from hoi_perception.learning.training.recipes import WITH_APPEARANCE
from hoi_perception.learning.training.train import TrainingSet, fit_with_appearance, gather
from hoi_perception.settings import ClassifierSettings, FeatureSettings
from hoi_perception.stages.classification.classifier import create_classifier
from hoi_perception.stages.classification.logistic.model import load_model, save_model
from hoi_perception.stages.features.stage import FeatureStage

FIRST_FIVE = ("calling", "holding cell phone", "reading", "drinking", "working")
LATER = ("eating", "writing", "waving", "lying")


def scored(clip: Clip, model: Path, all_clips: Sequence[Clip]) -> Record:
    classifier = create_classifier(ClassifierSettings(model=model))
    labels = (row.label for each in all_clips for row in each.intervals)
    scorer = RecordingScorer("", clip.intervals, Classes(classifier.classes, labels))
    features, fusion, collector = FeatureStage(), Fusion(FusionSettings()), Collector(scorer)
    for bodies in clip.frames:
        view = View("camera", classifier.process(features.process(bodies), None))
        fusion.observe(view)
        people, episodes = fusion.step()
        collector.add([view], people, episodes)
    collector.add([], people, fusion.finish())
    return scorer.record(has_lying=True)


def held_out(training_set: TrainingSet, folds: int) -> Iterator[tuple[Clip, Record]]:
    clips = training_set.clips
    subjects = sorted({str(clip.intervals[0].subject) for clip in clips})
    for fold in range(folds):
        left_out = [clip for clip in clips if clip.intervals[0].subject in subjects[fold::folds]]
        others = [clip for clip in clips if clip.intervals[0].subject not in subjects[fold::folds]]
        variant = fit_with_appearance(WITH_APPEARANCE, replace(training_set, clips=others)).variant
        with tempfile.TemporaryDirectory() as name:
            save_model(load_model(None).model_copy(update={"with_appearance": variant}), Path(name))
            yield from ((clip, scored(clip, Path(name), clips)) for clip in left_out)


def main(data: Path, cache: Path | None = None, folds: int = 5) -> None:
    by_set = defaultdict(list)
    for clip, record in held_out(gather(data, FeatureSettings(), cache, augment=True), folds):
        by_set[clip.intervals[0].file.parent.name].append(record)
    for name, records in by_set.items():
        for wanted in FIRST_FIVE, FIRST_FIVE + LATER:
            chosen = [
                replace(r, classes={k: v for k, v in r.classes.items() if k.startswith(wanted)})
                for r in records
            ]
            print(
                f"\n{name}, {len(wanted)} classes",
                *activity_tables(activity_metrics(chosen)),
                sep="\n",
            )


if __name__ == "__main__":
    typer.run(main)
