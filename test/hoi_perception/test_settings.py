"""The tables that choose each network and the classifier."""

from pkgutil import resolve_name

import numpy as np
import pytest

from hoi_perception import settings as tables
from hoi_perception.networks.interfaces import RawDetections
from hoi_perception.pipeline import FeaturePipeline
from hoi_perception.records import Frame, ScoreThresholds
from hoi_perception.settings import PerceptionSettings

TABLES = (tables.DETECTORS, tables.APPEARANCE_NETWORKS, tables.POSE_ESTIMATORS, tables.CLASSIFIERS)


class OnePerson:
    thresholds = ScoreThresholds()

    def __init__(self, settings):
        pass

    def detect(self, image, is_region=False):
        return RawDetections(("person",), np.array([0.6]), np.array([[20.0, 10, 90, 110]]))


@pytest.mark.parametrize("factory", [each for table in TABLES for each in table.values()])
def test_every_factory_exists(factory):
    assert callable(resolve_name(factory))


@pytest.mark.parametrize(("appearance", "length"), [("siglip", 768), ("none", 0)])
def test_a_new_detector_is_one_line_and_works_with_any_appearance(monkeypatch, appearance, length):
    monkeypatch.setattr(tables, "OnePerson", OnePerson, raising=False)
    monkeypatch.setitem(tables.DETECTORS, "mine", "hoi_perception.settings:OnePerson")
    pipeline = FeaturePipeline(PerceptionSettings(detector="mine", appearance=appearance))
    (person,) = pipeline.process(Frame("", 0, 0.0, np.zeros((120, 160, 3), np.uint8)))[1].people
    assert len(person.groups["appearance"]) == length
