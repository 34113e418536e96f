import numpy as np
import pytest

from hoi_perception.records import Detections, Frame
from hoi_perception.settings import PoseSettings
from hoi_perception.stages.tracking.stage import TrackingStage


@pytest.mark.parametrize(
    ("frame_times_s", "people"),
    [([100, 104, 108], 1), ([100, 0, 1], 0), ([100, 500, 501], 0)],
    ids=["a slow machine", "a jump back", "a jump forward"],
)
def test_a_late_detection_counts_unless_time_jumped_meanwhile(frame_times_s, people):
    stage = TrackingStage(PoseSettings())
    *earlier, last = (Frame("", 0, t, np.zeros((240, 320, 3), np.uint8)) for t in frame_times_s)
    for frame in earlier:
        stage.process(frame)
    stage.observe(
        Detections(100, np.array([[9.0, 9, 80, 200]]), np.ones(1), np.empty((1, 0)), "", ())
    )
    assert len(stage.process(last).people) == people
