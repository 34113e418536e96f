import shutil
from dataclasses import replace

import numpy as np
import pytest
from mcap.writer import CompressionType, IndexType, Writer

from bag_writing import START_S, TYPES, as_humble, camera_messages, raw_image, tf_message, write_bag
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.records import Frame
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.errors import UserError

IMAGES = np.random.default_rng(0).integers(0, 256, (30, 240, 320, 3), np.uint8)
FRAMES = [Frame("", index, index / 10, image) for index, image in enumerate(IMAGES)]
INTRINSICS = Intrinsics(
    (320, 240), np.array([[300.0, 0, 160], [0, 300, 120], [0, 0, 1]]), np.zeros(5)
)


def frames_of(path, **settings):
    with open_source(str(path), SourceSettings(**settings)) as source:
        return list(source)


def assert_are_first_frames(frames, count=30):
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(count) / 10, abs=1e-5)
    assert np.array_equal([frame.image for frame in frames], IMAGES[:count])


def storage_file(bag):
    return next(bag.glob("*bag*"))


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        *(("mcap", mode) for mode in ("none", "file", "message", "storage")),
        *(("sqlite3", mode) for mode in ("none", "file", "message")),
    ],
)
def test_a_folder_a_bare_file_and_no_metadata_give_the_same(tmp_path, caplog, storage, compression):
    bag = write_bag(tmp_path / "bag", camera_messages(FRAMES[:5]), storage, compression)
    bag = bag.rename(tmp_path / "take #1?")
    assert_are_first_frames(frames_of(bag), 5)
    (bag / "metadata.yaml").unlink()
    assert_are_first_frames(frames_of(bag), 5)
    assert_are_first_frames(frames_of(storage_file(bag)), 5)
    assert not caplog.text


def test_a_humble_bag_with_a_type_that_has_no_definition(tmp_path):
    bag = write_bag(tmp_path / "bag", camera_messages(FRAMES), "sqlite3")
    assert_are_first_frames(frames_of(as_humble(bag)))


@pytest.mark.parametrize(
    "layout",
    [
        {"compression": CompressionType.LZ4},
        {"use_chunking": False},
        {"index_types": IndexType.CHUNK},
        {"use_statistics": False},
    ],
)
def test_any_mcap_with_no_definitions_and_with_foreign_topics(tmp_path, caplog, layout):
    with (tmp_path / "a.mcap").open("wb") as file:
        writer = Writer(file, **layout)
        writer.start("ros2")
        for encoding, definition in (("unknown", b""), ("protobuf", b"\xff")):
            schema = writer.register_schema("vendor/msg/Odd", encoding, definition)
            writer.add_message(writer.register_channel(f"/{encoding}", "", schema), 0, b"?", 0)
        schema = writer.register_schema("sensor_msgs/msg/Image", "ros2msg", b"")
        channel = writer.register_channel("/image", "cdr", schema)
        for _, recorded_s, image in camera_messages(FRAMES[:5]):
            cdr = bytes(TYPES.serialize_cdr(image, image.__msgtype__))
            writer.add_message(channel, round(recorded_s * 1e9), cdr, 0)
        writer.finish()
    assert_are_first_frames(frames_of(tmp_path / "a.mcap"), 5)
    assert not caplog.text


def test_a_bag_recorded_by_ros(data):
    assert [frame.time_s for frame in frames_of(data / "bags/tiny_sqlite")] == [0, 1, 2]


def test_a_split_bag_is_read_in_order_and_a_missing_part_is_reported(tmp_path, caplog):
    bag = tmp_path / "bag"
    bag.mkdir()
    for number in range(15):
        part = write_bag(tmp_path / f"bag_{number}", camera_messages(FRAMES[2 * number :][:2]))
        shutil.move(storage_file(part), bag)
    (bag / "metadata.yaml").write_text(
        "rosbag2_bagfile_information: {relative_file_paths: [bag_0.mcap, bag_15.mcap]}"
    )
    assert_are_first_frames(frames_of(bag))
    assert "lacks bag_15.mcap" in caplog.text


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("mcap", "none"), ("mcap", "storage"), ("mcap", "file"), ("sqlite3", "none")],
)
def test_a_cut_bag_yields_what_it_holds(tmp_path, caplog, storage, compression):
    file = storage_file(write_bag(tmp_path / "bag", camera_messages(FRAMES), storage, compression))
    cut = file.read_bytes()[: file.stat().st_size * 6 // 10]
    file.write_bytes(cut)
    frames = frames_of(file.parent)
    assert 15 <= len(frames) <= 18
    assert_are_first_frames(frames, len(frames))
    assert "cut short" in caplog.text
    assert file.read_bytes() == cut


def test_a_bad_frame_is_counted_and_the_rest_go_on(tmp_path, caplog):
    messages = list(camera_messages(FRAMES[:5]))
    messages[2][2].height, messages[3][2].height = 999, 998
    with open_source(str(write_bag(tmp_path / "bag", messages))) as source:
        assert [frame.index for frame in source] == [0, 1, 4]
    assert (source.frame_count, source.skipped) == (5, 2)
    assert "320x999" in caplog.text
    assert caplog.text.count("skipped") == 1


def test_without_stamps_the_recorders_clock_counts(tmp_path, caplog):
    messages = [("/image", 50 + f.time_s, raw_image(f.image, stamp_s=0)) for f in FRAMES[:4]]
    assert_are_first_frames(frames_of(write_bag(tmp_path / "bag", messages)), 4)
    assert caplog.text.count("no stamps") == 1


def test_one_camera_is_found_among_its_copies_depth_and_infrared(tmp_path):
    frames = [replace(f, depth_m=np.full((240, 320), 1.0 + f.index)) for f in FRAMES[:4]]
    messages = [
        *camera_messages(frames, intrinsics=INTRINSICS),
        *camera_messages(FRAMES[:4], compressed=True),
        ("/camera/infra1/image_rect_raw", START_S, raw_image(IMAGES[0, ..., 0], "mono8")),
        ("/camera/a_raw_depth", START_S, raw_image(np.ones((4, 4), "u2"), "16UC1", frame_id="d")),
    ]
    bag = write_bag(tmp_path / "bag", messages)
    read = frames_of(bag)
    assert_are_first_frames(read, 4)
    assert [frame.depth_m[0, 0] for frame in read] == [1, 2, 3, 4]
    assert np.array_equal(read[0].intrinsics.matrix, INTRINSICS.matrix)
    assert frames_of(bag, depth="none")[0].depth_m is None
    with pytest.raises(UserError, match="is a depth topic"):
        frames_of(bag, topic="/camera/depth/image_raw")


def test_depth_that_is_seconds_off_costs_no_image(tmp_path, caplog):
    depth = raw_image(np.ones((240, 320), "u2"), "16UC1", START_S - 2)
    messages = [*camera_messages(FRAMES[:3], intrinsics=INTRINSICS), ("/depth", START_S, depth)]
    assert [frame.depth_m for frame in frames_of(write_bag(tmp_path / "bag", messages))] == [
        None
    ] * 3
    assert "3 frames had no depth" in caplog.text
    assert "2.2 s earlier" in caplog.text


def test_two_cameras_need_a_choice(tmp_path):
    messages = [
        *camera_messages(FRAMES[:2], "/a"),
        *camera_messages(FRAMES[:3], "/b", compressed=True),
    ]
    bag = write_bag(tmp_path / "bag", messages)
    with pytest.raises(UserError, match=r"--topic.*/a/image_raw, /b/image_raw/compressed"):
        frames_of(bag)
    with pytest.raises(UserError, match="no images on /c; it has /a/image_raw, /b"):
        frames_of(bag, topic="/c")
    assert len(frames_of(bag, topic="b/image_raw")) == 3


def test_a_camera_on_a_moving_robot_is_placed_at_each_stamp(tmp_path, caplog):
    odometry = [
        ("/tf", START_S + t + 0.05, tf_message("map", "base", (t, 0, 0), stamp_s=START_S + t))
        for t in np.arange(-0.07, 3.1, 0.15)
    ]
    mount = "/tf_static", START_S + 2, tf_message("base", "intrinsics", (0, 0, 1))
    bag = write_bag(
        tmp_path / "bag", [*camera_messages(FRAMES, intrinsics=INTRINSICS), *odometry, mount]
    )
    with open_source(str(bag), SourceSettings(frame="intrinsics")) as source:
        places = [source.take_pose(frame).translation for frame in source]
    np.testing.assert_allclose(places, [(frame.time_s, 0, 1) for frame in FRAMES], atol=1e-4)
    with open_source(str(bag)) as source:
        assert not any(source.take_pose(frame) for frame in source)
    assert caplog.text.count("no transform from 'map' to 'optical'") == 1
