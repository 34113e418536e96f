"""A real photo under the default model, with a drawn depth image."""

from dataclasses import replace

import numpy as np
import pytest

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.pipeline import Pipeline
from hoi_perception.records import Frame
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.photos import read_photo


@pytest.mark.parametrize(
    ("photo", "verb"), [("drinking_015", "drinking"), ("reading_008", "reading")]
)
def test_an_object_far_behind_the_hand_is_not_in_use(data, photo, verb):
    pipeline = Pipeline(PerceptionSettings())
    frame = Frame(photo, 0, 0.0, read_photo(data / f"photos/train/{photo}.jpg"), is_photo=True)
    x0, y0, x1, y1 = (
        pipeline.process(frame).people[0].interactions[0].object_xyxy.clip(0).astype(int)
    )
    width, height = frame.size
    matrix = np.array([[width, 0, width / 2], [0, width, height / 2], [0, 0, 1]])

    def verbs(object_m):
        depth_m = np.full((height, width), 2, np.float32)
        depth_m[y0:y1, x0:x1] = object_m
        measured = replace(
            frame, depth_m=depth_m, intrinsics=Intrinsics(frame.size, matrix, np.zeros(5))
        )
        return [each.verb for each in pipeline.process(measured).people[0].interactions]

    assert verb in verbs(1.9)
    assert verb not in verbs(3.5)
