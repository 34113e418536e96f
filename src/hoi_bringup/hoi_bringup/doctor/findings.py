"""What `hoi doctor` finds. The words are those of the part that noticed."""

import logging
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from hoi_mapping.fusion.sightings import Shot
from hoi_mapping.records import View
from hoi_perception.errors import UserError
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import Frame, Interactions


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
