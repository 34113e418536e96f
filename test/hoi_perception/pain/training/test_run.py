"""The real command on made-up images, with OpenPose files for keypoints."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from graph import wait_until
from hoi_perception.pain.data.reading import read_dataset
from hoi_perception.pain.settings import DataSettings, Recipe
from hoi_perception.pain.training.machine import Machine
from hoi_perception.pain.training.schedule import Schedule
from pain_examples import hoi, triplet, write_lines, write_openpose

TINY = "--queries=4", "--encoder-layers=1", "--decoder-layers=1", "--short-side=64"


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    folder, random, images = tmp_path_factory.mktemp("images"), np.random.default_rng(0), {}
    for index in range(6):
        size = (60, 80, 3) if index % 2 else (80, 60, 3)
        cv2.imwrite(str(folder / f"{index}.png"), random.integers(255, size=size, dtype=np.uint8))
        write_openpose(
            folder / f"{index}_keypoints.json", random.uniform(1, 60, (index % 3, 25, 3))
        )
        both = [
            triplet("wiping", [5, 5, 40, 50], [20, 20, 30, 30]),
            triplet("waving", [9, 9, 50, 55]),
        ]
        images[f"{index}.png"] = both[: index % 3]
    labels = write_lines(folder / "labels.jsonl", images)
    return "pain", "train", str(labels), f"--openpose={folder}", *TINY


def weights(folder):
    return load_file(folder / "model.safetensors")


def losses(folder):
    return [float(row["loss"]) for row in csv.DictReader((folder / "losses.csv").open())]


def test_a_killed_run_ends_exactly_where_a_whole_one_does(train, tmp_path):
    """With all that is random: a trained trunk, augmentation and dropout."""
    command = *train, "--epochs=2", "--batch=2", "--held-out=0.3", "--out"
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    hoi(*command, whole)
    with subprocess.Popen([sys.executable, "-m", "hoi_bringup", *command, cut]) as process:
        wait_until((cut / "unfinished.safetensors").exists, "the first saved state")
        process.kill()
    assert "seed = 0, not 1" in hoi(*command, cut, "--seed=1", fails=True)
    assert "Resuming from step" in hoi(*command, cut)

    assert all(map(torch.equal, weights(whole).values(), weights(cut).values()))
    assert (whole / "losses.csv").read_text() == (cut / "losses.csv").read_text()
    assert cv2.imread(str(cut / "losses.png")).std() > 0
    assert "holds a finished model" in hoi(*command, cut, fails=True)


def test_two_processes_learn_what_one_does_with_twice_the_batch(train, tmp_path):
    command = *train, "--preset=cpu", "--epochs=4", "--held-out=0", "--precision=float32"
    hoi(*command, "--batch=6", "--out", tmp_path / "one")
    torchrun = sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"
    here = "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"
    said = subprocess.check_output(
        [*torchrun, *here, "-m", "hoi_bringup", *command, "--batch=3", "--out", tmp_path / "two"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        text=True,
        timeout=600,
    )
    assert said.count("on 2 x cpu") == 1
    one, two = losses(tmp_path / "one"), losses(tmp_path / "two")
    # Not to the digit: each process averages the class terms over its own images.
    assert two == pytest.approx(one, rel=0.1)
    assert two[-1] < 0.85 * two[0]


def test_processes_share_an_epoch_out(train):
    dataset = read_dataset(Path(train[2]), DataSettings())
    machines = [Machine(torch.device("cpu"), torch.float32, rank, 2) for rank in (0, 1)]
    shares = [Schedule(dataset, np.arange(6), Recipe(batch=1), m).batches(0) for m in machines]
    assert sorted(batch[0][0] for share in shares for batch in share) == [*range(6)]
