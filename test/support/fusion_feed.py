"""A fake fusion node, for the tests of the nodes downstream of it."""

from pathlib import Path

from hoi_msgs import msg

from fused_people import people
from hoi_mapping.nodes.messages.conversions import encode_people

CONFIG = Path(__file__).parents[2] / "config"
OFFICE_MAP = CONFIG / "office" / "map.yaml"


class Feed:
    """Publishes `present` ten times a second, and nothing while that is None."""

    def __init__(self, graph, *present, start_s=0.0):
        self.present, self.time_s = present, start_s
        self._publisher = graph.probe.create_publisher(msg.People, "/hoi/people", 10)
        graph.probe.create_timer(0.1, self._publish)

    def _publish(self):
        self.time_s += 0.1
        if (present := self.present) is not None:
            self._publisher.publish(encode_people(people(self.time_s, *present)))
