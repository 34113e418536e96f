"""What marking one episode as wrong does to the rest of its class, in one room.

python benchmarks/corrections.py DATA/lab

Each take of the footage shows one action. The shipped model's threshold is lowered, so that
look-alikes give false classes. For each of those it is corrected once, and all are scored again.
"""

import argparse
import csv
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from hoi_perception.classes import Label
from hoi_perception.learning.teaching.correction import correct
from hoi_perception.pipeline import FeaturePipeline
from hoi_perception.records import PersonFeatures
from hoi_perception.settings import FeatureSettings
from hoi_perception.sources.open import open_source
from hoi_perception.stages.classification.logistic.model import Model, load_model
from hoi_perception.stages.classification.logistic.scoring import PersonScorer

CLASSES = ("calling", "drinking", "waving")
"""Those that the footage has true examples of."""
THRESHOLD = 0.05
FRAME_S = 1 / 7
LEAST_FRAMES = 4
"""About as long as an episode needs to start."""


@dataclass(frozen=True)
class Take:
    action: str
    people: list[PersonFeatures]


def largest_people(path: Path) -> list[tuple[float, PersonFeatures]]:
    with open_source(str(path)) as source:
        results = FeaturePipeline(FeatureSettings()).run(source)
        return [(frame.time_s, each.largest) for frame, each in results if each.largest]


def read_takes(folder: Path) -> list[Take]:
    with (folder / "labels.csv").open() as file:
        rows = [r for r in csv.DictReader(file) if r["sure"] == "yes" and r["label"] != "footage"]
    seen = {name: largest_people(folder / name) for name in {row["file"] for row in rows}}
    return [
        Take(
            row["label"],
            [p for t, p in seen[row["file"]] if float(row["start_s"]) <= t <= float(row["end_s"])],
        )
        for row in rows
    ]


def reported(model: Model, take: Take) -> set[Label]:
    scorer = PersonScorer(model.variant(model.extractor))
    found = (each for person in take.people for each in scorer.score(person, FRAME_S).candidates)
    counts = Counter(Label(c.verb) for c in found if c.verb in CLASSES and c.score >= THRESHOLD)
    return {label for label, count in counts.items() if count >= LEAST_FRAMES}


def measure(takes: list[Take]) -> None:
    model, counts = load_model(None), Counter[tuple[str, str]]()
    eager = model.variant(model.extractor).model_copy(update={"threshold": THRESHOLD})
    model = model.model_copy(update={"with_appearance": eager})
    before = [reported(model, take) for take in takes]
    for wrong, labels in zip(takes, before, strict=True):
        for label in (each for each in labels if each.verb != wrong.action):
            with tempfile.TemporaryDirectory() as folder:
                correct(label, wrong.people, model.extractor, model, Path(folder))
                corrected = load_model(Path(folder))
            for take, found in zip(takes, before, strict=True):
                if label in found:
                    kind = "true" if take.action == label.verb else "other false"
                    kind = "repeated" if take.action == wrong.action else kind
                    kind = "marked" if take is wrong else kind
                    counts[kind, "before"] += 1
                    counts[kind, "after"] += label in reported(corrected, take)
    for kind in ("marked", "repeated", "other false", "true"):
        print(f"{kind}: {counts[kind, 'after']} of {counts[kind, 'before']} still reported")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    measure(read_takes(parser.parse_args().folder))
