"""The order of `hoi doctor`: the running graph, the cameras, the map and the models."""

import threading
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from hoi_bringup.doctor.findings import Finding, of_picture, of_placing, tried
from hoi_bringup.launching.launcher import lack_of_ros
from hoi_bringup.site import Camera, Site
from hoi_mapping.floor.nav2_map import load_map
from hoi_perception.errors import UserError
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.open import open_source

_FRAMES = 5
_PATIENCE_S = 15.0


def examine(site: Site | None, perception: PerceptionSettings) -> Iterator[Finding]:
    """With no `site`, the models are those of `perception`."""
    cameras = site.cameras if site else {}
    yield from _graph({name: camera for name, camera in cameras.items() if camera.is_topic})
    for name, camera in cameras.items():
        if not camera.is_topic:
            yield from tried(name, partial(_source, name, camera))
    if site and site.map:
        yield from tried("map", partial(_map, site.map))
    for each in dict.fromkeys([camera.perception for camera in cameras.values()] or [perception]):
        yield from tried("models", partial(_models, each))


def _graph(cameras: dict[str, Camera]) -> list[Finding]:
    if lack := lack_of_ros():
        return [Finding("error" if cameras else "note", "graph", lack)]
    from hoi_bringup.nodes.graph_examination import examine_graph

    return examine_graph(cameras)


def _source(name: str, camera: Camera) -> list[Finding]:
    with open_source(camera.source, camera) as source:
        # A live source would wait for its camera for ever.
        patience = threading.Timer(_PATIENCE_S, source.close)
        patience.daemon = True
        if source.is_live:
            patience.start()
        frames = list(islice(source, 1 if source.is_photos else _FRAMES))
        if not frames:
            raise UserError(source.problem or f"{source.name} sends no frames")
        pose = camera.pose.transform() if camera.pose else source.take_pose(frames[-1])
        return [of_picture(name, frames[-1]), *of_placing(name, frames[-1], pose)]


def _map(path: Path) -> list[Finding]:
    rows, columns = load_map(path).grid.shape
    return [Finding("ok", "map", f"has {columns}x{rows} cells")]


def _models(settings: PerceptionSettings) -> list[Finding]:
    from hoi_perception.pipeline import Pipeline

    classes = Pipeline(settings).classes
    name = settings.model or "the default model"
    return [Finding("ok", "models", f"load, and {name} has {len(classes)} classes")]
