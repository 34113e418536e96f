"""A recording that the RealSense SDK or its viewer made: .bag, or .db3 in later releases."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from hoi_perception.records import Frame
from hoi_perception.sources.depth.pairing import MAX_GAP_S
from hoi_perception.sources.realsense import sdk
from hoi_perception.sources.source import Source
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import Timeline

TOPIC_PREFIX = "/device_0/"
_POLL_MS = 100


class RealSenseRecording(Source):
    """Plays colour and depth apart and pairs them here: the SDK's pairing repeats and drops."""

    def __init__(self, path: Path, with_depth: bool) -> None:
        super().__init__(path.name)
        self._rs, self._path = sdk.load_sdk(), str(path.absolute())
        try:
            device = self._rs.context().load_device(self._path)
            streams = [p for sensor in device.query_sensors() for p in sensor.get_stream_profiles()]
            colour = next((p for p in streams if p.stream_type() == self._rs.stream.color), None)
            if colour is None:
                raise UserError(f"{path} is a RealSense recording without a colour stream")
            self._registered = sdk.depth_on_colour(device, streams) if with_depth else None
        except RuntimeError as error:
            raise UserError(f"{path} cannot be read as a RealSense recording: {error}") from None
        self.lens = sdk.lens_of(colour)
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
                    self._warn_once("some pictures have no depth near them in time")
                time_s = timeline.time_s(colour.timestamp / 1000)
                yield Frame(self.name, index, time_s, sdk.picture_of(colour), depth_m=depth_m)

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
