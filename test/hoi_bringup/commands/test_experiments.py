"""The paper's experiments and its preset, on a small part of the real data."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hoi_bringup.commands.experiments import command as experiments
from hoi_perception.learning.experiments import photos
from hoi_perception.learning.experiments.cross_validation import cross_validate
from hoi_perception.learning.training.extraction import PhotoFeatures
from hoi_perception.learning.training.labelled_people import read_people
from hoi_perception.learning.training.recipes import PAPER
from hoi_perception.networks.detr.detector import DetrDetector
from hoi_perception.settings import PerceptionSettings

PRESET = Path(__file__).parents[3] / "config" / "paper.yaml"
ACTIONS = ("drinking", "using_a_computer", "applauding")
CLIPS = ("subject1_adl16.mp4", "subject3_adl07.mp4")


def write_part(table, folder, keep):
    header, *rows = table.read_text().splitlines()
    rows = keep(rows)
    for name in {row.split(",")[0] for row in rows}:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(table.parent / name)
    (folder / table.name).write_text("\n".join([header, *rows]))


@pytest.fixture(scope="module")
def little(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_part(
        data / "photos/train.csv",
        folder / "photos",
        lambda rows: [row for name in ACTIONS for row in [r for r in rows if name in r][:8]],
    )
    write_part(
        data / "clips/labels.csv",
        folder / "clips",
        lambda rows: [row for row in rows if row.startswith(CLIPS)],
    )
    return folder


def test_one_command_prints_every_table(little, monkeypatch, capsys):
    monkeypatch.setattr(photos, "FRAME_SIZE_PHOTOS", (2, 1))
    monkeypatch.setattr(photos, "TRAINING_SIZES", {9: "-"})
    experiments(little, cache=little / "cache")
    output = capsys.readouterr().out
    assert all(f"(table {number})" in output for number in (6, 4, 2, 8, 9))
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in output.splitlines()]
    cells = {row[0]: row[1:] for row in rows if row}
    assert float(cells["Ours"][2].split()[0]) > 80
    mean_aps = [cells[size][-1].split(" / ")[1] for size in ("1920x1080", "640x480")]
    assert mean_aps == ["100.0", "100.0"]
    assert cells["subject1"][0] == "subject3"


def test_an_ablated_model_lacks_the_variable_and_folds_are_even(little):
    people = read_people(little / "photos/train.csv")
    examples = PhotoFeatures(PerceptionSettings(), little / "cache").examples(people, "near")
    fitted = cross_validate(
        PAPER.without("d_so"), examples, DetrDetector.thresholds.confident_object
    )
    groups = {part.group for head in fitted.variants[0].heads for part in head.inputs.parts}
    assert groups == {"c_o", "s_o", "c_h", "c_s", "d_s"}
    assert sorted(fitted.folds[person] for person in people[:8]) == [0, 0, 1, 1, 2, 2, 3, 3]


def test_the_preset_runs_yolo_mediapipe_and_the_papers_features(little, data, tmp_path):
    pytest.importorskip("mediapipe")

    def hoi(*arguments):
        command = [sys.executable, "-m", "hoi_bringup", *map(str, arguments)]
        subprocess.run(command, check=True, cwd=tmp_path)

    yolo = next((data / "models").glob("*/metadata.yaml")).parent
    recipe = "--features", "paper", "--detector", yolo, "--pose", "mediapipe"
    hoi("train", little / "photos/train.csv", *recipe, "--out", "paper_model")
    (tmp_path / "desks").mkdir()
    for photo in little.glob("photos/train/using_a_computer*"):
        shutil.copy(photo, tmp_path / "desks")
    (tmp_path / "site.yaml").write_text(PRESET.read_text().replace("source: 0", "source: desks"))
    hoi("run", "--site", "site.yaml", "--detector", yolo, "--out", "out")
    frames = map(json.loads, (tmp_path / "out/frames.jsonl").read_text().splitlines())
    people = [person for frame in frames for person in frame["people"]]
    assert "working" in {each["verb"] for person in people for each in person["interactions"]}
