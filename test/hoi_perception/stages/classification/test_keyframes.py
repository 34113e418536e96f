import numpy as np
import pytest

from hoi_perception.records import Frame
from hoi_perception.settings import KeyframeSettings
from hoi_perception.stages.classification.keyframes import STILL_INTERVAL_S, KeyframeRule


def keyframe_times(images, times_s, **frame):
    rule = KeyframeRule(KeyframeSettings(keyframe_interval_s=0.48))
    frames = (Frame("", 0, time_s, images(time_s), **frame) for time_s in times_s)
    return [frame.time_s for frame in frames if rule.accepts(frame)]


def noisy_wall(time_s):
    noise = np.random.default_rng(int(time_s * 100)).normal(120, 4, (240, 320, 3))
    return noise.astype(np.uint8)


def moving_from(start_s):
    def scene(time_s):
        image = noisy_wall(time_s)
        if time_s >= start_s:
            left = int(time_s * 30)
            image[100:112, left : left + 12] = 20
        return image

    return scene


@pytest.mark.parametrize("fps", [10, 15, 30, 60])
def test_a_moving_image_is_looked_at_every_half_second_at_any_rate(fps):
    gaps = np.diff(keyframe_times(moving_from(0), np.arange(4 * fps) / fps))
    assert len(gaps) >= 6 and gaps.min() >= 0.48 and gaps.max() <= 0.54


def test_sensor_noise_is_not_motion_but_a_still_room_is_still_looked_at():
    gaps = np.diff(keyframe_times(noisy_wall, np.arange(70) / 10))
    assert gaps[1:] == pytest.approx(STILL_INTERVAL_S, abs=0.11)


def test_something_small_in_a_still_room_is_looked_at_at_once():
    assert 1.5 in keyframe_times(moving_from(1.5), np.arange(30) / 10)


def test_every_photo_and_the_frame_after_a_jump_back_are_keyframes():
    assert keyframe_times(noisy_wall, [0, 0, 0], is_photo=True) == [0, 0, 0]
    assert keyframe_times(noisy_wall, [0, 0.1, 0.2, 0.1]) == [0, 0.1]
