"""From a launch file's nodes to the processes that either launcher starts."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from hoi_bringup.launching.arguments import CommonArguments
from hoi_bringup.launching.processes import PACKAGE, Plan, Process
from hoi_bringup.site import Camera
from hoi_perception.nodes.namespaces import SITE_NAMESPACE, camera_namespace, site_namespace
from hoi_perception.nodes.settings import LosslessSettings, PaceSettings
from hoi_perception.sources.topic_names import camera_info_topic
from hoi_perception.util import addresses
from hoi_perception.util.errors import UserError

_PLAYERS = ("camera", "bag", "replay")
_ARGUMENTS_OF_NODE = {
    **dict.fromkeys(_PLAYERS, tuple(PaceSettings.model_fields)),
    **dict.fromkeys(("pose", "detection"), tuple(LosslessSettings.model_fields)),
}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Node:
    """As launch_ros's Node, except that nodes can share a process. It has its executable's name."""

    executable: str
    _: KW_ONLY
    namespace: str
    """Relative to the launch's namespace, unless it starts with a slash."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    condition: bool = True
    needs: str | None = None
    """A parameter without which the node is left out. A parameter file may give it."""
    package: str = PACKAGE
    arguments: tuple[str, ...] = ()

    @property
    def is_wanted(self) -> bool:
        return self.condition and bool(not self.needs or self.parameters.get(self.needs))

    @property
    def full_name(self) -> str:
        return f"{self.namespace}/{self.executable}"


def rviz(frame: str, arguments: CommonArguments, remappings: Mapping[str, str] = {}) -> Node:
    from ament_index_python import get_package_share_path

    config = get_package_share_path(PACKAGE) / "config" / "hoi.rviz"
    return Node(
        "rviz2",
        package="rviz2",
        namespace="",
        arguments=("-d", str(config), "-f", frame),
        remappings=remappings or {"/tf": "tf", "/tf_static": "tf_static"},
        condition=arguments.rviz,
    )


def driver_topics(camera: Camera) -> dict[str, str]:
    topics = {"image": camera.source, "camera_info": camera_info_topic(camera.source)}
    if camera.depth and not camera.ignores_depth:
        if not addresses.is_topic(camera.depth):
            raise UserError(f"depth for {camera.source} must be a topic too, not {camera.depth}")
        topics |= {"depth_image": camera.depth, "depth_info": camera_info_topic(camera.depth)}
    return topics


def plan(listed: Iterable[Node], arguments: CommonArguments) -> Plan:
    """`listed` is in the order of the data flow."""
    placed = [_placed(node, arguments) for node in listed]
    names = [node.full_name for node in placed]
    for warning in arguments.overrides.near_misses(names, arguments.namespace):
        _log.warning(warning)
    nodes = [node for node in placed if node.is_wanted]
    if not nodes:
        raise UserError("cameras and central leave nothing to run on this host")
    site = f"{arguments.namespace}/{SITE_NAMESPACE}"
    own = [n for n in nodes if n.package == PACKAGE and site_namespace(n.namespace) == site]
    players = [node for node in own if node.executable in _PLAYERS]
    is_finite = _has_an_end(own, players)
    cues = {
        "starts_after": [node.full_name for node in own],
        "ends_with": [node.full_name for node in players if is_finite],
    }
    groups: dict[str, list[Node]] = {}
    for node in nodes:
        cued = replace(node, parameters={**cues, **node.parameters}) if node in players else node
        groups.setdefault(_process_name(node, site, arguments), []).append(cued)
    processes = [_process(name, each, site) for name, each in groups.items()]
    linked = tuple(_with_params_files(each, processes) for each in processes)
    return Plan(linked, is_finite, ("--log-level", arguments.log_level))


def _with_params_files(process: Process, processes: Sequence[Process]) -> Process:
    """The page keeps the others' files current, so that a restart cannot undo a saved change."""
    if (process.package, process.executable) != (PACKAGE, "ui"):
        return process
    files = [each.params_file for each in processes if each is not process]
    parameters = {node: {**own, "params_files": files} for node, own in process.parameters.items()}
    return replace(process, parameters=parameters)


def _placed(node: Node, arguments: CommonArguments) -> Node:
    """With its absolute namespace and its final parameters."""
    if not node.namespace.startswith("/"):
        node = replace(node, namespace=f"{arguments.namespace}/{node.namespace}".rstrip("/"))
    names = {"use_sim_time", *_ARGUMENTS_OF_NODE.get(node.executable, ())}
    if node.package == PACKAGE:
        names.add("autostart")
    planned = {**arguments.model_dump(include=names), **node.parameters}
    overrides = arguments.overrides.of_node(node.full_name, arguments.namespace)
    # `cameras` is the name of an argument and of a parameter that mean different things.
    explicit = {name: planned[name] for name in planned.keys() & arguments.model_fields_set}
    explicit.pop("cameras", None)
    return replace(node, parameters=planned | overrides | explicit)


def _has_an_end(nodes: Sequence[Node], players: Sequence[Node]) -> bool:
    """Whether every camera that these nodes work for is a recording that plays here, once."""
    if not players or any(player.parameters["loop"] for player in players):
        return False
    if any(player.executable == "bag" for player in players):
        return True
    cameras = {node.namespace for node in nodes if node.executable == "pose"} | {
        f"{node.namespace}/{camera_namespace(name)}"
        for node in nodes
        for name in node.parameters.get("cameras", ())
    }
    return cameras <= {
        player.namespace
        for player in players
        if player.executable != "camera" or addresses.is_path(str(player.parameters["source"]))
    }


def _process_name(node: Node, site: str, arguments: CommonArguments) -> str:
    name = {"host": site, "camera": node.namespace, "node": node.full_name}[arguments.processes]
    is_apart = node.executable == "ui" or (
        node.executable == "bag" and arguments.processes != "host"
    )
    if node.package != PACKAGE or is_apart:
        name = node.full_name
    return name.strip("/").replace("/", ".")


def _process(name: str, nodes: Sequence[Node], site: str) -> Process:
    # Another package's executable names its own nodes.
    parameters = {n.full_name if n.package == PACKAGE else "/**": n.parameters for n in nodes}
    if len(nodes) == 1:
        [node] = nodes
        remappings = tuple(node.remappings.items())
        namespace = node.namespace or "/"
        return Process(
            name, node.package, node.executable, namespace, node.arguments, parameters, remappings
        )
    # A rule is for the nodes of one name, and two cameras in a process have the same names.
    remappings = tuple(
        (f"{node.executable}:{topic if topic[0] == '/' else f'{node.namespace}/{topic}'}", target)
        for node in nodes
        for topic, target in node.remappings.items()
    )
    names = tuple(node.full_name.removeprefix(f"{site}/") for node in nodes)
    return Process(name, PACKAGE, "nodes", site, names, parameters, remappings)
