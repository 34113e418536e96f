import os
import shutil

import cv2
import numpy as np
import pytest

from hoi_perception.geometry import boxes
from hoi_perception.networks.runtime import ov
from hoi_perception.networks.yolo import checkpoint as yolo_checkpoint
from hoi_perception.networks.yolo import detector as yolo
from hoi_perception.networks.yolo.detector import SAME_OBJECT_IOU, YoloDetector, decoded
from hoi_perception.util.errors import UserError

NAMES = {0: "person", 1: "cell phone"}


@pytest.fixture(scope="module")
def exported(data):
    return data / "models" / "yolo11n_int8_openvino_model"


@pytest.fixture(scope="module")
def torch():
    yolo_checkpoint.ultralytics_tasks()
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def image():
    coarse = np.random.default_rng(0).integers(0, 256, (12, 16, 3), dtype=np.uint8)
    return cv2.resize(coarse, (640, 480))


@pytest.fixture(scope="module")
def checkpoint(torch, image, tmp_path_factory):
    """An untrained YOLOv5n whose scores depend on the image, under an awkward name."""
    torch.manual_seed(0)
    network = yolo_checkpoint.ultralytics_tasks().DetectionModel("yolov5n.yaml", nc=2)
    network.names = NAMES
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
            layer.weight.data[:] = 0.2
    for branch in network.model[-1].cv3:
        branch[-1].weight.data *= 20
    with torch.no_grad():
        network.train()(torch.from_numpy(as_ultralytics_feeds(image)))
    path = tmp_path_factory.mktemp("it") / "Ann's yolov5n.pt"
    torch.save({"model": network.eval()}, path)
    return path


def as_ultralytics_feeds(image):
    from ultralytics.data.augment import LetterBox

    return cv2.dnn.blobFromImage(LetterBox((640, 640))(image=image), 1 / 255, swapRB=True)


def assert_agrees_with_ultralytics(found, output, image, names, torch):
    from ultralytics.utils.nms import non_max_suppression
    from ultralytics.utils.ops import scale_boxes

    rows = non_max_suppression(torch.as_tensor(output), 0.3, SAME_OBJECT_IOU, max_time_img=60)[0]
    xyxy = scale_boxes((640, 640), rows[:, :4], image.shape).numpy()
    assert len(rows)
    for box, (score, index) in zip(xyxy, rows[:, 4:].tolist(), strict=True):
        is_same = (np.array(found.names) == names[int(index)]) & (abs(found.scores - score) < 0.1)
        assert boxes.iou(box[None], found.xyxy[is_same]).max() > 0.85


@pytest.mark.parametrize("turned", [False, True], ids=["wide", "tall"])
def test_an_openvino_export_gives_what_ultralytics_makes_of_it(data, exported, torch, turned):
    image = cv2.VideoCapture(str(data / "clips" / "subject1_adl10.mp4")).read()[1]
    image = np.ascontiguousarray(image[:, 400:850]) if turned else image
    found = YoloDetector(exported, "CPU").detect(image)
    output = ov.Core().compile_model(exported / "yolo11n.xml", "CPU")(as_ultralytics_feeds(image))
    assert_agrees_with_ultralytics(found, output[0], image, {0: "person"}, torch)
    assert (found.scores[np.array(found.names) == "person"] > 0.5).sum() == 1


def test_weak_objects_are_kept_under_their_coco_names(data, exported):
    detector = YoloDetector(exported, "CPU")
    photos = sorted((data / "photos" / "train").glob("phoning_*"))[:12]
    found = [detector.detect(cv2.imread(str(photo))) for photo in photos]
    assert "cell phone" in {name for each in found for name in each.names}
    assert 0.05 <= np.concatenate([each.scores for each in found]).min() < 0.1


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["pt", "onnx"])
def test_a_checkpoint_and_its_onnx_export_agree_with_pytorch(
    checkpoint, image, torch, form, tmp_path, monkeypatch
):
    path = checkpoint
    if form == "onnx":
        from ultralytics import YOLO

        path = shutil.copy(checkpoint, tmp_path / "net.pt")
        YOLO(path).export(format="onnx", dynamic=True, simplify=False)
        path = path.with_suffix(".onnx")
    exact = {"INFERENCE_PRECISION_HINT": "f32"}  # Random weights make much of BF16's rounding.
    monkeypatch.setattr(yolo, "compiled", lambda _, build, on: ov.compile_model(build(), on, exact))
    found = YoloDetector(path, "CPU").detect(image)
    with torch.no_grad():
        output = yolo_checkpoint.load(checkpoint)(torch.from_numpy(as_ultralytics_feeds(image)))
    assert_agrees_with_ultralytics(found, output[0], image, NAMES, torch)


@pytest.mark.parametrize("head", ["anchor-free", "objectness", "final"])
def test_every_head_gives_the_same_boxes(head):
    person, twin, phone = (
        [100, 100, 40, 80, 0.9, 0],
        [101, 100, 40, 80, 0.8, 0],
        [100, 100, 40, 80, 0, 0.1],
    )
    places = np.vstack([person, twin, phone, np.zeros((2000, 6))])
    output = {
        "anchor-free": places.T,
        "objectness": np.insert(places * [1, 1, 1, 1, 1 / 0.9, 1 / 0.9], 4, 0.9, axis=1),
        "final": np.vstack([[80, 60, 120, 140, 0.9, 0], [80, 60, 120, 140, 0.1, 1], places[-298:]]),
    }[head]
    classes, scores, xyxy = decoded(output.astype(np.float32), 2)
    assert classes.tolist() == [0, 1]
    assert scores == pytest.approx([0.9, 0.1])
    assert xyxy.tolist() == [[80, 60, 120, 140]] * 2


def test_a_checkpoint_cannot_run_code(torch, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"model": Trap()}, tmp_path / "trap.pt")
    with pytest.raises(UserError, match="safely"):
        YoloDetector(tmp_path / "trap.pt", "CPU")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("yolo11n.pt", "no such file"),
        ("text.onnx", "not a network"),
        ("text.pt", "not a checkpoint"),
        ("text.engine", "OpenVINO folder"),
        ("", "OpenVINO folder"),
    ],
)
def test_a_wrong_file_is_named_with_the_cause(tmp_path, name, cause):
    if name.startswith("text"):
        (tmp_path / name).write_text("Not RawDetections")
    with pytest.raises(UserError, match=cause) as refusal:
        YoloDetector(tmp_path / name, "CPU")
    assert str(refusal.value).startswith(str(tmp_path / name))
