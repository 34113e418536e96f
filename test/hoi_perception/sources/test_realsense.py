import gc
import itertools
import time

import numpy as np
import pytest

from hoi_perception.sources.open import open_source
from hoi_perception.sources.realsense import RealSenseCamera
from hoi_perception.util.errors import UserError

rs = pytest.importorskip("pyrealsense2", exc_type=ImportError)

UNIT_M = 0.00025
BASELINE_M = 0.1


class SoftwareCamera:
    """The SDK's own software device. Frame n is red level n, with a post n cm beyond 1 m."""

    def __init__(self):
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.serial_number, "012345")
        self.sensors = [self.device.add_sensor(name) for name in ("Depth", "Color")]
        self.sensors[0].add_read_only_option(rs.option.depth_units, UNIT_M)
        self.profiles = [
            self._add_stream(0, rs.stream.depth, rs.format.z16, 2),
            self._add_stream(1, rs.stream.color, rs.format.rgb8, 3),
        ]
        extrinsics = rs.extrinsics()
        extrinsics.rotation, extrinsics.translation = (
            [1, 0, 0, 0, 1, 0, 0, 0, 1],
            [BASELINE_M, 0, 0],
        )
        self.profiles[0].register_extrinsics_to(self.profiles[1], extrinsics)

    def send(self, number):
        depth = np.full((120, 160), 3 / UNIT_M, np.uint16)
        depth[:, 75:85] = round((1 + number / 100) / UNIT_M)
        colour = np.full((120, 160, 3), (number % 256, 0, 0), np.uint8)
        for sensor, profile, pixels in zip(
            self.sensors, self.profiles, (depth, colour), strict=True
        ):
            frame = rs.software_video_frame()
            frame.stride, frame.bpp = pixels.strides[:2]
            frame.pixels, frame.profile = pixels, profile.as_video_stream_profile()
            frame.timestamp, frame.frame_number = 5000 + number * 1000 / 30, number
            frame.domain, frame.depth_units = rs.timestamp_domain.hardware_clock, UNIT_M
            sensor.on_video_frame(frame)

    def _add_stream(self, index, kind, pixel_format, bytes_per_pixel):
        intrinsics, stream = rs.intrinsics(), rs.video_stream()
        intrinsics.width, intrinsics.height = stream.width, stream.height = 160, 120
        intrinsics.fx, intrinsics.fy, intrinsics.ppx, intrinsics.ppy = 200, 200, 80, 60
        stream.type, stream.fmt, stream.bpp = kind, pixel_format, bytes_per_pixel
        stream.uid, stream.fps, stream.intrinsics = 100 + index, 30, intrinsics
        return self.sensors[index].add_video_stream(stream, True)


def post_of(frame):
    """Its distance, having checked that it was moved to where the colour camera sees it."""
    distance_m = float(np.nanmin(frame.depth_m[60]))
    columns = np.flatnonzero(frame.depth_m[60] < distance_m + 0.01)
    assert columns.mean() == pytest.approx(79.5 + 200 * BASELINE_M / distance_m, abs=1.5)
    return distance_m


def record(path, count):
    camera = SoftwareCamera()
    recorder = rs.recorder(str(path), camera.device)
    written = rs.frame_queue(100, keep_frames=True)
    for sensor, profile in zip(camera.sensors, camera.profiles, strict=True):
        sensor.open(profile)
        sensor.start(written)
    for number in range(1, count + 1):
        camera.send(number)
        time.sleep(0.02)  # The SDK plays frames at the pace at which they came.
    for sensor in camera.sensors:
        sensor.stop()
        sensor.close()
    del recorder
    gc.collect()
    return str(path)


def test_a_db3_recording_gives_each_frame_once_with_its_own_depth(tmp_path):
    frames = []
    with open_source(record(tmp_path / "sdk.db3", 12)) as source:
        for frame in source:
            frames.append(frame)
            time.sleep(0.1)  # A consumer that is slower than the recording.
    assert [tuple(frame.image[0, 0]) for frame in frames] == [(0, 0, n) for n in range(1, 13)]
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(12) / 30, abs=1e-3)
    assert [post_of(frame) for frame in frames] == pytest.approx(1 + np.arange(1, 13) / 100)


def test_a_device_goes_on_while_many_frames_are_kept(tmp_path):
    # The SDK does not list a software device, but it does list one that plays its recording.
    context = rs.context()
    plugged_in = context.load_device(record(tmp_path / "sdk.db3", 150))
    serial = plugged_in.get_info(rs.camera_info.serial_number)
    with pytest.raises(UserError, match=r"no RealSense 999 is plugged in \(found: .*012345"):
        RealSenseCamera("999", with_depth=True, context=context).connected()
    with RealSenseCamera(serial, with_depth=True, context=context) as source:
        kept = list(itertools.islice(source, 100))
    assert len({frame.index for frame in kept}) == 100
    assert all(1 < post_of(frame) < 2.6 for frame in kept)
    assert kept[0].intrinsics.matrix[0, 0] == 200


def test_a_real_cameras_recording_agrees_with_the_sdks_own_alignment(data):
    path = str(data / "bags/realsense_sdk.bag")
    (frame,) = open_source(path)
    pipeline, config = rs.pipeline(), rs.config()
    config.enable_device_from_file(path)
    pipeline.start(config)
    aligned = rs.align(rs.stream.color).process(pipeline.wait_for_frames(60_000)).get_depth_frame()
    expected_m = np.array(aligned.get_data()) * aligned.get_units()
    pipeline.stop()
    known = expected_m > 0
    assert np.isfinite(frame.depth_m[known]).mean() > 0.9
    assert np.nanmedian(np.abs(frame.depth_m - expected_m)[known]) < 0.01
