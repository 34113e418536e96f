"""Feeds /tf and /tf_static into a `TransformBuffer`."""

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from hoi_perception.geometry.transforms import TransformBuffer

TF_QOS = QoSProfile(depth=100)
TF_STATIC_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def subscribe_to_tf(node: Node, static_only: bool = False) -> TransformBuffer:
    buffer = TransformBuffer()
    node.create_subscription(
        TFMessage, "/tf_static", lambda message: buffer.add_message(message, True), TF_STATIC_QOS
    )
    if not static_only:
        node.create_subscription(
            TFMessage, "/tf", lambda message: buffer.add_message(message, False), TF_QOS
        )
    return buffer
