"""One camera, from any source.

ros2 launch hoi_bringup one_camera.launch.py source:=/usb_cam/image_raw
"""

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
from hoi_perception.settings import SourceSettings


class Arguments(CommonArguments, SourceSettings):
    source: str = Field(
        default="0",
        description="An image topic, camera index, stream URL, video, photo folder or bag.",
    )


def nodes(arguments: Arguments) -> list[Node]:
    camera = Camera(source=arguments.source, **arguments.given(SourceSettings))
    site = SiteParameters(Site(cameras={"camera": camera}), arguments)
    ns, topics = "hoi/camera", site.driver_topics("camera")
    return [
        # These share a process, and pass images in memory. A driver's topics need no camera node.
        Node("camera", namespace=ns, parameters=site.camera("camera"), condition=not topics),
        Node("pose", namespace=ns, parameters=site.pose("camera"), remappings=topics),
        Node("detection", namespace=ns, parameters=site.detection("camera"), remappings=topics),
        Node("features", namespace=ns),
        Node("classifier", namespace=ns, parameters=site.classifier("camera"), remappings=topics),
        # So do these.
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
