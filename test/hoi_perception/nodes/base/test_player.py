from hoi_msgs.msg import Interactions, Readiness
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from graph import wait_until
from hoi_mapping.nodes.fusion_node import FusionNode
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.player import Player, ScheduledMessage
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.inputs.frame_input import FrameInput
from hoi_perception.nodes.settings import PlayerSettings
from hoi_perception.settings import Settings

READY = "/hoi/ready"


class Jukebox(Player[PlayerSettings]):
    kind, settings_type = "jukebox", PlayerSettings

    def configure(self):
        self.played = []

    def schedule(self):
        yield ScheduledMessage(0, self.played.append)


class Eye(ManagedNode[Settings]):
    kind, settings_type = "eye", Settings

    def activate(self):
        FrameInput(self).open(print)


def test_a_recording_waits_for_inputs_that_exist_and_not_for_the_absent(graph, monkeypatch):
    monkeypatch.setattr("hoi_perception.nodes.base.player.INPUT_TIMEOUT_S", 0)
    graph.probe.create_publisher(Header, "/here", 1)
    ready = graph.probe.create_publisher(Readiness, READY, LATCHED)
    jukebox = Jukebox({"starts_after": ["/slow"]}, context=graph.context)
    graph.host(jukebox)

    def complaints():
        return [problem.text for problem in jukebox.problems()]

    assert complaints() == ["waiting for /slow to become active"]
    ready.publish(Readiness(node="/slow", undiscovered_inputs=["/absent", "/here"]))
    wait_until(lambda: complaints() == ["waiting for /slow to find /here"], "the cause")
    assert not jukebox.played
    ready.publish(Readiness(node="/slow", undiscovered_inputs=["/absent"]))
    wait_until(lambda: jukebox.played, "the recording")


def test_any_node_says_when_it_has_found_an_input_and_adapted_to_it(graph):
    answers = graph.collect(Readiness, READY, LATCHED)
    fusion, eye = FusionNode(context=graph.context), Eye(context=graph.context)

    def lacks(node, topic):
        name = node.get_fully_qualified_name()
        theirs = [each.undiscovered_inputs for each in answers if each.node == name]
        return topic in theirs[-1] if theirs else None

    for node, kind, topic in (
        (fusion, Interactions, "/hoi/camera/interactions"),
        (eye, Image, "/hoi/image"),
    ):
        graph.host(node)
        wait_until(lambda n=node, t=topic: lacks(n, t), f"{topic} to be missed")
        graph.probe.create_publisher(kind, topic, 1)
        wait_until(lambda n=node, t=topic: not lacks(n, t), f"{topic} to be found")
    [images] = (each for each in eye.subscriptions if each.msg_type is Image)
    assert images.qos_profile.reliability == ReliabilityPolicy.RELIABLE
