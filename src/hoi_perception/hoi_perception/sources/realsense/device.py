"""A RealSense camera on this machine."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from hoi_perception.sources.live import STALL_S, AbsentError, Capture, LiveSource
from hoi_perception.sources.realsense import sdk
from hoi_perception.util.errors import UserError


class RealSenseCamera(LiveSource):
    def __init__(self, serial: str, with_depth: bool, context: Any = None) -> None:
        """An empty `serial` takes any camera. `context` is the SDK's list of devices."""
        self._rs = sdk.load_sdk()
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
                raise AbsentError(
                    f"no {wanted} is plugged in (found: {', '.join(serials) or 'none'})"
                )
            config.enable_device(serial)
            config.enable_stream(rs.stream.color)
            if self._with_depth:
                config.enable_stream(rs.stream.depth)
            profile = pipeline.start(config)
        except RuntimeError as error:
            raise AbsentError(f"the RealSense cannot be started: {error}") from None
        self._serial = serial  # After a loss, another camera must not take its place.
        return self._captures(pipeline, profile)

    def _captures(self, pipeline: Any, profile: Any) -> Iterator[Capture]:
        last_number = None
        try:
            lens = sdk.lens_of(profile.get_stream(self._rs.stream.color))
            registered = sdk.depth_on_colour(profile.get_device(), profile.get_streams())
            while True:
                frames = pipeline.wait_for_frames(round(STALL_S * 1000))
                colour, depth = frames.get_color_frame(), frames.get_depth_frame()
                if colour and colour.frame_number != last_number:
                    last_number = colour.frame_number
                    depth_m = partial(registered, depth) if registered and depth else None
                    yield Capture(partial(sdk.picture_of, colour), depth_m, lens)
        except RuntimeError as error:
            raise UserError(f"{self.name} was lost: {error}") from None
        finally:
            with suppress(RuntimeError):
                pipeline.stop()
