"""Times pipelines in turn on one video, so that a busy moment of the machine slows them alike."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hoi_perception.pipeline import Pipeline
from hoi_perception.records import Frame
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util import terminal

Candidate = Callable[[Iterable[Frame]], Iterator[bool]]
"""Yields for every frame whether it found a person's pose, which shows that the work was done."""

WARM_UP_FRAMES = 10


@dataclass
class Result:
    rounds_fps: list[float] = field(default_factory=list)
    share_with_pose: float = 0.0

    @property
    def fps(self) -> float:
        return statistics.median(self.rounds_fps)


def ours(settings: PerceptionSettings) -> Candidate:
    pipeline = Pipeline(settings)
    return lambda frames: (
        any(person.body.has_pose for person in interactions.people)
        for _, interactions in pipeline.run(frames)
    )


def time_in_turn(
    candidates: dict[str, Candidate], video: Path, rounds: int, announce: Callable[[str], None]
) -> dict[str, Result]:
    for candidate in candidates.values():
        with open_source(str(video)) as source:
            list(candidate(itertools.islice(source, WARM_UP_FRAMES)))
    results = {name: Result() for name in candidates}
    for number, (name, candidate) in itertools.product(range(rounds), candidates.items()):
        started = time.perf_counter()
        with open_source(str(video)) as source:
            found = list(candidate(source))
        result = results[name]
        result.rounds_fps.append(len(found) / (time.perf_counter() - started))
        result.share_with_pose = statistics.mean(found)
        announce(f"round {number + 1} of {rounds}: {name}: {result.rounds_fps[-1]:.1f} fps")
    return results


def table(results: dict[str, Result], baselines: list[str]) -> str:
    """Each median, also as a multiple of each baseline's."""
    head = ["Pipeline", "Median fps", "Range", *(f"x {name}" for name in baselines), "Pose found"]
    rows = [
        [
            name,
            f"{result.fps:.1f}",
            f"{min(result.rounds_fps):.1f} to {max(result.rounds_fps):.1f}",
            *(f"{result.fps / results[baseline].fps:.2f}" for baseline in baselines),
            f"{result.share_with_pose:.0%}",
        ]
        for name, result in results.items()
    ]
    return terminal.table(head, rows)
