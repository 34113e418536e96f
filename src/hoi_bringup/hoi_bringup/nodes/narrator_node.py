"""Tells the demo's viewer who has been found, since not everybody is doing something."""

from std_msgs.msg import Header

from hoi_mapping.nodes.topics import PEOPLE
from hoi_mapping.records import People
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.settings import Settings


class NarratorNode(ManagedNode[Settings]):
    kind, settings_type = "narrator", Settings

    def activate(self) -> None:
        self._introduced: set[int] = set()
        self.listen(PEOPLE, self._introduce)

    def _introduce(self, people: People, _: Header) -> None:
        for person in people.people:
            if person.id not in self._introduced and person.position_map is not None:
                self._introduced.add(person.id)
                x, y, _z = person.position_map
                self.get_logger().info(
                    f"person {person.id} is {person.posture or 'there'} at ({x:.1f}, {y:.1f}) m,"
                    f" seen by {', '.join(person.cameras)}"
                )
