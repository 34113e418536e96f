from types import SimpleNamespace as Message

import numpy as np
import pytest

from hoi_perception.geometry.transforms import MissingTransformError, TransformBuffer


def tf(parent, child, time_s, x=0.0, yaw=0.0):
    stamp = Message(sec=int(time_s), nanosec=round(time_s % 1 * 1e9))
    transform = Message(
        translation=Message(x=x, y=0.0, z=0.0),
        rotation=Message(x=0.0, y=0.0, z=np.sin(yaw / 2), w=np.cos(yaw / 2)),
    )
    header = Message(stamp=stamp, frame_id=parent)
    return Message(transforms=[Message(header=header, child_frame_id=child, transform=transform)])


@pytest.fixture
def buffer():
    """A robot drives 2 m and turns through the yaw of pi, with a camera 1 m ahead of its base."""
    buffer = TransformBuffer()
    buffer.add_message(tf("base", "camera", 0, x=1), static=True)
    buffer.add_message(tf("/map", "base", 100, yaw=np.pi - 0.5), static=False)
    buffer.add_message(tf("/map", "base", 102, x=2, yaw=0.5 - np.pi), static=False)
    return buffer


def test_a_pose_is_interpolated_at_the_stamp(buffer):
    assert buffer.lookup("map", "camera", 101).translation == pytest.approx([0, 0, 0], abs=1e-6)
    assert buffer.lookup("base", "map", 101).translation == pytest.approx([1, 0, 0], abs=1e-6)


def test_siblings_need_no_moving_frame(buffer):
    buffer.add_message(tf("base", "depth", 0, x=1.1), static=True)
    assert buffer.lookup("camera", "depth", 5000).translation == pytest.approx([0.1, 0, 0])


def test_the_newest_sample_is_held_briefly(buffer):
    assert buffer.lookup("map", "base", 102.3).translation[0] == 2
    with pytest.raises(MissingTransformError, match=r"8\.0 s newer .* 'map' to 'base'"):
        buffer.lookup("map", "camera", 110)


def test_old_samples_are_dropped(buffer):
    buffer.add_message(tf("map", "base", 200), static=False)
    with pytest.raises(MissingTransformError, match="older"):
        buffer.lookup("map", "camera", 101)


def test_a_second_lap_replaces_the_first_and_keeps_static_frames(buffer):
    buffer.add_message(tf("map", "base", 100, x=7), static=False)
    assert buffer.lookup("map", "camera", 100.2).translation == pytest.approx([8, 0, 0])


def test_a_broken_sample_is_ignored(buffer):
    buffer.add_message(tf("map", "base", 102.1, x=np.nan), static=False)
    assert buffer.lookup("map", "base", 102.1).translation[0] == 2


@pytest.mark.parametrize(
    ("frame", "cause"),
    [("", "frame_id is empty"), ("cam", "'cam'.*no parent"), ("a", "ends at 'b'")],
)
def test_a_missing_frame_is_named(buffer, frame, cause):
    buffer.add_message(tf("b", "a", 0), static=True)
    buffer.add_message(tf("a", "b", 0), static=True)
    with pytest.raises(MissingTransformError, match=cause):
        buffer.lookup("map", frame, 101)


def test_the_latest_time_is_that_of_the_slowest_moving_link(buffer):
    buffer.add_message(tf("earth", "map", 101), static=False)
    assert buffer.latest_time_s("earth", "camera") == 101
    assert buffer.latest_time_s("base", "camera") == np.inf


def test_a_frame_that_stopped_long_ago_is_forgotten_when_a_new_one_appears(buffer):
    buffer.add_message(tf("map", "person_2", 5000), static=False)
    with pytest.raises(MissingTransformError, match="its tree ends at 'base'"):
        buffer.lookup("map", "camera", 101)
