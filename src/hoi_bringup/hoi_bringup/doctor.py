"""The checks of `hoi doctor` that need no ROS: sources, the map and the models."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Literal, NamedTuple

from hoi_bringup.site import Camera, Site
from hoi_mapping.floor.nav2_map import load_map
from hoi_mapping.fusion.observations import CameraFrame
from hoi_mapping.records import View
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Frame, Interactions
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.errors import UserError

_FRAMES = 5
_TIMEOUT_S = 15.0


class Finding(NamedTuple):
    level: Literal["ok", "note", "warning", "error"]
    """After an error nothing comes out; after a warning, less."""
    subject: str
    text: str


def run_check(subject: str, check: Callable[[], list[Finding]]) -> list[Finding]:
    """The check's findings or its error, and the warnings that it logged."""
    log, warnings = logging.getLogger(), BufferingHandler(capacity=sys.maxsize)
    warnings.setLevel(logging.WARNING)
    usual, log.handlers = log.handlers, [warnings]
    try:
        findings = check()
    except (UserError, OSError) as error:
        findings = [Finding("error", subject, str(error))]
    finally:
        log.handlers = usual
    logged = (each.getMessage().removeprefix(f"{subject}: ") for each in warnings.buffer)
    return [*findings, *(Finding("warning", subject, text) for text in logged)]


def check_frame(camera: str, frame: Frame) -> Finding:
    parts = {"a calibration": frame.intrinsics, "depth": frame.depth_m}
    extras = " and ".join(name for name, part in parts.items() if part is not None)
    size = "x".join(map(str, frame.size))
    return Finding("ok", camera, f"gives {size} images{' with ' * bool(extras)}{extras}")


def check_position(camera: str, frame: Frame, pose: Transform | None) -> Iterator[Finding]:
    """What fusion would say about this image's geometry."""
    nobody = Interactions(frame.time_s, frame.size, 0.0, ())
    if warning := CameraFrame(View(camera, nobody, frame.intrinsics, pose), frame.time_s).warning:
        yield Finding("warning", camera, warning)


def run_checks(site: Site | None, perception: PerceptionSettings) -> Iterator[Finding]:
    """With no `site`, the models are those of `perception`."""
    cameras = site.cameras if site else {}

    for name, camera in cameras.items():
        if not camera.is_topic:
            yield from run_check(name, partial(_source, name, camera))
    if site and site.map:
        yield from run_check("map", partial(_map, site.map))
    for each in dict.fromkeys([camera.perception for camera in cameras.values()] or [perception]):
        yield from run_check("models", partial(_models, each))


def _source(name: str, camera: Camera) -> list[Finding]:
    with open_source(camera.source, camera) as source:
        # A live source would wait for its camera for ever.
        timer = threading.Timer(_TIMEOUT_S, source.close)
        timer.daemon = True
        if source.is_live:
            timer.start()
        frames = list(islice(source, 1 if source.is_photos else _FRAMES))
        if not frames:
            raise UserError(source.problem or f"{source.name} sends no frames")
        pose = camera.pose.transform() if camera.pose else source.take_pose(frames[-1])
        return [check_frame(name, frames[-1]), *check_position(name, frames[-1], pose)]


def _map(path: Path) -> list[Finding]:
    rows, columns = load_map(path).grid.shape
    return [Finding("ok", "map", f"has {columns}x{rows} cells")]


def _models(settings: PerceptionSettings) -> list[Finding]:
    from hoi_perception.pipeline import Pipeline

    classes = Pipeline(settings).classes
    name = settings.model or "the default model"
    return [Finding("ok", "models", f"load, and {name} has {len(classes)} classes")]
