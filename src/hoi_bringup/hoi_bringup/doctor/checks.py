"""Tries a site's sources, map and models, and words what it finds."""

import logging
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Literal, NamedTuple

from hoi_bringup.doctor.consistency import idle_rules, off_the_map
from hoi_bringup.site import Camera, Site
from hoi_mapping.floor.nav2_map import load_map
from hoi_mapping.fusion.observations import CameraFrame
from hoi_mapping.records import View
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Frame, Interactions, ScoredClass
from hoi_perception.settings import PerceptionSettings, ViewSettings
from hoi_perception.sources.open import open_source
from hoi_perception.stages.privacy import PrivacyMask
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


def run_checks(
    site: Site | None,
    perception: PerceptionSettings,
    topic_poses: Mapping[str, Transform] | None = None,
) -> Iterator[Finding]:
    """With no `site`, the models are those of `perception`. `topic_poses` were found in TF."""
    if site is None:
        yield from run_check("models", partial(_models, perception, []))
        return
    poses = {name: each.pose.transform() for name, each in site.cameras.items() if each.pose}
    poses |= topic_poses or {}
    for name, camera in site.cameras.items():
        if not camera.is_topic:
            yield from run_check(name, partial(_source, name, camera, site.map_frame, poses))
    if site.map:
        yield from run_check("map", partial(_map, site.map, poses))

    classes: list[Collection[ScoredClass]] = []
    view = ViewSettings().model_dump()
    wanted = [each.perception.model_copy(update=view) for each in site.cameras.values()]
    models = [each for index, each in enumerate(wanted) if each not in wanted[:index]]
    for settings in models:
        yield from run_check("models", partial(_models, settings, classes))
    if len(classes) == len(models):
        for cause in idle_rules(site, list(chain(*classes))):
            yield Finding("error", "robot", cause)


def _source(
    name: str, camera: Camera, map_frame: str, poses: dict[str, Transform]
) -> list[Finding]:
    """Adds the camera's pose to `poses`, if the source has it."""
    with open_source(camera.source, camera, map_frame=map_frame) as source:
        # A live source would wait for its camera for ever.
        timer = threading.Timer(_TIMEOUT_S, source.close)
        timer.daemon = True
        if source.is_live:
            timer.start()
        frames = list(islice(source, 1 if source.is_photos else _FRAMES))
        if not frames:
            raise UserError(source.problem or f"{source.name} sends no frames")
        PrivacyMask(camera.perception).apply(frames[0])
        if pose := poses.get(name) or source.take_pose(frames[-1]):
            poses[name] = pose
        return [check_frame(name, frames[-1]), *check_position(name, frames[-1], pose)]


def _map(path: Path, poses: Mapping[str, Transform]) -> list[Finding]:
    floor = load_map(path)
    rows, columns = floor.grid.shape
    causes = {name: off_the_map(pose, floor) for name, pose in poses.items()}
    errors = [Finding("error", name, cause) for name, cause in causes.items() if cause]
    return [Finding("ok", "map", f"has {columns}x{rows} cells"), *errors]


def _models(settings: PerceptionSettings, classes: list[Collection[ScoredClass]]) -> list[Finding]:
    """Adds the model's classes to `classes`."""
    from hoi_perception.pipeline import Pipeline

    classes.append(Pipeline(settings).classes)
    name = settings.model or "the default model"
    return [Finding("ok", "models", f"load, and {name} has {len(classes[-1])} classes")]
