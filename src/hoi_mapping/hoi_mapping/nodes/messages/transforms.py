"""Poses in the map to TF."""

from collections.abc import Mapping

from geometry_msgs.msg import TransformStamped
from tf2_msgs.msg import TFMessage

from hoi_mapping.nodes.messages.conversions import map_header
from hoi_perception.geometry.transforms import Transform


def encode_transforms(poses_by_frame: Mapping[str, Transform], time_s: float) -> TFMessage:
    message = TFMessage()
    for frame, pose in poses_by_frame.items():
        stamped = TransformStamped(header=map_header(time_s), child_frame_id=frame)
        shift, turn = stamped.transform.translation, stamped.transform.rotation
        shift.x, shift.y, shift.z = pose.translation.tolist()
        turn.x, turn.y, turn.z, turn.w = pose.quaternion_xyzw.tolist()
        message.transforms.append(stamped)
    return message
