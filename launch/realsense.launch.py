"""A RealSense with depth: from the topics of realsense2_camera, or through the SDK.

ros2 launch realsense2_camera rs_launch.py align_depth.enable:=true
ros2 launch hoi_bringup realsense.launch.py
"""

import re
from pathlib import Path

from hoi_bringup.launching import (
    CommonArguments,
    Field,
    Node,
    SiteParameters,
    browser_page,
    launch_description,
    rviz,
)
from hoi_bringup.site import Camera, Site
from hoi_perception.util.addresses import is_topic


class Arguments(CommonArguments):
    source: str = Field(
        default="camera/camera",
        description="The prefix of realsense2_camera's topics; or, through the SDK,"
        " `realsense`, a serial number or one of its recordings.",
    )
    depth: str = Field(
        default="aligned_depth_to_color/image_raw",
        description="The driver's depth topic, under the prefix.",
    )

    def camera(self) -> Camera:
        if re.fullmatch(r"_?[0-9]{8,}", self.source) and not Path(self.source).exists():
            return Camera(source=f"realsense:{self.source}")
        prefix = self.source.rstrip("/")
        if "/" in prefix and not (prefix.startswith("/") or Path(prefix).exists()):
            prefix = f"{self.namespace}/{prefix}"
        if not is_topic(prefix):
            return Camera(source=self.source)
        depth = self.depth if self.depth.startswith("/") else f"{prefix}/{self.depth}"
        return Camera(source=f"{prefix}/color/image_raw", depth=depth)


def nodes(arguments: Arguments) -> list[Node]:
    site = SiteParameters(Site(cameras={"camera": arguments.camera()}), arguments)
    ns, topics = "hoi/camera", site.driver_topics("camera")
    return [
        Node("camera", namespace=ns, parameters=site.camera("camera"), condition=not topics),
        Node("pose", namespace=ns, parameters=site.pose("camera"), remappings=topics),
        Node("detection", namespace=ns, parameters=site.detection("camera"), remappings=topics),
        Node("features", namespace=ns),
        Node("classifier", namespace=ns, parameters=site.classifier("camera"), remappings=topics),
        Node("fusion", namespace="hoi", parameters=site.fusion()),
        Node("recorder", namespace="hoi", parameters=site.recorder(), needs="out"),
        Node("map", namespace="hoi", parameters=site.map()),
        Node("markers", namespace="hoi", parameters=site.markers()),
        Node("robot", namespace="hoi", parameters=site.robots()["hoi"], needs="rules"),
        browser_page(site, arguments),
        rviz(site.map_frame, arguments),
    ]


def generate_launch_description() -> object:
    return launch_description(Arguments, nodes)
