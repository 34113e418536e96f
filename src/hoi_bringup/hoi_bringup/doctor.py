"""The checks of `hoi doctor` that need no ROS: sources, the map and the models."""

import logging
import threading
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from hoi_bringup.site import Camera, Site
from hoi_mapping.floor.nav2_map import load_map
from hoi_mapping.fusion.observations import Shot
from hoi_mapping.records import View
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Frame, Interactions
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.errors import UserError

_FRAMES = 5
_PATIENCE_S = 15.0


class Finding(NamedTuple):
    level: Literal["ok", "note", "warning", "error"]
    """After an error nothing comes out; after a warning, less."""
    subject: str
    text: str


def tried(subject: str, attempt: Callable[[], list[Finding]]) -> list[Finding]:
    """The attempt's findings, or its refusal, and the warnings that it logged."""
    log, warnings = logging.getLogger(), _Warnings()
    usual, log.handlers = log.handlers, [warnings]
    try:
        findings = attempt()
    except (UserError, OSError) as error:
        findings = [Finding("error", subject, str(error))]
    finally:
        log.handlers = usual
    logged = (text.removeprefix(f"{subject}: ") for text in warnings.texts)
    return [*findings, *(Finding("warning", subject, text) for text in logged)]


def of_picture(camera: str, frame: Frame) -> Finding:
    parts = {"a calibration": frame.lens, "depth": frame.depth_m}
    extras = " and ".join(name for name, part in parts.items() if part is not None)
    size = "x".join(map(str, frame.size))
    return Finding("ok", camera, f"gives {size} pictures{' with ' * bool(extras)}{extras}")


def of_placing(camera: str, frame: Frame, pose: Transform | None) -> Iterator[Finding]:
    """What fusion would say about this picture's geometry."""
    nobody = Interactions(frame.time_s, frame.size, 0.0, ())
    if note := Shot(View(camera, nobody, frame.lens, pose), frame.time_s).note:
        yield Finding("warning", camera, note)


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.texts: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.texts.append(record.getMessage())


def examine(site: Site | None, perception: PerceptionSettings) -> Iterator[Finding]:
    """With no `site`, the models are those of `perception`."""
    cameras = site.cameras if site else {}

    for name, camera in cameras.items():
        if not camera.is_topic:
            yield from tried(name, partial(_source, name, camera))
    if site and site.map:
        yield from tried("map", partial(_map, site.map))
    for each in dict.fromkeys([camera.perception for camera in cameras.values()] or [perception]):
        yield from tried("models", partial(_models, each))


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
