"""What a run prints: results on standard output; progress and warnings on standard error."""

import logging
import re
import sys
import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from hoi_bringup.running.recognition import Recognition, Result, Step
from hoi_mapping.outputs.console import episode_line
from hoi_perception.classes import describe

_PLAIN_PROGRESS_EVERY_S = 10.0
_log = logging.getLogger(__name__)


class Terminal:
    def __init__(self, recognition: Recognition) -> None:
        self._recognition = recognition
        counts = [source.frame_count for source in recognition.sources.values()]
        self._expected = sum(filter(None, counts)) if all(counts) else None
        self._frames = self._episodes = 0
        self._noted: set[str] = set()
        self._start_s = self._shown_s = time.monotonic()
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            "frames",
            TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=sys.stdout.isatty(),
            disable=not sys.stderr.isatty(),
        )
        self._task = self._bar.add_task("", total=self._expected)

    def show(self, step: Step) -> None:
        self._show_warnings()
        photos = (_photo_line(result) for result in step.results if result.frame.is_photo)
        for line in (*photos, *map(episode_line, step.episodes)):
            print(line, flush=True)
        self._frames += len(step.results)
        self._episodes += sum(episode.end_s is not None for episode in step.episodes)
        self._bar.update(self._task, completed=self._frames)
        if self._bar.disable and time.monotonic() > self._shown_s + _PLAIN_PROGRESS_EVERY_S:
            self._shown_s = time.monotonic()
            total = f" of {self._expected}" if self._expected else ""
            print(f"{self._frames}{total} frames", file=sys.stderr)

    def summary(self) -> str:
        sources, elapsed_s = self._recognition.sources.values(), time.monotonic() - self._start_s
        counts = (
            f"{_counted(self._frames, 'frame')} in {elapsed_s:.1f} s",
            f"{sum(source.skipped for source in sources)} skipped",
            *[f"{sum(source.dropped for source in sources)} dropped"] * self._recognition.is_live,
            _counted(self._episodes, "episode"),
        )
        return ", ".join(counts)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def _show_warnings(self) -> None:
        for camera, warning in self._recognition.fusion.warnings().items():
            kind = camera + re.sub(r"[\d.]+", "", warning)
            if kind not in self._noted:
                self._noted.add(kind)
                _log.warning("%s: %s", camera, warning)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _photo_line(result: Result) -> str:
    people = result.view.interactions.people
    findings = [
        f"person {person.body.id} {describe(each.verb, each.object)} {each.score:.2f}"
        for person in people
        for each in person.interactions
    ]
    nothing = "no interaction" if people else "nobody"
    return f"{result.frame.source}: {', '.join(findings) or nothing}"
