"""Every kind of node, in the order of the data flow. Only those that run are imported."""

from pkgutil import resolve_name
from typing import Any

from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.util.errors import UserError, unknown_name

KINDS = {
    "bag": "hoi_perception.nodes.bag_node:BagNode",
    "camera": "hoi_perception.nodes.camera_node:CameraNode",
    # Before detection: the first to want frames subscribes for both, and pose also needs depth.
    "pose": "hoi_perception.nodes.pose_node:PoseNode",
    "detection": "hoi_perception.nodes.detection_node:DetectionNode",
    "features": "hoi_perception.nodes.feature_node:FeatureNode",
    "classifier": "hoi_perception.nodes.classifier_node:ClassifierNode",
    "replay": "hoi_bringup.nodes.demo_nodes:ReplayNode",
    "fusion": "hoi_mapping.nodes.fusion_node:FusionNode",
    "recorder": "hoi_mapping.nodes.recorder_node:RecorderNode",
    "map": "hoi_mapping.nodes.map_node:MapNode",
    "markers": "hoi_mapping.nodes.marker_node:MarkerNode",
    "robot": "hoi_mapping.nodes.robot_node:RobotNode",
    "ui": "hoi_bringup.nodes.ui_node:UiNode",
    "simulated_robot": "hoi_mapping.nodes.simulated_robot_node:SimulatedRobotNode",
    "narrator": "hoi_bringup.nodes.demo_nodes:NarratorNode",
}
CAMERA_KINDS = ("camera", "pose", "detection", "features", "classifier")


def node_class(kind: str) -> type[ManagedNode[Any]]:
    if kind not in KINDS:
        raise UserError(unknown_name("node", kind, KINDS))
    found: type[ManagedNode[Any]] = resolve_name(KINDS[kind])
    return found
