import numpy as np

from hoi_perception.records import DetectionRequest, Frame
from hoi_perception.settings import DetectionSettings
from hoi_perception.stages.detection.schedule import HEARTBEAT_S, DetectionSchedule, tiles

VGA, FULL_HD = np.zeros((480, 640, 3), np.uint8), np.zeros((1080, 1920, 3), np.uint8)


def searches(schedule, times_s, image=VGA):
    asked = {time_s: schedule.next(Frame("", 0, time_s, image)) for time_s in times_s}
    return {time_s: request.region_xyxy for time_s, request in asked.items() if request}


def test_unasked_it_looks_at_the_start_and_at_each_heartbeat():
    found = searches(DetectionSchedule(DetectionSettings()), np.arange(0, 11, 0.125))
    assert found == {0: None, HEARTBEAT_S: None, 2 * HEARTBEAT_S: None}


def test_a_request_is_served_once_on_the_next_frame():
    schedule = DetectionSchedule(DetectionSettings())
    searches(schedule, [0, 0.1])
    schedule.request(DetectionRequest(region := np.array([1.0, 2, 30, 40])))
    assert searches(schedule, [0.2, 0.3]) == {0.2: region}


def test_sparse_frames_and_a_jump_back_are_always_searched():
    assert list(searches(DetectionSchedule(DetectionSettings()), [7, 8, 9, 9.1, 2])) == [7, 8, 9, 2]


def test_a_large_image_is_soon_covered_by_tiles_and_a_small_one_has_none():
    schedule = DetectionSchedule(DetectionSettings())
    covered = np.zeros(FULL_HD.shape[:2], dtype=bool)
    for region in searches(schedule, np.arange(0, 3, 1 / 30), FULL_HD).values():
        if region is not None:
            x0, y0, x1, y1 = region.round().astype(int)
            assert x1 - x0 < 1920 / 3
            covered[y0:y1, x0:x1] = True
    assert covered.all()
    assert tiles((640, 480), DetectionSettings().detector_pixels) == []
