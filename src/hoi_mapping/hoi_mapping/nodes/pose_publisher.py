"""People as a PoseArray and as TF frames, for tools that do not know hoi_msgs."""

import math

from geometry_msgs.msg import PoseArray
from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from hoi_mapping.nodes.messages.conversions import encode_poses, encode_transforms, poses_by_id
from hoi_mapping.records import People
from hoi_perception.nodes.inputs.tf_listener import TF_QOS
from hoi_perception.nodes.namespaces import frame_in, outer_namespace

_TF_PERIOD_S = 0.09
"""Every TF listener of the robot pays for each message."""


class PosePublisher:
    def __init__(self, node: Node) -> None:
        self._namespace = node.get_namespace()
        self._poses = node.create_publisher(PoseArray, "people_poses", 10)
        self._tf = node.create_publisher(
            TFMessage, f"{outer_namespace(self._namespace)}/tf", TF_QOS
        )
        self._tf_time_s = -math.inf

    def publish(self, people: People, frame: str) -> None:
        if self._poses.get_subscription_count():
            self._poses.publish(encode_poses(people, frame))
        if abs(people.time_s - self._tf_time_s) < _TF_PERIOD_S:
            return
        if self._tf.get_subscription_count() and (poses := poses_by_id(people)):
            self._tf_time_s = people.time_s
            frames = {frame_in(self._namespace, f"person_{n}"): pose for n, pose in poses.items()}
            self._tf.publish(encode_transforms(frames, people.time_s, frame))
