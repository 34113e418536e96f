"""The browser page's node in a launch, and the parameters of other nodes that it may change."""

from pathlib import Path
from typing import Any

from pydantic import Field

from hoi_bringup.launching.arguments import CommonArguments
from hoi_bringup.launching.parameters import SiteParameters
from hoi_bringup.launching.plan import Node
from hoi_bringup.launching.server import ServerSettings
from hoi_bringup.site import Camera, Site, load_site
from hoi_perception.nodes.base.parameter_values import as_parameter
from hoi_perception.nodes.namespaces import SITE_NAMESPACE
from hoi_perception.settings import PerceptionSettings

NodeParameters = dict[str, dict[str, Any]]
"""By each node's full name."""
_EDITABLE = {"calibration", "cameras", "ignore", "model", "rotate", "up", "zones"}


class PageSettings(ServerSettings):
    site: Path | None = Field(
        default=None, description="The site file. Without one, the page cannot set the room up."
    )
    cameras: tuple[str, ...] = Field(
        default=("camera",), min_length=1, description="The cameras' names, with no `site`."
    )
    perception: PerceptionSettings = Field(
        default=PerceptionSettings(), description="The launch's overrides of the site file."
    )
    store: Path = Field(default=Path("space.db"), description="The report is made from it.")
    map_topic: str = Field(default="/map", description="Subscribed to when the site has no `map`.")
    launched: NodeParameters | None = Field(
        default=None,
        description="What the site gave each node at launch, to find changes after a restart.",
    )
    params_files: tuple[Path, ...] = Field(
        default=(),
        description="Set by the launch. Changes go into these too, for processes that restart.",
    )

    def current_site(self) -> Site:
        unnamed = {name: Camera(source="0") for name in self.cameras}
        site = load_site(self.site) if self.site else Site(cameras=unnamed)
        return site.with_perception(self.perception)


def browser_page(
    site: SiteParameters, arguments: CommonArguments, file: Path | None = None
) -> Node:
    parameters = {
        "host": arguments.ui_host,
        "port": arguments.ui_port,
        "site": file and file.absolute(),
        "cameras": list(site.cameras),
        "perception": arguments.given(PerceptionSettings),
        **{key: value for key, value in site.map().items() if key in ("store", "map_topic")},
    }
    if arguments.ui:
        launched = PageSettings(**parameters).current_site()
        parameters["launched"] = editable_parameters(launched, arguments.namespace)
    return Node("ui", namespace=SITE_NAMESPACE, parameters=parameters, condition=arguments.ui)


def editable_parameters(site: Site, namespace: str) -> NodeParameters:
    """As ROS values. `namespace` is the launch's."""
    each = SiteParameters(site, CommonArguments(namespace=namespace))
    of_cameras = each.camera, each.pose, each.detection, each.classifier
    nodes = {
        **{f"{each.namespace(n)}/{of.__name__}": of(n) for n in site.cameras for of in of_cameras},
        **{f"{SITE_NAMESPACE}/{of.__name__}": of() for of in (each.fusion, each.map, each.markers)},
        **{f"{robot}/robot": values for robot, values in each.robots().items()},
    }
    return {
        node if node.startswith("/") else f"{namespace}/{node}": {
            name: as_parameter(value)
            for name, value in values.items()
            if name in _EDITABLE and value is not None
        }
        for node, values in nodes.items()
    }
