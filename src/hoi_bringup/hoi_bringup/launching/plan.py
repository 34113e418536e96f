"""One site description gives one node plan, whichever launcher starts it."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from hoi_bringup.launching.processes import CAMERA_KINDS, NodePlan, Plan, ProcessPlan
from hoi_bringup.site import Camera, Site
from hoi_perception.nodes.namespaces import ROOT_NAMESPACE, camera_namespace
from hoi_perception.nodes.settings import LosslessSettings, PaceSettings
from hoi_perception.settings import (
    ClassifierSettings,
    DetectionSettings,
    PoseSettings,
    Settings,
    SourceSettings,
)
from hoi_perception.util import addresses
from hoi_perception.util.errors import UserError

_PLAYERS = ("camera", "bag", "replay")


class GraphSettings(PaceSettings):
    out: Path | None = Field(
        default=None,
        description="Folder for the files that `hoi run` writes. By default, none.",
    )
    processes: Literal["host", "camera", "node"] = Field(
        default="camera",
        description="One process for each `camera`, each `node`, or the `host`, whose cameras then"
        " share one set of models.",
    )
    rviz: bool = Field(default=False, description="Open rviz.")
    autostart: bool = Field(default=True, description="Nodes configure and activate themselves.")
    use_sim_time: bool = Field(default=False, description="Take the time from /clock.")


def camera_nodes(name: str, camera: Camera, topics: dict[str, str] | None = None) -> list[NodePlan]:
    """A driver's or a bag's `topics` need no camera node."""
    topics = topics or (driver_topics(camera) if camera.is_topic else {})
    parameters = {
        "camera": {"source": camera.source, **values(camera, SourceSettings)},
        "pose": values(camera.perception, PoseSettings),
        "detection": values(camera.perception, DetectionSettings),
        "features": {},
        "classifier": values(camera.perception, ClassifierSettings),
    }
    if topics:
        del parameters["camera"]
        parameters["pose"]["calibration"] = camera.calibration
    return [
        NodePlan(
            kind=kind,
            namespace=f"/hoi/{camera_namespace(name)}",
            parameters=given,
            remappings=topics,
        )
        for kind, given in parameters.items()
    ]


def central_nodes(site: Site, out: Path | None, recordings: Collection[Path]) -> list[NodePlan]:
    """`recordings` are the sources, if none of them is live or loops."""
    _check_namespaces(site.cameras)
    store = site.store.path or (out or Path("hoi_out")) / "space.db"
    floor = {"map": site.map, "zones": site.zones, "store": store}
    cameras = site.cameras.items()
    placements = {name: {"pose": camera.pose, "frame": camera.frame} for name, camera in cameras}
    parameters: dict[str, dict[str, Any]] = {
        "fusion": {**site.fusion.model_dump(), "cameras": placements},
        "recorder": {
            "out": out,
            "cameras": list(site.cameras),
            "from_zero": bool(recordings),
            "end_after_s": site.fusion.end_after_s,
        },
        "map": {
            **floor,
            "retention_days": site.store.retention_days,
            "recording": list(recordings),
            "map_topic": f"{site.robot.nav2_namespace}/map",
        },
        "markers": {
            "zones": site.zones,
            "cameras": {name: each.pose for name, each in cameras},
            "frames": {name: each.frame for name, each in cameras if each.frame},
        },
        "robot": floor | site.robot.model_dump(),
    }
    unwanted = {"recorder": out is None, "robot": not site.robot.rules}
    return [
        NodePlan(kind=kind, parameters=given)
        for kind, given in parameters.items()
        if not unwanted.get(kind)
    ]


def recordings_of(cameras: Iterable[Camera]) -> list[Path]:
    """Empty if any camera is live."""
    sources = [camera.source for camera in cameras]
    return [Path(s).expanduser() for s in sources] if all(map(addresses.is_path, sources)) else []


def assemble(nodes: list[NodePlan], settings: GraphSettings, has_end: bool) -> Plan:
    """`nodes` are in the order of the data flow. With `has_end`, their sources are recordings."""
    is_finite = has_end and not settings.loop
    players = [node.full_name for node in nodes if node.kind in _PLAYERS]
    playing = values(settings, PaceSettings) | {
        "starts_after": [node.full_name for node in nodes],
        "ends_with": players if is_finite else [],
    }
    common = {"autostart": settings.autostart, "use_sim_time": settings.use_sim_time}
    by_kind = dict.fromkeys(_PLAYERS, playing)
    by_kind |= dict.fromkeys(("pose", "detection"), values(settings, LosslessSettings))
    groups: dict[str, list[NodePlan]] = {}
    for node in nodes:
        given = common | by_kind.get(node.kind, {}) | node.parameters
        groups.setdefault(_process_of(node, settings), []).append(
            node.model_copy(update={"parameters": given})
        )
    return Plan(
        processes=tuple(ProcessPlan(name=name, nodes=tuple(each)) for name, each in groups.items()),
        is_finite=is_finite,
        rviz_arguments=_rviz_arguments(settings) if settings.rviz else (),
    )


def values(settings: Settings, part: type[Settings]) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in part.model_fields}


def driver_topics(camera: Camera) -> dict[str, str]:
    topics = {"image": camera.source, "camera_info": _info_topic(camera.source)}
    if camera.depth and not camera.ignores_depth:
        if not addresses.is_topic(camera.depth):
            raise UserError(f"depth for {camera.source} must be a topic too, not {camera.depth}")
        topics |= {"depth_image": camera.depth, "depth_info": _info_topic(camera.depth)}
    return topics


def _info_topic(image_topic: str) -> str:
    return re.sub(r"/\w+(/compressed(Depth)?)?$", "/camera_info", image_topic)


def _check_namespaces(cameras: Iterable[str]) -> None:
    taken: dict[str, str] = {}
    for name in cameras:
        if (other := taken.setdefault(camera_namespace(name), name)) != name:
            raise UserError(f"cameras {other!r} and {name!r} have the same ROS name; rename one")


def _process_of(node: NodePlan, settings: GraphSettings) -> str:
    if settings.processes == "host":
        return "hoi"
    name = node.namespace if node.kind in CAMERA_KINDS else ROOT_NAMESPACE
    if settings.processes == "node" or node.kind == "bag":
        name = node.full_name
    return name.strip("/").replace("/", ".")


def _rviz_arguments(settings: GraphSettings) -> tuple[str, ...]:
    from ament_index_python import get_package_share_path

    config = get_package_share_path("hoi_bringup") / "config" / "hoi.rviz"
    return "-d", str(config), "--ros-args", "-p", f"use_sim_time:={settings.use_sim_time}".lower()
