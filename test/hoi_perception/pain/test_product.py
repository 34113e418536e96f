"""A small model is fitted to real images, then exported and used as a user would use it."""

import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

from hoi_perception.geometry.boxes import iou
from hoi_perception.networks import runtime
from hoi_perception.networks.pain import runner
from hoi_perception.networks.pain.runner import ExportedPain
from hoi_perception.pain.data.detections import detections_in
from hoi_perception.pain.model.checkpoint import EagerPain
from hoi_perception.pain.model.export import export
from hoi_perception.pipeline import Pipeline
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.photos import read_photo
from hoi_perception.util.errors import UserError
from pain_examples import hoi, write_json
from video_writing import hand_held, write_video

SMALL = "--queries=8", "--encoder-layers=1", "--decoder-layers=1", "--short-side=192"
FITTING = "--epochs=120", "--rate=3e-4", "--new-rate=1e-3", "--held-out=0", "--no-augment"
VERBS = "talk_on_phone instr", "work_on_computer instr", "skateboard instr", "ski instr"


@pytest.fixture(scope="module")
def chosen(data):
    """For each verb, the first training image that shows one actor, whom the detector finds."""
    records = json.loads((data / "vcoco/images.json").read_text())

    def is_found(record):
        found = detections_in(data / "vcoco/images" / record["file_name"]).people_xyxy
        return (iou(np.array([record["triplets"][0]["human"]]), found) > 0.7).any()

    return [
        next(
            record
            for record in records
            if record["split"] != "test"
            and any(each["verb"] == verb for each in record["triplets"])
            and len({tuple(each["human"]) for each in record["triplets"]}) == 1
            and is_found(record)
        )
        for verb in VERBS
    ]


@pytest.fixture(scope="module")
def model(data, chosen, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    labels = write_json(folder / "labels.json", chosen)
    images = "--images", data / "vcoco/images"
    hoi("pain", "train", labels, *images, "--preset=cpu", *SMALL, *FITTING, "--out", folder)
    with pytest.raises(UserError, match=f"run `hoi pain export {folder}`"):
        Pipeline(PerceptionSettings(classifier="pain", model=folder))
    hoi("pain", "export", folder)
    return folder


def test_static_shapes_for_an_npu_give_the_same_result(model, caller, monkeypatch):
    image, keypoints = read_photo(caller), detections_in(caller).keypoints
    usual = runner.ExportedPain(model, "CPU").run(image, keypoints)
    monkeypatch.setattr(runner, "needs_static_shapes", lambda _: True)
    # The CPU plugin crashes while it fuses this graph with static shapes, and the unfused graph
    # is wrong in BF16. An NPU has its own compiler.
    unfused = {"SNIPPETS_MODE": "DISABLE", "INFERENCE_PRECISION_HINT": "f32"}
    monkeypatch.setattr(runtime, "_config", lambda *_: unfused)
    network = runner.ExportedPain(model, "CPU")
    assert network.run(image, keypoints).verbs == pytest.approx(usual.verbs, abs=0.05)
    (request,) = network._requests.values()
    assert not request.get_compiled_model().get_runtime_model().is_dynamic()


@pytest.fixture
def caller(data, chosen):
    return data / "vcoco/images" / chosen[0]["file_name"]


@pytest.fixture
def clip(caller, tmp_path):
    image = read_photo(caller)
    even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2].copy()
    return write_video(tmp_path / "call.mp4", hand_held(even, 12), [step / 5 for step in range(12)])


def episodes(out):
    events = map(json.loads, (out / "events.jsonl").read_text().splitlines())
    return {(event["verb"], event["object"]) for event in events}


@pytest.mark.parametrize("file", ["model.safetensors", "model.xml"])
def test_it_fits_its_images_and_draws_them(model, file, data, caller, tmp_path):
    labels = "--annotations", model / "labels.json"
    hoi("pain", "predict", model / file, data / "vcoco/images", *labels, "--out", tmp_path)
    result = hoi(
        "pain", "score", *labels, "--predictions", tmp_path / "predictions.jsonl", "--json"
    )
    assert json.loads(result)["scenario_1"] >= 95
    drawn = cv2.imread(str(tmp_path / f"{caller.name}.triplets.jpg"))
    assert (cv2.absdiff(drawn, read_photo(caller)) > 60).mean() > 0.005


def test_the_export_agrees_with_pytorch_at_any_size_and_head_count(model, caller, tmp_path):
    eager, image, keypoints = EagerPain(model), read_photo(caller), detections_in(caller).keypoints
    exported = ExportedPain(export(model / "model.safetensors", tmp_path, False, []), "CPU")
    for scene in (image, keypoints), (image[:150], keypoints[:0]), (image, keypoints.repeat(9, 0)):
        for ours, theirs in zip(exported.run(*scene), eager.run(*scene), strict=True):
            assert np.abs(ours - theirs).mean() < 0.01


def test_int8_from_the_users_own_images_finds_the_same_triplet(model, caller, tmp_path):
    image, keypoints = read_photo(caller), detections_in(caller).keypoints
    exported = ExportedPain(export(model / "model.safetensors", tmp_path, True, [image]), "CPU")
    ours, theirs = (each.run(image, keypoints) for each in (exported, EagerPain(model)))
    sure = theirs.humans > 0.9
    assert sure.any()
    for our, their in zip(ours, theirs, strict=True):
        assert np.abs(our - their)[sure].max() < 0.1


def test_hoi_run_gives_the_episode_without_torch(model, clip, tmp_path):
    no_torch = "import sys; sys.modules['torch'] = None; from hoi_bringup.cli import main; main()"
    options = "--classifier=pain", "--model", model, "--out", tmp_path / "out"
    subprocess.run([sys.executable, "-c", no_torch, "run", clip, *options], check=True, timeout=600)
    assert ("calling", "cell phone") in episodes(tmp_path / "out")


def test_hoi_eval_scores_it(model, data, chosen, tmp_path):
    rows = ["file,label,x0,y0,x1,y1"]
    for record, label in zip(chosen, ("calling", "working", "none", "none"), strict=True):
        file, box = data / "vcoco/images" / record["file_name"], record["triplets"][0]["human"]
        rows.append(",".join(map(str, (file, label, *box))))
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    said = hoi("eval", tmp_path / "labels.csv", "--classifier=pain", "--model", model, "--json")
    assert json.loads(said)["interactions"]["mean_ap"]["value"] == 1


def test_a_launched_graph_gives_the_episode(model, clip, graph):
    out = graph.folder / "out"
    launch = graph.launch(
        "one_camera", source=clip, classifier="pain", model=model, lossless=True, out=out
    )
    assert launch.wait() == 0
    assert ("calling", "cell phone") in episodes(out)


def test_with_no_checkpoint_the_error_gives_the_command(tmp_path):
    for folder in (None, tmp_path):
        with pytest.raises(UserError, match="`hoi pain train LABELS --preset cpu --out"):
            Pipeline(PerceptionSettings(classifier="pain", model=folder))
