import numpy as np
import pytest

from bag_writing import raw_image, tf_message
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform, TransformBuffer
from hoi_perception.sources.depth import DepthPairing

SIZE = (160, 120)
COLOUR = Intrinsics(
    SIZE, np.array([[150.0, 0, 80], [0, 150, 60], [0, 0, 1]]), np.array([-0.2, 0, 0, 0, 0])
)
WIDE = Intrinsics(SIZE, np.array([[100.0, 0, 78], [0, 100, 62], [0, 0, 1]]), np.zeros(5))


def rendered(intrinsics, pose):
    """Depth of a board 1 m from the colour camera and a wall at 3 m, seen from `pose`."""
    pixels = np.stack(np.meshgrid(*map(np.arange, intrinsics.size)), axis=-1)
    rays = intrinsics.rays(pixels) @ pose.rotation.T
    board_m, wall_m = ((z - pose.translation[2]) / rays[..., 2] for z in (1, 3))
    hits = pose.translation + rays * board_m[..., None]
    on_board = (np.abs(hits[..., :2] - (0.2, 0)) < 0.2).all(axis=-1)
    return np.where(on_board, board_m, wall_m).astype(np.float32)


def pairing_with(depth_m, frame_id="colour", intrinsics=None, transforms=None):
    pairing = DepthPairing(transforms or TransformBuffer())
    pairing.depth_intrinsics.add(intrinsics)
    pairing.add(raw_image(depth_m, "32FC1", 10, frame_id))
    return pairing


def test_the_nearest_stamp_is_taken_and_a_gap_is_measured():
    pairing = DepthPairing(TransformBuffer())
    assert pairing.depth_for(10, "colour", SIZE, COLOUR) is None
    assert pairing.problem.startswith("no depth image has arrived; check the topic")
    for number in (1, 2, 3):
        pairing.add(
            raw_image(np.full((60, 80), number, np.float32), "32FC1", 10 + number / 30, "colour")
        )
    assert np.array_equal(pairing.depth_for(10.07, "colour", SIZE, COLOUR), np.full((120, 160), 2))
    assert pairing.problem is None
    assert pairing.depth_for(12.1, "colour", SIZE, COLOUR) is None
    assert "2.0 s earlier" in pairing.problem


@pytest.mark.parametrize(
    ("frame_id", "xyz", "xyzw"),
    [("depth", (-0.1, 0.02, 0.03), (0, 0.03, 0.02, 1)), ("colour", (0, 0, 0), (0, 0, 0, 1))],
)
def test_unaligned_depth_of_the_same_size_is_registered(frame_id, xyz, xyzw):
    transforms = TransformBuffer()
    transforms.add_message(tf_message("colour", "depth", xyz, xyzw), static=True)
    seen = rendered(WIDE, Transform.from_quaternion(xyz, xyzw))
    depth_m = pairing_with(seen, frame_id, WIDE, transforms).depth_for(10, "colour", SIZE, COLOUR)
    expected = rendered(COLOUR, Transform.identity())
    assert np.mean(np.abs(seen - expected) > 0.01) > 0.1
    assert np.mean(np.abs(depth_m - expected) > 0.01) < 0.02
    assert np.isnan(depth_m).mean() < 0.05  # The wall that the board hides from the depth camera.


@pytest.mark.parametrize(
    ("shape", "frame_id", "intrinsics", "cause"),
    [
        ((120, 160), "depth", None, "no CameraInfo"),
        ((120, 160), "depth", WIDE, "no transform"),
        ((90, 160), "colour", None, "160x90"),
    ],
)
def test_what_cannot_be_registered_is_refused_by_name(shape, frame_id, intrinsics, cause):
    pairing = pairing_with(np.ones(shape, np.float32), frame_id, intrinsics)
    assert pairing.depth_for(10, "colour", SIZE, COLOUR) is None
    assert cause in pairing.problem
    assert "align_depth.enable:=true" in pairing.problem
