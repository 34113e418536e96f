"""RealSense cameras and recordings, through their SDK."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Frame
from hoi_perception.sources.depth import MAX_GAP_S, Registration
from hoi_perception.sources.live import STALL_S, Capture, LiveSource, UnreachableError
from hoi_perception.sources.pixels import to_metres
from hoi_perception.sources.ros_images import decode_image
from hoi_perception.sources.source import Source
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError, import_extra
from hoi_perception.util.stamps import Timeline

TOPIC_PREFIX = "/device_0/"
_POLL_MS = 100


def load_sdk() -> Any:
    try:
        return import_extra("pyrealsense2", extra="realsense")
    except UserError as error:
        if "libusb" in str(error.__cause__):
            raise UserError("RealSense needs libusb: apt install libusb-1.0-0") from None
        raise


def image_of(frame: Any) -> Image:
    """A copy: the SDK stops once a few of its own buffers are held."""
    video = frame.as_video_frame()
    message = SimpleNamespace(
        encoding=frame.profile.format().name.replace("y8", "mono8"),
        width=video.width,
        height=video.height,
        step=video.stride_in_bytes,
        is_bigendian=False,
        data=np.array(frame.get_data()),
    )
    return decode_image(message)


def intrinsics_of(profile: Any) -> Intrinsics:
    given = profile.as_video_stream_profile().intrinsics
    matrix = np.array([[given.fx, 0, given.ppx], [0, given.fy, given.ppy], [0, 0, 1]])
    size, coefficients = (given.width, given.height), np.array(given.coeffs)
    if given.model.name == "kannala_brandt4":
        return Intrinsics(size, matrix, coefficients[:4], "equidistant")
    return Intrinsics(size, matrix, coefficients)  # As realsense2_camera labels the other models.


class DepthOnColour:
    """Turns the frames of one depth stream into metres on the pixels of one colour stream."""

    def __init__(self, depth_profile: Any, colour_profile: Any, unit_m: float) -> None:
        self._registration = Registration(
            intrinsics_of(depth_profile), intrinsics_of(colour_profile)
        )
        extrinsics = depth_profile.get_extrinsics_to(colour_profile)
        rotation = np.reshape(extrinsics.rotation, (3, 3), order="F")
        self._colour_from_depth = Transform(rotation, np.array(extrinsics.translation))
        self._unit_m = unit_m

    def __call__(self, frame: Any) -> Floats:
        depth_m = to_metres(np.asarray(frame.get_data()), self._unit_m)
        return self._registration.apply(depth_m, self._colour_from_depth)


def depth_on_colour(device: Any, streams: list[Any]) -> DepthOnColour | None:
    """None unless `streams` include depth."""
    rs = load_sdk()
    profiles = {profile.stream_type(): profile for profile in streams}
    if rs.stream.depth not in profiles:
        return None
    sensor = next(each for each in device.query_sensors() if each.supports(rs.option.depth_units))
    unit_m = sensor.get_option(rs.option.depth_units)
    return DepthOnColour(profiles[rs.stream.depth], profiles[rs.stream.color], unit_m)


class RealSenseCamera(LiveSource):
    def __init__(self, serial: str, with_depth: bool, context: Any = None) -> None:
        """An empty `serial` takes any camera. `context` is the SDK's list of devices."""
        self._rs = load_sdk()
        self._context = context or self._rs.context()
        self._serial, self._with_depth = serial, with_depth
        super().__init__(f"realsense:{serial}".removesuffix(":"))

    def _connect(self) -> Iterator[Capture]:
        rs = self._rs
        pipeline, config = rs.pipeline(self._context), rs.config()
        try:
            serials = [
                each.get_info(rs.camera_info.serial_number) for each in self._context.devices
            ]
            serial = self._serial or next(iter(serials), "")
            if serial not in serials:
                wanted = f"RealSense {serial}".strip()
                raise UnreachableError(
                    f"no {wanted} is plugged in (found: {', '.join(serials) or 'none'})"
                )
            config.enable_device(serial)
            config.enable_stream(rs.stream.color)
            if self._with_depth:
                config.enable_stream(rs.stream.depth)
            profile = pipeline.start(config)
        except RuntimeError as error:
            raise UnreachableError(f"the RealSense cannot be started: {error}") from None
        self._serial = serial  # After a loss, another camera must not take its place.
        return self._captures(pipeline, profile)

    def _captures(self, pipeline: Any, profile: Any) -> Iterator[Capture]:
        last_number = None
        try:
            intrinsics = intrinsics_of(profile.get_stream(self._rs.stream.color))
            registered = depth_on_colour(profile.get_device(), profile.get_streams())
            while True:
                frames = pipeline.wait_for_frames(round(STALL_S * 1000))
                colour, depth = frames.get_color_frame(), frames.get_depth_frame()
                if colour and colour.frame_number != last_number:
                    last_number = colour.frame_number
                    depth_m = partial(registered, depth) if registered and depth else None
                    yield Capture(partial(image_of, colour), depth_m, intrinsics)
        except RuntimeError as error:
            raise UserError(f"{self.name} was lost: {error}") from None
        finally:
            with suppress(RuntimeError):
                pipeline.stop()


class RealSenseRecording(Source):
    """Plays colour and depth apart and pairs them here: the SDK's pairing repeats and drops."""

    def __init__(self, path: Path, with_depth: bool) -> None:
        super().__init__(path.name)
        self._rs, self._path = load_sdk(), str(path.absolute())
        try:
            device = self._rs.context().load_device(self._path)
            streams = [p for sensor in device.query_sensors() for p in sensor.get_stream_profiles()]
            colour = next((p for p in streams if p.stream_type() == self._rs.stream.color), None)
            if colour is None:
                raise UserError(f"{path} is a RealSense recording without a colour stream")
            self._registered = depth_on_colour(device, streams) if with_depth else None
        except RuntimeError as error:
            raise UserError(f"{path} cannot be read as a RealSense recording: {error}") from None
        self.intrinsics = intrinsics_of(colour)
        self._max_gap_ms = 1000 * max(MAX_GAP_S, 1 / max(colour.fps(), 1))

    def _frames(self) -> Iterator[Frame]:
        timeline, kinds = Timeline(), self._rs.stream
        with (
            closing(self._play(kinds.color)) as colours,
            closing(self._play(kinds.depth)) as depths,
        ):
            nearest, following = (
                next(depths, None) if self._registered else None for _ in range(2)
            )
            for index, colour in enumerate(colours):
                while following and _gap_ms(following, colour) <= _gap_ms(nearest, colour):
                    nearest, following = following, next(depths, None)
                depth_m = None
                if self._registered and nearest and _gap_ms(nearest, colour) <= self._max_gap_ms:
                    depth_m = self._registered(nearest)
                elif self._registered:
                    self._warn_once("some images have no depth near them in time")
                time_s = timeline.time_s(colour.timestamp / 1000)
                yield Frame(self.name, index, time_s, image_of(colour), depth_m=depth_m)

    def _play(self, kind: Any) -> Generator[Any, None, None]:
        pipeline, config = self._rs.pipeline(), self._rs.config()
        config.enable_device_from_file(self._path, repeat_playback=False)
        config.enable_stream(kind)
        playback = config.resolve(pipeline).get_device().as_playback()
        playback.set_real_time(False)  # Before the start, or the first frames may be dropped.
        pipeline.start(config)
        try:
            while True:
                is_over = playback.current_status() == self._rs.playback_status.stopped
                has_arrived, frames = pipeline.try_wait_for_frames(_POLL_MS)
                if has_arrived:
                    yield frames[0]
                elif is_over:
                    return
        except RuntimeError as error:
            self._warn_once(f"cannot be read to its end: {error}")
        finally:
            pipeline.stop()


def _gap_ms(first: Any, second: Any) -> float:
    return float(abs(first.timestamp - second.timestamp))
