"""Each node's ROS parameters, from a site and the launch arguments."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hoi_bringup.launching.arguments import CommonArguments, given
from hoi_bringup.launching.plan import driver_topics
from hoi_bringup.site import Site
from hoi_mapping.settings.frame import MapFrameSettings
from hoi_mapping.settings.space import FloorSettings, RetentionSettings
from hoi_perception.nodes import settings
from hoi_perception.nodes.namespaces import SITE_NAMESPACE, camera_namespace
from hoi_perception.settings import PerceptionSettings, Settings
from hoi_perception.util import addresses
from hoi_perception.util.errors import UserError

Parameters = dict[str, Any]


class SiteParameters:
    """A method for each node. Those of a camera's nodes take the camera's name."""

    def __init__(self, site: Site, arguments: CommonArguments | None = None) -> None:
        self._arguments = arguments = arguments or CommonArguments()
        _check_namespaces(site.cameras)
        if arguments.ignore and any(camera.perception.ignore for camera in site.cameras.values()):
            raise UserError("`ignore` would replace the site file's polygons; add it to them")
        site = site.with_perception(PerceptionSettings(**arguments.given(PerceptionSettings)))
        self._site = site.model_copy(update=arguments.given(MapFrameSettings))
        self.cameras, self.map_frame = self._site.cameras, self._site.map_frame
        self.recordings: dict[str, tuple[Path, str]] = {}
        """Each camera's file and its topic in it, if no camera is live or loops."""
        for name, camera in site.cameras.items():
            node = f"{camera_namespace(name)}/camera"
            played = self._as_overridden(node, source=camera.source, loop=arguments.loop)
            source = arguments.source_in_namespace(str(played["source"]))
            self.cameras[name] = camera.model_copy(update={"source": source})
            if addresses.is_path(source) and not played["loop"]:
                self.recordings[name] = addresses.expand_home(source), camera.topic or ""
        if len(self.recordings) < len(site.cameras):
            self.recordings = {}

    def namespace(self, camera: str) -> str:
        return f"{SITE_NAMESPACE}/{camera_namespace(camera)}"

    def driver_topics(self, camera: str) -> dict[str, str]:
        """The remappings for a camera whose source is a topic. Empty for any other."""
        entry = self.cameras[camera]
        return driver_topics(entry) if entry.is_topic else {}

    def camera(self, camera: str) -> Parameters:
        entry = self.cameras[camera]
        return (
            given(entry, settings.CameraNodeSettings)
            | self._perception(camera, settings.CameraNodeSettings)
            | {"may_be_absent": len(self.cameras) > 1}
        )

    def pose(self, camera: str) -> Parameters:
        entry = self.cameras[camera]
        calibration = entry.calibration if entry.is_topic else None  # Else the camera node's job.
        return self._perception(camera, settings.PoseNodeSettings) | {"calibration": calibration}

    def detection(self, camera: str) -> Parameters:
        return self._perception(camera, settings.DetectionNodeSettings)

    def classifier(self, camera: str) -> Parameters:
        return self._perception(camera, settings.ClassifierNodeSettings)

    def fusion(self) -> Parameters:
        placements = {
            name: camera.model_dump(include={"pose", "frame"}, exclude_unset=True)
            | camera.perception.model_dump(include={"ignore"}, exclude_defaults=True)
            | ({"near": camera.source} if camera.is_topic else {})
            for name, camera in self.cameras.items()
        }
        state_file = None if self.recordings else self._store.with_name("fusion_state.json")
        return (
            self._site.fusion.model_dump(exclude_unset=True)
            | given(self._site, FloorSettings)
            | {"cameras": placements, "state_file": state_file, "map_topic": self._map_topic}
        )

    def recorder(self) -> Parameters:
        return {
            "out": self._arguments.out,
            "cameras": list(self.cameras),
            "from_zero": bool(self.recordings),
            **self._as_overridden("fusion", end_after_s=self._site.fusion.end_after_s),
            **self._site.store.model_dump(exclude={"path"}, exclude_unset=True),
        }

    def map(self) -> Parameters:
        return {
            **given(self._site, FloorSettings),
            **given(self._site.store, RetentionSettings),
            "store": self._store,
            "recording": [path for path, _ in self.recordings.values()],
            "recording_topics": [topic for _, topic in self.recordings.values()],
            "map_topic": self._map_topic,
        }

    def markers(self) -> Parameters:
        cameras = self.cameras.items()
        return {
            **self._site.model_dump(include={"zones", "map_frame"}, exclude_unset=True),
            "cameras": {name: camera.pose for name, camera in cameras},
            "frames": {name: camera.frame for name, camera in cameras if camera.frame},
        }

    def robots(self) -> dict[str, Parameters]:
        """By the node's namespace: the site's own, unless the site file lists `robots`."""
        common = given(self._site, FloorSettings) | {"store": self._store}
        followed = {"site_namespace": f"{self._arguments.namespace}/{SITE_NAMESPACE}"}
        robots = self._site.robots_by_namespace() or {"": self._site.robot}
        return {
            f"{namespace}/{SITE_NAMESPACE}" if namespace else SITE_NAMESPACE: common
            | (followed if namespace else {})
            | robot.model_dump(exclude_unset=True)
            for namespace, robot in robots.items()
        }

    @property
    def _map_topic(self) -> str:
        """Robots that share a site share its map, so the first one's serves."""
        of_robots = self._site.robot.nav2_namespace or next(iter(self._site.robots), "")
        return f"{of_robots.rstrip('/') if of_robots else self._arguments.namespace}/map"

    @property
    def _store(self) -> Path:
        """Two namespaces on one host get a store each."""
        out = self._as_overridden("recorder", out=self._arguments.out)["out"]
        store = self._site.store.path or f"{out or f'hoi_out{self._arguments.namespace}'}/space.db"
        return Path(str(self._as_overridden("map", store=store)["store"]))

    def _perception(self, camera: str, part: type[Settings]) -> Parameters:
        return given(self.cameras[camera].perception, part)

    def _as_overridden(self, node: str, **planned: Any) -> Parameters:
        """For those of a node's parameters on which other nodes depend."""
        outer, fixed = self._arguments.namespace, self._arguments.model_fields_set
        overrides = self._arguments.overrides.of_node(f"{outer}/{SITE_NAMESPACE}/{node}", outer)
        return {k: v if k in fixed else overrides.get(k, v) for k, v in planned.items()}


def _check_namespaces(cameras: Iterable[str]) -> None:
    taken: dict[str, str] = {}
    for name in cameras:
        if (other := taken.setdefault(camera_namespace(name), name)) != name:
            raise UserError(f"cameras {other!r} and {name!r} have the same ROS name; rename one")
