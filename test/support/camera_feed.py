"""Fake camera nodes, for the tests of the nodes downstream of them."""

import time

from hoi_msgs import msg
from std_msgs.msg import Header

from hoi_perception.nodes.messages.conversions import encode_interactions
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.records import Interactions
from scored_people import person


class Caller:
    """Publishes somebody on the phone ten times a second, while `is_on`."""

    def __init__(self, graph, camera="camera", frame="optical", clock_offset_s=0.0):
        self.is_on, self.frame, self._offset_s = True, frame, clock_offset_s
        topic = f"/hoi/{camera}/interactions"
        self._publisher = graph.probe.create_publisher(msg.Interactions, topic, 10)
        graph.probe.create_timer(0.1, self._publish)

    def _publish(self):
        message = encode_interactions(Interactions(0, (640, 480), 0.5, (person(calling=0.9),)))
        message.header = Header(stamp=stamp(time.time() + self._offset_s), frame_id=self.frame)
        if self.is_on:
            self._publisher.publish(message)
