"""Makes do with a driver's stamps: they may be zero, out of order or all the same."""

from collections.abc import Iterator

from std_msgs.msg import Header

from hoi_perception.nodes.base.diagnostics import SILENCE_S, Problem, Pulse
from hoi_perception.nodes.messages.fields import seconds, stamp
from hoi_perception.util.stamps import JUMP_S


class Stamps:
    def __init__(self) -> None:
        self._given_s: float | None = None
        self._time_s = self._stuck_for_s = 0.0
        self._changes = Pulse()

    def mended(self, header: Header, now_s: float) -> Header:
        before_s, self._given_s = self._given_s, seconds(header.stamp)
        if not before_s or before_s != self._given_s:
            self._changes.beat()
        self._stuck_for_s = self._changes.quiet_s
        return header if self._given_s else Header(stamp=stamp(now_s), frame_id=header.frame_id)

    def in_order(self, time_s: float) -> float:
        """A stamp that is only out of order must not make the stages start over."""
        if not 0 < self._time_s - time_s < JUMP_S:
            self._time_s = time_s
        return self._time_s

    def problems(self, topic_name: str) -> Iterator[Problem]:
        if self._given_s == 0:
            yield Problem(f"the images on {topic_name} have no stamps; using arrival times")
        elif self._stuck_for_s > SILENCE_S:
            yield Problem(
                f"the images on {topic_name} all have one stamp, so no episode can start:"
                " have the driver stamp each, or leave the stamps at zero"
            )
