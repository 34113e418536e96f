"""Our graphs against Hugging Face's PyTorch models, which share only the weights with them."""

import re
import sys

import cv2
import numpy as np
import pytest
from safetensors.numpy import load_file

from hoi_perception.classes import CATEGORIES
from hoi_perception.geometry import boxes
from hoi_perception.networks import assets
from hoi_perception.networks.detr import detector as detr
from hoi_perception.networks.runtime import ov
from hoi_perception.networks.siglip import embedder
from hoi_perception.networks.siglip import text as captions
from hoi_perception.settings import DetectionSettings

PHOTOS = ["phoning", "drinking", "using_a_computer"]
PIXELS = 512 * 384


@pytest.fixture(scope="module")
def transformers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "torchvision", None)  # It does not import beside CPU PyTorch.
        with pytest.importorskip("torch").no_grad():
            yield pytest.importorskip("transformers")


@pytest.fixture(scope="module")
def photos(data):
    return [cv2.imread(str(min((data / "photos/train").glob(f"{name}_*")))) for name in PHOTOS]


def backbone_name(timm_name):
    name = re.sub(r"^conv1", "embedder.embedder.convolution", timm_name)
    name = re.sub(r"^bn1", "embedder.embedder.normalization", name)
    name = re.sub(r"^layer(\d)", lambda m: f"encoder.stages.{int(m[1]) - 1}.layers", name)
    name = re.sub(r"conv(\d)", lambda m: f"layer.{int(m[1]) - 1}.convolution", name)
    name = re.sub(r"bn(\d)", lambda m: f"layer.{int(m[1]) - 1}.normalization", name)
    name = name.replace("downsample.0", "shortcut.convolution")
    return name.replace("downsample.1", "shortcut.normalization")


@pytest.fixture(scope="module")
def reference_detr(transformers):
    import torch

    prefix = "model.backbone.conv_encoder.model."
    weights = {
        prefix + backbone_name(name.removeprefix(prefix)) if name.startswith(prefix) else name: (
            torch.from_numpy(values)
        )
        for name, values in load_file(assets.fetch(assets.DETR)).items()
    }
    backbone = transformers.ResNetConfig(out_features=["stage4"])
    config = transformers.DetrConfig(backbone_config=backbone, num_labels=91)
    model, report = transformers.DetrForObjectDetection.from_pretrained(
        None, config=config, state_dict=weights, output_loading_info=True
    )
    assert not report["missing_keys"]

    def detect(photo):
        rgb = detr.inputs(photo, PIXELS)[0] / 255
        pixels = (rgb - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        output = model.eval()(torch.tensor(pixels, dtype=torch.float32).permute(0, 3, 1, 2))
        return output.logits[0].softmax(-1).numpy(), output.pred_boxes[0].numpy()

    return detect


def test_the_exact_detr_graph_is_the_same_network(reference_detr, photos):
    graph = detr.NETWORK.build(detr.NETWORK.layers(None))
    exact = ov.Core().compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    ours = exact(detr.inputs(photos[0], PIXELS))
    for index, theirs in enumerate(reference_detr(photos[0])):
        np.testing.assert_allclose(ours[index][0], theirs, atol=2e-3)


def test_the_int8_detector_finds_what_the_reference_is_sure_of(reference_detr, photos):
    detector, compared = detr.DetrDetector(DetectionSettings(detector_pixels=PIXELS)), 0
    for photo in photos:
        found = detector.detect(photo)
        probabilities, fractions = reference_detr(photo)
        for query, category in zip(*np.nonzero(probabilities[:, :91] > 0.95), strict=True):
            centre, half = fractions[query, :2], fractions[query, 2:] / 2
            xyxy = np.concatenate([centre - half, centre + half]) * (photo.shape[1::-1] * 2)
            same = (np.array(found.names) == CATEGORIES[category]) & (found.scores > 0.7)
            assert boxes.iou(xyxy[None], found.xyxy[same]).max(initial=0) > 0.8
            compared += 1
    assert compared >= 5


def test_appearance_and_captions_are_siglips(transformers, photos):
    import torch

    weights = load_file(assets.fetch(embedder.WEIGHTS))
    model = transformers.SiglipModel.from_pretrained(
        None,
        config=transformers.SiglipConfig(),
        state_dict={name: torch.from_numpy(values) for name, values in weights.items()},
    ).eval()
    extractor = embedder.SiglipEmbedder(DetectionSettings())
    for photo in photos:
        side = min(photo.shape[:2])
        square = photo[:side, :side]
        rgb = cv2.resize(square, (224, 224), interpolation=cv2.INTER_AREA)[None, :, :, ::-1]
        pixels = torch.tensor(rgb / 127.5 - 1, dtype=torch.float32).permute(0, 3, 1, 2)
        theirs = model.vision_model(pixel_values=pixels).pooler_output[0].numpy()
        ours = extractor.embed(square, np.array([[0.0, 0, side, side]]))[0]
        assert ours @ theirs / np.linalg.norm(theirs) > 0.8  # Unrelated photos give about 0.5.
    a_man = torch.tensor([[262, 266, 847, *[1] * 61]])
    theirs = model.text_model(input_ids=a_man).pooler_output[0].numpy()
    assert captions.embedded("a man") @ theirs / np.linalg.norm(theirs) > 0.99
