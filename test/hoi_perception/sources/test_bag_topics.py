import gzip
import struct

import cv2
import numpy as np
import pytest
import zstandard

from bag_writing import (
    START_S,
    camera_info,
    compressed_image,
    foxglove_video,
    raw_image,
    tf_message,
    write_bag,
)
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.errors import UserError

IMAGE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
INTRINSICS = Intrinsics((64, 48), np.array([[50.0, 0, 32], [0, 50, 24], [0, 0, 1]]), np.zeros(5))
LEVEL = (-0.5, 0.5, -0.5, 0.5)


def camera(namespace, frame_id="optical"):
    return {
        f"{namespace}/image_rect_color": raw_image(IMAGE, frame_id=frame_id),
        f"{namespace}/camera_info": camera_info(INTRINSICS, frame_id),
    }


def floats(value, frame_id="optical"):
    return raw_image(np.full((48, 64), value, np.float32), "32FC1", frame_id=frame_id)


def zstd_image(pack):
    fields = struct.pack("<II?II", 48, 64, False, 192, 4) + b"bgr8"
    return compressed_image(fields + pack(IMAGE.tobytes()), "zstd")


@pytest.fixture
def first(tmp_path_factory):
    """The first frame and pose of a bag with one message on each topic."""

    def first(messages, map_frame="map", **settings):
        path = tmp_path_factory.mktemp("case") / "bag"
        write_bag(path, [(topic, START_S, each) for topic, each in messages.items()])
        with open_source(str(path), SourceSettings(**settings), map_frame=map_frame) as source:
            [frame] = source
            return frame, source.take_pose(frame)

    return first


@pytest.mark.parametrize(
    "lossless", [raw_image(IMAGE), *map(zstd_image, (gzip.compress, zstandard.compress))]
)
def test_transport_copies_are_one_camera_and_the_least_lossy_is_read(first, lossless):
    jpeg = compressed_image(cv2.imencode(".jpg", IMAGE)[1])
    messages = {
        "/cam/image_raw" + "/zstd" * hasattr(lossless, "format"): lossless,
        "/cam/image_raw/compressed": jpeg,
        "/cam/image_raw/compressedDepth": compressed_image(b"", ""),
        "/cam/image_raw/foxglove": foxglove_video(b"?", "h264"),
        "/cam/image_compressed": compressed_image(b"?", "h264"),
        "/cam/depth/image_raw": floats(2),
        "/cam/depth/image_raw/compressed": jpeg,
        "/cam/camera_info": camera_info(INTRINSICS),
    }
    for settings in ({}, {"topic": "/cam/image_raw"}):
        frame, _ = first(messages, **settings)
        assert np.array_equal(frame.image, IMAGE)
        assert frame.depth_m[0, 0] == 2


def test_a_throttled_raw_copy_gives_way_to_one_with_every_frame(tmp_path):
    png = cv2.imencode(".png", IMAGE)[1]
    messages = [("/image/compressed", t, compressed_image(png, "png", t)) for t in (1, 2, 3)]
    bag = write_bag(tmp_path / "bag", [*messages, ("/image", 1, raw_image(IMAGE, stamp_s=1))])
    with open_source(str(bag)) as source:
        assert len(list(source)) == 3


@pytest.mark.parametrize(
    "other", ["confidence/confidence_map", "depth/confidence", "a_disparity", "depth_ir", "cost"]
)
def test_other_floats_are_not_taken_for_depth(first, caplog, other):
    messages = camera("/zed/rgb") | {f"/zed/{other}": floats(10)}
    assert first(messages | {"/zed/depth/depth_registered": floats(2)})[0].depth_m[0, 0] == 2
    assert not caplog.text
    assert first(messages)[0].depth_m is None
    assert ("no depth is used" in caplog.text) == (other == "cost")


def test_an_oak_cameras_stereo_topic_is_its_depth(first):
    frame, _ = first(camera("/oak/rgb") | {"/oak/stereo/image_raw": floats(2)})
    assert frame.depth_m[0, 0] == 2


def test_two_depth_topics_that_fit_alike_need_a_choice(first):
    messages = camera("/cam/rgb") | {"/cam/depth_a": floats(1), "/cam/depth_b": floats(2)}
    with pytest.raises(UserError, match=r"several depth topics.*--depth.*depth_a, /cam/depth_b"):
        first(messages)
    assert first(messages, depth="/cam/depth_b")[0].depth_m[0, 0] == 2


def test_each_colour_topic_gets_its_own_devices_depth(first, caplog):
    messages = camera("/a/left") | camera("/a/right", "right") | camera("/b/rgb") | camera("/c")
    messages |= {"/a/depth/image": floats(1), "/b/depth/image": floats(2)}
    messages |= {"/a/depth/camera_info": camera_info(INTRINSICS)}
    messages |= {"/tf_static": tf_message("optical", "right", (0.01, 0, 0))}
    for namespace, depth_m in (("/a/left", 1), ("/a/right", 1), ("/b/rgb", 2)):
        frame, _ = first(messages, topic=f"{namespace}/image_rect_color")
        assert frame.depth_m[24, 32] == depth_m
    assert "depth" not in caplog.text
    assert first(messages, topic="/c/image_rect_color")[0].depth_m is None
    assert "no depth is used for /c/image_rect_color" in caplog.text


def test_each_robots_camera_is_placed_by_its_own_tf(first):
    messages = {"/tf_static": tf_message("map", "base_link", (9, 9, 0))}
    for number in (1, 2):
        messages |= camera(f"/robot{number}/cam") | {
            f"/robot{number}/tf": tf_message("map", "base_link", (number, 0, 0), stamp_s=START_S),
            f"/robot{number}/tf_static": tf_message("base_link", "optical", (0, 0, 1), LEVEL),
        }
    for number in (1, 2):
        _, pose = first(messages, topic=f"/robot{number}/cam/image_rect_color")
        assert pose.translation.tolist() == [number, 0, 1]


def test_the_only_robots_tf_places_a_camera_outside_its_namespace(first):
    messages = camera("/cam") | {"/robot1/tf_static": tf_message("map", "optical", (4, 2, 1))}
    assert first(messages)[1].translation.tolist() == [4, 2, 1]
    assert first(messages | camera("/robot1/cam"), topic="/cam/image_rect_color")[1] is None


def test_a_robot_with_only_odom(first):
    messages = camera("/cam") | {"/tf_static": tf_message("odom", "optical", (4, 2, 1), LEVEL)}
    frame, pose = first(messages)
    assert (frame.up_camera.tolist(), pose) == ([0, -1, 0], None)
    assert first(messages, "odom")[1].translation.tolist() == [4, 2, 1]


def test_a_body_frame_does_not_say_which_way_is_up(first):
    pitched = tf_message("base_link", "optical", (0, 0, 1), (0, 0.26, 0, 0.97))
    assert first(camera("/cam") | {"/tf_static": pitched})[0].up_camera is None


def test_intrinsics_and_depth_follow_a_change_of_resolution(tmp_path, caplog):
    wide = Intrinsics((128, 72), np.array([[90.0, 0, 64], [0, 90, 36], [0, 0, 1]]), np.zeros(5))
    messages = []
    for number, intrinsics in enumerate([INTRINSICS] * 3 + [wide] * 3):
        time_s, shape = START_S + number / 10, intrinsics.size[::-1]
        depth = raw_image(np.full(shape, 1000 + number, np.uint16), "16UC1", time_s)
        messages += [
            ("/cam/image", time_s, raw_image(np.zeros((*shape, 3), np.uint8), stamp_s=time_s)),
            ("/cam/depth/image", time_s, depth),
            *(
                (f"{ns}/camera_info", time_s, camera_info(intrinsics))
                for ns in ("/cam", "/cam/depth")
            ),
        ]
    with open_source(str(write_bag(tmp_path / "bag", messages))) as source:
        frames = list(source)
    assert [frame.intrinsics.matrix[0, 0] for frame in frames] == [50] * 3 + [90] * 3
    assert [frame.depth_m[-1, -1] for frame in frames] == pytest.approx(1 + np.arange(6) / 1000)
    assert not caplog.text


def test_a_drivers_matrix_for_another_size_gives_no_position(first, caplog):
    info = camera_info(INTRINSICS.resized((128, 96)))
    info.width, info.height = 64, 48
    assert first(camera("/cam") | {"/cam/camera_info": info})[0].intrinsics is None
    assert "ignored /cam/camera_info: the camera matrix is for another image size" in caplog.text
