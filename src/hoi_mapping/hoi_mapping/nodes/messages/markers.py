"""Shapes to rviz's markers."""

from collections.abc import Iterable

import numpy as np
from geometry_msgs.msg import Point, Vector3
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from hoi_mapping.outputs.markers import Shape

REDRAW_S = 1.0
LIFETIME_S = 3.0
"""rviz drops a marker that is not sent again, so nothing outlives a node that was killed."""
SPACE_WIDTH = 0.35
"""Of the text's height. rviz takes it from `scale.x`; its default leaves gaps of about a metre."""


class MarkerPublisher:
    """Each message replaces all that went before it on the topic."""

    def __init__(self, node: Node, topic: str) -> None:
        self._publisher = node.create_publisher(MarkerArray, topic, 10)

    def draw(self, shapes: Iterable[Shape], map_frame: str) -> None:
        """`shapes` is not read while there are no subscribers."""
        if self._publisher.get_subscription_count():
            self._publisher.publish(encode_shapes(shapes, map_frame))


def encode_shapes(shapes: Iterable[Shape], map_frame: str) -> MarkerArray:
    """Stamps stay zero, so that rviz uses the latest transform whatever the cameras' clocks say."""
    clear = Marker(action=Marker.DELETEALL)  # With a namespace it would clear only that one.
    clear.header.frame_id = map_frame
    drawable = (shape for shape in shapes if np.isfinite(shape.points).all())
    markers = (_marker(number, shape, map_frame) for number, shape in enumerate(drawable))
    return MarkerArray(markers=[clear, *markers])


def _marker(number: int, shape: Shape, map_frame: str) -> Marker:
    red, green, blue = (channel / 255 for channel in shape.colour)
    marker = Marker(ns=shape.group, id=number, type=getattr(Marker, shape.kind), text=shape.text)
    marker.header.frame_id = shape.frame or map_frame
    marker.frame_locked = shape.frame is not None
    marker.lifetime = Duration(seconds=LIFETIME_S).to_msg()
    marker.color = ColorRGBA(r=red, g=green, b=blue, a=shape.opacity)
    points = [Point(x=x, y=y, z=z) for x, y, z in shape.points.astype(float).tolist()]
    size = shape.size_m
    # rviz warns of a scale or a list of points that the marker's type does not use.
    match shape.kind:
        case "SPHERE":
            marker.pose.position, marker.scale = points[0], Vector3(x=size, y=size, z=size)
        case "CYLINDER":
            marker.pose.position, marker.scale = (
                points[0],
                Vector3(x=size, y=size, z=2 * points[0].z),
            )
        case "TEXT_VIEW_FACING":
            marker.pose.position, marker.scale = points[0], Vector3(x=SPACE_WIDTH * size, z=size)
        case "ARROW":
            marker.points, marker.scale = points, Vector3(x=size, y=2 * size, z=2 * size)
        case _:
            marker.points, marker.scale = points, Vector3(x=size)
    return marker
