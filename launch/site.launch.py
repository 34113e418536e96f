"""A site file's cameras, map and robots, or this host's share of them.

ros2 launch hoi_bringup site.launch.py site:=office.yaml
"""

from collections.abc import Iterator
from pathlib import Path

from hoi_bringup.launching import (
    CommonArguments,
    Field,
    Node,
    SiteParameters,
    browser_page,
    chosen,
    launch_description,
    rviz,
)
from hoi_bringup.site import load_site

CENTRAL = ("fusion", "recorder", "map", "markers", "robot")


class Arguments(CommonArguments):
    central: str = Field(
        default="all",
        description="The central nodes that run on this host: `all`, `none` or some of"
        f" `{','.join(CENTRAL)}`.",
    )
    cameras: str = Field(
        default="all", description="The cameras that run on this host: `all`, `none` or `a,b`."
    )
    site: Path = Field(description="The site file.")


def nodes(arguments: Arguments) -> Iterator[Node]:
    site = SiteParameters(load_site(arguments.site), arguments)
    for name in chosen("camera", arguments.cameras, site.cameras):
        # These share a process, and pass images in memory. A driver's topics need no camera node.
        ns, topics = site.namespace(name), site.driver_topics(name)
        yield Node("camera", namespace=ns, parameters=site.camera(name), condition=not topics)
        yield Node("pose", namespace=ns, parameters=site.pose(name), remappings=topics)
        yield Node("detection", namespace=ns, parameters=site.detection(name), remappings=topics)
        yield Node("features", namespace=ns)
        yield Node("classifier", namespace=ns, parameters=site.classifier(name), remappings=topics)
    central = [
        Node("fusion", namespace="hoi", parameters=site.fusion()),
        Node("recorder", namespace="hoi", parameters=site.recorder(), needs="out"),
        Node("map", namespace="hoi", parameters=site.map()),
        Node("markers", namespace="hoi", parameters=site.markers()),
        *(
            Node("robot", namespace=namespace, parameters=parameters, needs="rules")
            for namespace, parameters in site.robots().items()
        ),
    ]
    here = chosen("central node", arguments.central, CENTRAL)
    yield from (node for node in central if node.executable in here)
    yield browser_page(site, arguments, arguments.site)
    yield rviz(site.map_frame, arguments)


def generate_launch_description() -> object:
    return launch_description(Arguments, nodes)
