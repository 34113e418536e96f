"""`hoi pain`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from hoi_perception.networks.pain.card import EXPORT, Architecture, Benchmark, model_file
from hoi_perception.pain.data.reading import read_dataset
from hoi_perception.pain.scoring.report import ScoringSettings, as_text, score_file
from hoi_perception.pain.settings import DataSettings, KeypointSettings, Preset, Recipe, with_preset
from hoi_perception.settings import DeviceSettings
from hoi_perception.util.errors import UserError, import_extra

if TYPE_CHECKING:
    from hoi_perception.networks.pain.runner import Runner

CALIBRATION_PHOTOS = 64


def train(
    annotations: Annotated[Path, Argument(help="V-COCO, HICO-DET, or your own .jsonl or .csv.")],
    out: Annotated[Path, Option(help="The run's folder. The same command resumes it.")],
    images: Annotated[Path | None, Option(help="Default: the annotations' folder.")] = None,
    preset: Annotated[Preset | None, Option(help="Default: the paper's for this data.")] = None,
    *,
    data: DataSettings,
    keypoints: KeypointSettings,
    architecture: Architecture,
    recipe: Recipe,
) -> None:
    """Train a model, starting from DETR. An option that is given overrides the preset."""
    training = import_extra("hoi_perception.pain.training.run", extra="pain")
    dataset = read_dataset(annotations, data, images)
    preset = preset or ("hico-det" if dataset.benchmark == "hico-det" else "v-coco")
    settings = with_preset(preset, architecture, recipe)
    folder = images or annotations.parent
    training.train(dataset, folder, keypoints.openpose, *settings, out, _say)


def predict(
    model: Annotated[Path, Argument(help="A run's folder, its model.safetensors or model.xml.")],
    images: Annotated[Path, Argument(help="A photo, or a folder of photos.")],
    out: Annotated[Path, Option(help="Folder for predictions.jsonl and the drawings.")],
    annotations: Annotated[Path | None, Option(help="Only the images that it names.")] = None,
    draw: Annotated[bool, Option(help="Draw the likelier triplets on each photo.")] = True,
    *,
    data: DataSettings,
    keypoints: KeypointSettings,
    runtime: DeviceSettings,
) -> None:
    """Write and draw each photo's triplets. A folder's export is used if it has one."""
    from hoi_perception.pain import predicting

    photos = {path.name: path for path in _photos(images)} if annotations is None else {}
    if annotations:
        photos = {name: images / name for name in read_dataset(annotations, data, images).names}
    runner = _runner(model, runtime.device)
    if not (count := predicting.predict(runner, photos, keypoints.openpose, out, draw)):
        raise UserError(f"no photo could be read from {images}")
    _say(f"Wrote the triplets of {count} photos to {out / predicting.PREDICTIONS}")


def score(
    annotations: Annotated[Path, Option(help="The truth, in any format that `train` reads.")],
    predictions: Annotated[Path, Option(help="JSON Lines, as `predict` writes them.")],
    dataset: Annotated[Benchmark | None, Option(help="Whose rules. Default: the file's.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    *,
    data: DataSettings,
    scoring: ScoringSettings,
) -> None:
    """Score predictions by the official rules of V-COCO or HICO-DET, in percent."""
    truth = read_dataset(annotations, data)
    if dataset and dataset != truth.benchmark:
        if "v-coco" in (dataset, truth.benchmark) and dataset != "own":
            raise UserError(f"{annotations} has the verbs of {truth.benchmark}, not of {dataset}")
        truth = replace(truth, benchmark=dataset)
    result = score_file(truth, predictions, scoring)
    _say(json.dumps(result) if as_json else as_text(result))


def export(
    model: Annotated[Path, Argument(help="A run's folder, or its model.safetensors.")],
    out: Annotated[Path | None, Option(help="Default: beside the checkpoint.")] = None,
    int8: Annotated[bool, Option(help="Run the ResNet in 8 bits.")] = True,
    calibration: Annotated[
        Path | None, Option(help="Training photos, for INT8 of a ResNet that was not frozen.")
    ] = None,
) -> None:
    """Write an OpenVINO model, which runs without torch and serves `--classifier pain`."""
    from hoi_perception.sources.photos import read_photo

    checkpoint = model_file(model, exported=False)
    if out and (out / EXPORT).exists() and not out.samefile(checkpoint.parent):
        raise UserError(f"{out} holds an exported model already: give another --out")
    photos = _photos(calibration) if calibration else []
    samples = [read_photo(path) for path in photos[:: len(photos) // CALIBRATION_PHOTOS + 1]]
    exporter = import_extra("hoi_perception.pain.model.export", extra="pain")
    _say(f"Wrote {exporter.export(checkpoint, out or checkpoint.parent, int8, samples)}")


SUBCOMMANDS = (train, predict, score, export)


def _runner(model: Path, device: str) -> "Runner":
    from hoi_perception.networks.pain.runner import ExportedPain

    runner: Runner
    if model.suffix == ".xml" or (model / EXPORT).is_file():
        runner = ExportedPain(model, device)
    else:
        runner = import_extra("hoi_perception.pain.model.checkpoint", extra="pain").EagerPain(model)
    return runner


def _photos(path: Path) -> list[Path]:
    from hoi_perception.sources.photos import SUFFIXES
    from hoi_perception.util.files import in_natural_order

    files = in_natural_order(path) if not path.is_file() else [path]
    if not (photos := [file for file in files if file.suffix.lower() in SUFFIXES]):
        raise UserError(f"{path} is no photo and holds none")
    return photos


def _say(line: str) -> None:
    print(line, flush=True)
