"""Two uncalibrated views of one person. For two rooms, use site.launch.py.

ros2 launch hoi_bringup two_cameras.launch.py source1:=0 source2:=/side/image_raw
"""

from collections.abc import Iterator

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
from hoi_mapping.settings.fusion import FusionSettings


class Arguments(CommonArguments):
    source1: str = Field(
        default="0",
        description="An image topic, camera index, stream URL, video, photo folder or bag.",
    )
    source2: str = Field(default="1", description="The second view of the same scene.")


def nodes(arguments: Arguments) -> Iterator[Node]:
    cameras = {
        "camera1": Camera(source=arguments.source1),
        "camera2": Camera(source=arguments.source2),
    }
    site = SiteParameters(Site(cameras=cameras, fusion=FusionSettings(same_scene=True)), arguments)
    for name in cameras:
        ns, topics = f"hoi/{name}", site.driver_topics(name)
        yield Node("camera", namespace=ns, parameters=site.camera(name), condition=not topics)
        yield Node("pose", namespace=ns, parameters=site.pose(name), remappings=topics)
        yield Node("detection", namespace=ns, parameters=site.detection(name), remappings=topics)
        yield Node("features", namespace=ns)
        yield Node("classifier", namespace=ns, parameters=site.classifier(name), remappings=topics)
    yield Node("fusion", namespace="hoi", parameters=site.fusion())
    yield Node("recorder", namespace="hoi", parameters=site.recorder(), needs="out")
    yield Node("map", namespace="hoi", parameters=site.map())
    yield Node("markers", namespace="hoi", parameters=site.markers())
    yield browser_page(site, arguments)
    yield rviz(site.map_frame, arguments)


def generate_launch_description() -> object:
    return launch_description(Arguments, nodes)
