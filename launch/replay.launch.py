"""A bag's images, depth and TF, on simulated time. By default nothing reaches a robot.

ros2 launch hoi_bringup replay.launch.py bag:=monday/ rate:=2
"""

import logging
from collections.abc import Iterator
from pathlib import Path

from hoi_bringup.launching import (
    CommonArguments,
    Field,
    Node,
    browser_page,
    launch_description,
    rviz,
)
from hoi_bringup.launching.replay import ReplayParameters
from hoi_bringup.site import Camera, Site, load_site
from hoi_perception.nodes.namespaces import BAG_NAMESPACE
from hoi_perception.settings import SourceSettings


class Arguments(CommonArguments, SourceSettings):
    lossless: bool = Field(default=True, description="Give the results of `hoi run`.")
    use_sim_time: bool = Field(default=True, description="Take the time from the bag.")
    drive_robot: bool = Field(
        default=False,
        description="Apply the site's robot rules, and play topics under their recorded names.",
    )
    site: Path | None = Field(
        default=None, description="A site file whose cameras are topics in the bag."
    )
    bag: Path = Field(description="A rosbag2 folder or file.")


def nodes(arguments: Arguments) -> Iterator[Node]:
    camera = Camera(source=str(arguments.bag), **arguments.given(SourceSettings))
    described = load_site(arguments.site) if arguments.site else Site(cameras={"camera": camera})
    # Under their own names, recorded TF and images would reach a live robot's nodes.
    prefix = "" if arguments.drive_robot else f"{arguments.namespace}/{BAG_NAMESPACE}"
    site = ReplayParameters(described, arguments, arguments.bag, prefix)
    tf = site.tf_topics() if prefix else {}
    yield Node("bag", namespace="hoi", parameters=site.bag())
    for name in site.cameras:
        ns, topics = site.namespace(name), site.driver_topics(name) | tf
        yield Node("pose", namespace=ns, parameters=site.pose(name), remappings=topics)
        yield Node("detection", namespace=ns, parameters=site.detection(name), remappings=topics)
        yield Node("features", namespace=ns)
        yield Node("classifier", namespace=ns, parameters=site.classifier(name), remappings=topics)
    yield Node("fusion", namespace="hoi", parameters=site.fusion(), remappings=tf)
    yield Node("recorder", namespace="hoi", parameters=site.recorder(), needs="out")
    yield Node("map", namespace="hoi", parameters=site.map())
    yield Node("markers", namespace="hoi", parameters=site.markers(), remappings=tf)
    yield browser_page(site, arguments, arguments.site)
    yield rviz(site.map_frame, arguments, remappings=tf)
    for namespace, parameters in site.robots().items():
        if arguments.drive_robot:
            yield Node("robot", namespace=namespace, parameters=parameters, needs="rules")
        elif parameters.get("rules"):
            logging.getLogger(__name__).warning(
                "robot rules are off; drive_robot:=true applies them"
            )


def generate_launch_description() -> object:
    return launch_description(Arguments, nodes)
