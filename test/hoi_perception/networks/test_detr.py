import numpy as np
import pytest

from hoi_perception.networks.detr import detector as detr
from hoi_perception.settings import DetectionSettings


def test_the_detector_has_static_shapes_for_an_npu_and_finds_the_same(monkeypatch):
    image = np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8)
    settings = DetectionSettings(detector_pixels=256 * 192)
    dynamic = detr.DetrDetector(settings)
    dynamic.detect(image)
    usual = dynamic._request(()).get_output_tensor(0).data.copy()
    monkeypatch.setattr(detr, "needs_static_shapes", lambda _: True)
    detector = detr.DetrDetector(settings)
    detector.detect(image)
    (request,) = detector._requests.values()
    assert not request.get_compiled_model().get_runtime_model().is_dynamic()
    assert request.get_output_tensor(0).data == pytest.approx(usual, abs=0.05)
