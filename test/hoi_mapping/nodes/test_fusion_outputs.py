"""What the fusion node publishes beside `people`, and what its successor owes subscribers."""

import time

import numpy as np
import pytest
from geometry_msgs.msg import PoseArray
from hoi_msgs import msg
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage

from graph import wait_until
from hoi_mapping.nodes.fusion_node import FusionNode
from hoi_mapping.nodes.messages.conversions import decode_people, encode_people, map_header
from hoi_mapping.outputs.journal import Journal
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.messages.conversions import encode_interactions
from hoi_perception.nodes.messages.images import encode_intrinsics
from hoi_perception.util.stamps import seconds
from simulated_room import INTRINSICS, Actor, Camera, looking

POSE = looking((0, 0, 1), (-4, 0, 2.5))
CALLER = Actor(0, (1, 0.5), {("calling", "cell phone"): 0.9}, heading_rad=np.pi / 2)


def start_fusion(graph, outer, state_file):
    """With a camera that sees a caller."""
    probe, camera = graph.probe, Camera("a", POSE)
    probe.create_publisher(CameraInfo, f"{outer}/hoi/a/lens", LATCHED).publish(
        encode_intrinsics(INTRINSICS)
    )
    publisher = probe.create_publisher(msg.Interactions, f"{outer}/hoi/a/interactions", 10)

    def publish():
        seen = camera.view(time.time(), [CALLER]).interactions
        message = encode_interactions(seen)
        message.header = map_header(seen.time_s, "optical")
        publisher.publish(message)

    probe.create_timer(0.1, publish)
    pose = {"xyz": POSE.translation.tolist(), "quaternion_xyzw": POSE.quaternion_xyzw.tolist()}
    settings = {
        "cameras": {"a": {"pose": pose}},
        "zones": {"desk": [[0, -1], [2, -1], [2, 2], [0, 2]]},
        "map_frame": "odom",
        "state_file": str(state_file),
        "camera_timeout_s": 60,
    }
    graph.host(FusionNode(settings, namespace=f"{outer}/hoi", context=graph.context))


def test_stock_messages_and_the_ends_that_a_successor_sends(graph, tmp_path):
    poses, tf = (
        graph.collect(PoseArray, "/one/hoi/people_poses"),
        graph.collect(TFMessage, "/one/tf"),
    )
    people = graph.collect(msg.People, "/one/hoi/people")
    state, left_behind = tmp_path / "state.json", tmp_path / "left_behind.json"
    start_fusion(graph, "/one", state)

    def is_busy():
        return people and any(each.interactions and each.zones for each in people[-1].people)

    wait_until(lambda: is_busy() and tf and poses and poses[-1].poses, "the caller")
    (pose,), (frame,), now = poses[-1].poses, tf[-1].transforms, decode_people(people[-1])
    assert (pose.position.x, pose.position.y) == pytest.approx(CALLER.xy, abs=0.2)
    assert 2 * np.arctan2(pose.orientation.z, pose.orientation.w) == pytest.approx(1.57, abs=0.2)
    assert (frame.child_frame_id, frame.header.frame_id) == ("one/hoi/person_1", "odom")
    assert poses[-1].header.frame_id == people[-1].header.frame_id == "odom"
    assert len(now.coverage[0].footprint_map) > 2
    again = deserialize_message(serialize_message(encode_people(now)), msg.People)
    assert (again.coverage, again.session) == (people[-1].coverage, people[-1].session)
    with Journal(state) as rival:
        assert rival.load().events == (), "a second node must leave a running one's episodes alone"

    left_behind.write_bytes(state.read_bytes())  # What a kill at this instant leaves.
    events = graph.collect(msg.InteractionEvent, "/two/hoi/events")
    transitions = graph.collect(msg.Transition, "/two/hoi/transitions")
    heirs = graph.collect(msg.People, "/two/hoi/people")
    start_fusion(graph, "/two", left_behind)
    wait_until(lambda: any(each.kind == each.LEFT for each in transitions), "the exit")
    wait_until(lambda: any(each.recovered for each in events), "the end")
    wait_until(lambda: heirs and heirs[-1].people, "the next person")
    (end,) = (each for each in events if each.kind == each.ENDED)
    assert (end.id, end.person) == (now.people[0].interactions[0].id, 1)
    assert (end.cameras, seconds(end.header.stamp) > seconds(end.start)) == (["a"], True)
    assert [(t.person, t.name, t.unseen) for t in transitions if t.kind == t.LEFT] == [
        (1, "desk", True)
    ]
    assert [person.id for person in heirs[-1].people] == [2]
