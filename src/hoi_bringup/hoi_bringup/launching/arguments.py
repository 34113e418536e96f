"""Each launch file's arguments, and the site and node plan that they describe."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from hoi_bringup.launching.plan import (
    GraphSettings,
    assemble,
    camera_nodes,
    central_nodes,
    recordings_of,
    values,
)
from hoi_bringup.launching.processes import CENTRAL_KINDS, NodePlan, Plan
from hoi_bringup.site import Camera, Site, load_site
from hoi_mapping.settings.fusion import FusionSettings
from hoi_perception.nodes.namespaces import camera_namespace
from hoi_perception.settings import PerceptionSettings, SourceSettings
from hoi_perception.util import addresses
from hoi_perception.util.errors import UserError, first_error, unknown_name

_ANY_SOURCE = "An image topic, camera index, stream URL, video, photo folder or bag."
_SERIAL = re.compile(r"_?[0-9]{8,}")


class Launch(GraphSettings, PerceptionSettings):
    def described_site(self) -> Site:
        raise NotImplementedError

    def plan(self) -> Plan:
        site = self._tuned_site()
        return self._plan(site, site.cameras, CENTRAL_KINDS)

    def _plan(self, site: Site, cameras: Collection[str], central: Collection[str]) -> Plan:
        nodes = [node for name in cameras for node in camera_nodes(name, site.cameras[name])]
        for node in nodes:
            if node.kind == "camera":
                node.parameters["may_be_absent"] = len(site.cameras) > 1
        recordings = [] if self.loop else recordings_of(site.cameras.values())
        every = central_nodes(site, self.out, recordings)
        nodes += [node for node in every if node.kind in central]
        serves_others = bool(central) and len(cameras) < len(site.cameras)
        plays = bool(recordings_of(site.cameras[name] for name in cameras))
        return assemble(nodes, self, has_end=plays and not serves_others)

    def _tuned_site(self) -> Site:
        given = self.model_fields_set & set(PerceptionSettings.model_fields)
        own = PerceptionSettings(**self.model_dump(include=given))
        return self.described_site().with_perception(own)


class OneCamera(Launch, SourceSettings):
    source: str = Field(default="0", description=_ANY_SOURCE)

    def described_site(self) -> Site:
        return Site(cameras={"camera": Camera(source=self.source, **values(self, SourceSettings))})


class TwoCameras(Launch):
    source1: str = Field(default="0", description=_ANY_SOURCE)
    source2: str = Field(default="1", description="The second view of the same scene.")

    def described_site(self) -> Site:
        cameras = {"camera1": Camera(source=self.source1), "camera2": Camera(source=self.source2)}
        return Site(cameras=cameras, fusion=FusionSettings(same_scene=True))


class RealSense(Launch):
    source: str = Field(
        default="/camera/camera",
        description="The prefix of realsense2_camera's topics; or, through the SDK,"
        " `realsense`, a serial number or one of its recordings.",
    )
    depth: str = Field(
        default="aligned_depth_to_color/image_raw",
        description="The driver's depth topic, under the prefix.",
    )

    def described_site(self) -> Site:
        camera, prefix = Camera(source=self.source), self.source.rstrip("/")
        if _SERIAL.fullmatch(self.source) and not Path(self.source).exists():
            camera = Camera(source=f"realsense:{self.source}")
        elif addresses.is_topic(prefix):
            depth = self.depth if self.depth.startswith("/") else f"{prefix}/{self.depth}"
            camera = Camera(source=f"{prefix}/color/image_raw", depth=depth)
        return Site(cameras={"camera": camera})


class WholeSite(Launch):
    site: Path = Field(description="The site file.")
    cameras: str = Field(
        default="all", description="The cameras that run on this host: `all`, `none` or `a,b`."
    )
    central: str = Field(
        default="all",
        description="The central nodes that run on this host: `all`, `none` or some of"
        f" `{','.join(CENTRAL_KINDS)}`.",
    )

    def described_site(self) -> Site:
        return load_site(self.site)

    def plan(self) -> Plan:
        site = self._tuned_site()
        cameras = _chosen("camera", self.cameras, site.cameras)
        plan = self._plan(site, cameras, _chosen("central node", self.central, CENTRAL_KINDS))
        if not (plan.processes or self.rviz):
            raise UserError("cameras and central leave nothing to run on this host")
        return plan


class Replay(Launch, SourceSettings):
    bag: Path = Field(description="A rosbag2 folder or file.")
    site: Path | None = Field(
        default=None, description="A site file whose cameras are topics in the bag."
    )
    lossless: bool = Field(default=True, description="Give the results of `hoi run`.")
    use_sim_time: bool = Field(default=True, description="Take the time from the bag.")

    def described_site(self) -> Site:
        if self.site:
            return load_site(self.site)
        camera = Camera(source=str(self.bag), **values(self, SourceSettings))
        return Site(cameras={"camera": camera})

    def plan(self) -> Plan:
        # Imported here because rosbags takes a tenth of a second to load.
        from hoi_perception.sources.bags.reader import Bag
        from hoi_perception.sources.bags.topics import camera_topics

        if not self.bag.exists():
            raise UserError(f"{self.bag}: no such file or folder")
        site, nodes, answers = self._tuned_site(), [], {}
        with Bag(self.bag) as bag:
            for name, camera in site.cameras.items():
                wanted = camera.source if camera.is_topic else camera.topic
                found = camera_topics(bag, camera.model_copy(update={"topic": wanted}))
                topics = {
                    "image": found.image,
                    "camera_info": found.image_info,
                    "depth_image": found.depth,
                    "depth_info": found.depth_info,
                }
                nodes += camera_nodes(name, camera, {k: v for k, v in topics.items() if v})
                answers[found.image] = f"{camera_namespace(name)}/interactions"
        player = NodePlan(kind="bag", parameters={"bag": self.bag, "answers": answers})
        central = central_nodes(site, self.out, [] if self.loop else [self.bag])
        return assemble([player, *nodes, *central], self, True)


def _chosen(what: str, text: str, names: Collection[str]) -> list[str]:
    if text in ("all", "none"):
        return list(names) if text == "all" else []
    asked = {known(what, name.strip(), names) for name in text.split(",")}
    return [name for name in names if name in asked]


def known(what: str, name: str, names: Collection[str]) -> str:
    if name not in names:
        raise UserError(unknown_name(what, name, names))
    return name


LAUNCHES: dict[str, type[Launch]] = {
    "one_camera": OneCamera,
    "two_cameras": TwoCameras,
    "realsense": RealSense,
    "site": WholeSite,
    "replay": Replay,
}


def plan_launch(name: str, arguments: Mapping[str, str]) -> Plan:
    """An empty argument counts as not given."""
    launch = LAUNCHES[known("launch file", name, LAUNCHES)]
    given = {known("argument", key, launch.model_fields): text for key, text in arguments.items()}
    try:
        return launch.model_validate({key: text for key, text in given.items() if text}).plan()
    except ValidationError as error:
        key, cause = first_error(error)
        is_missing = error.errors()[0]["type"] == "missing"
        raise UserError(f"{key}:=... is needed" if is_missing else f"{key}: {cause}") from None


def argument_help(name: str) -> dict[str, str]:
    """Each argument's description, with its default."""
    fields = LAUNCHES[known("launch file", name, LAUNCHES)].model_fields
    return {
        key: f"{field.description}{_default(field.default, field.is_required())}"
        for key, field in reversed(fields.items())
    }


def _default(value: Any, is_required: bool) -> str:
    if is_required or value is None:
        return " Required." if is_required else ""
    return f" Default: {str(value).lower() if isinstance(value, bool) else value}."
