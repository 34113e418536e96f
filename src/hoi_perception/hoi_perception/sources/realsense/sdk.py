"""The RealSense SDK, and its frames as this package's pictures, depth and lenses."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from hoi_perception.geometry.intrinsics import Lens
from hoi_perception.geometry.transforms import Transform
from hoi_perception.sources.depth.registration import Registration
from hoi_perception.sources.pixels import to_metres
from hoi_perception.sources.ros_images import decode_image
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.errors import UserError, import_extra


def load_sdk() -> Any:
    try:
        return import_extra("pyrealsense2", extra="realsense")
    except UserError as error:
        if "libusb" in str(error.__cause__):
            raise UserError("RealSense needs libusb: apt install libusb-1.0-0") from None
        raise


def picture_of(frame: Any) -> Image:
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


def lens_of(profile: Any) -> Lens:
    given = profile.as_video_stream_profile().intrinsics
    matrix = np.array([[given.fx, 0, given.ppx], [0, given.fy, given.ppy], [0, 0, 1]])
    size, coefficients = (given.width, given.height), np.array(given.coeffs)
    if given.model.name == "kannala_brandt4":
        return Lens(size, matrix, coefficients[:4], "equidistant")
    return Lens(size, matrix, coefficients)  # As realsense2_camera labels the other models.


class DepthOnColour:
    """Turns the frames of one depth stream into metres on the pixels of one colour stream."""

    def __init__(self, depth_profile: Any, colour_profile: Any, unit_m: float) -> None:
        self._registration = Registration(lens_of(depth_profile), lens_of(colour_profile))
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
