from contextlib import suppress

import pytest
from tf2_msgs.msg import TFMessage

from graph import wait_until
from hoi_mapping.nodes.messages.conversions import encode_transforms
from hoi_perception.geometry.transforms import MissingTransformError, Transform
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.inputs.tf_listener import subscribe_to_tf
from hoi_perception.settings import Settings


class Locator(ManagedNode[Settings]):
    kind, settings_type = "locator", Settings

    def activate(self):
        self._buffer = subscribe_to_tf(self)

    def x_m(self, frame):
        with suppress(MissingTransformError):
            return self._buffer.lookup("map", frame, 0).translation[0]
        return None


def place(graph, topic, **x_m):
    poses = {name: Transform.from_quaternion((x, 0, 0), (0, 0, 0, 1)) for name, x in x_m.items()}
    graph.probe.create_publisher(TFMessage, topic, LATCHED).publish(encode_transforms(poses, 0))


@pytest.mark.parametrize(
    "where", [{"namespace": "/robot1/hoi"}, {"remappings": {"image": "/robot1/head/image_raw"}}]
)
def test_a_namespaced_robot_is_located_and_not_taken_for_another(graph, where):
    graph.host(locator := Locator(context=graph.context, **where))
    place(graph, "/robot2/tf_static", base_link=2)
    place(graph, "/robot1/tf_static", base_link=1)
    wait_until(lambda: locator.x_m("base_link") == 1, "the robot")
    place(graph, "/tf_static", base_link=3, door=4)
    wait_until(lambda: locator.x_m("door") == 4, "a frame that only /tf_static has")
    assert locator.x_m("base_link") == 1
