"""A site's sources, pipelines and fusion, chained with no ROS and writing no files."""

import heapq
import itertools
import logging
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from hashlib import sha256

from hoi_bringup.running.interleaving import Interleaving
from hoi_bringup.site import Site
from hoi_mapping.floor.nav2_map import load_map
from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.records import Episode, People, Transition, View
from hoi_mapping.store.recordings import UNIX_TIMES_FROM_S, Origin, identify
from hoi_perception.records import Frame
from hoi_perception.sources.open import open_source
from hoi_perception.sources.source import Source
from hoi_perception.util.errors import UserError

_SAME_OCCASION_S = 3600.0
"""Bags that start further apart than this are taken to have clocks that were not set."""
_SAME_START_S = 60.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Result:
    frame: Frame
    view: View


@dataclass(frozen=True, slots=True)
class Step:
    results: tuple[Result, ...]
    """The frames that were fused in this step."""
    people: People
    episodes: tuple[Episode, ...]
    """Those that started or ended."""
    transitions: tuple[Transition, ...] = ()


class Recognition(AbstractContextManager["Recognition"]):
    """`fuse` each of `arrivals()`, which is where the time goes, and `finish` at the end."""

    def __init__(self, site: Site) -> None:
        self.floor = load_map(site.map) if site.map else None
        with ExitStack() as opened:
            self.sources = {
                name: opened.enter_context(
                    open_source(camera.source, camera, may_be_absent=True, map_frame=site.map_frame)
                )
                for name, camera in site.cameras.items()
            }
            _report_unreachable(self.sources)
            _check_one_kind(self.sources)
            # Imported here, so that a mistyped source is reported before the models' runtime loads.
            from hoi_perception.pipeline import Pipeline

            self._pipelines = {name: Pipeline(c.perception) for name, c in site.cameras.items()}
            self._opened = opened.pop_all()
        self._site = site
        self.is_live = any(source.is_live for source in self.sources.values())
        origins = [
            Origin.of(site.cameras[name].source, each) for name, each in self.sources.items()
        ]
        self._warn_of_other_starts()
        self.recording = None if self.is_live else identify(origins)
        """Identifies recordings in the store, and gives their events the same ids each time."""
        fingerprint = self.recording.fingerprint if self.recording else None
        session = fingerprint and sha256(fingerprint.encode()).hexdigest()[:12]
        self.fusion = Fusion(site.fusion, site.zones, self.floor, session)
        self._unfused: list[Result] = []
        self._live: Interleaving[Result] | None = None

    def arrivals(self) -> Iterator[list[Result]]:
        """Recordings give each instant's results in time order; live cameras, whatever is ready."""
        streams = [self._results(name) for name in self.sources]
        if self.is_live:
            self._live = Interleaving(streams)
            return iter(self._live)
        merged = heapq.merge(*streams, key=_instant)
        return (list(results) for _, results in itertools.groupby(merged, _instant))

    def fuse(self, results: list[Result]) -> Step | None:
        """None while fusion waits for other cameras."""
        now_s, steady_s = (time.time(), time.monotonic()) if self.is_live else (None, None)
        for result in results:
            self.fusion.observe(result.view, now_s, steady_s)
        self._unfused += results
        is_photo = any(result.frame.is_photo for result in results)
        if results and not self.fusion.is_due:
            return None
        step = self._step(steady_s)
        if is_photo:
            self.fusion.finish()
            self.fusion.take_transitions()
            return replace(step, episodes=(), transitions=())
        return step

    def finish(self) -> Step:
        """What still waits, and the end of every open episode."""
        step = self._step(None)
        episodes = step.episodes + self.fusion.finish()
        return Step(
            step.results, step.people, episodes, step.transitions + self.fusion.take_transitions()
        )

    def __exit__(self, *_: object) -> None:
        self._opened.close()
        if self._live:
            self._live.join()  # Python aborts if it exits while a thread is in inference.

    def _step(self, now_s: float | None) -> Step:
        results, self._unfused = tuple(self._unfused), []
        return Step(results, *self.fusion.step(now_s), self.fusion.take_transitions())

    def _results(self, name: str) -> Iterator[Result]:
        source, camera = self.sources[name], self._site.cameras[name]
        fixed_pose, delay_s = camera.pose and camera.pose.transform(), self._delay_s(source)
        frames = (replace(frame, time_s=frame.time_s + delay_s) for frame in source)
        for frame, interactions in self._pipelines[name].run(frames, live=source.is_live):
            pose = fixed_pose or source.take_pose(frame)
            view = View(name, interactions, frame.intrinsics, pose, camera.perception.ignore)
            yield Result(frame, view)

    def _warn_of_other_starts(self) -> None:
        starts_s = {
            name: start_s - self._delay_s(source)
            for name, source in self.sources.items()
            if (start_s := source.start_stamp_s or 0) >= UNIX_TIMES_FROM_S
        }
        names = sorted(starts_s, key=starts_s.__getitem__)
        if names and (apart_s := starts_s[names[-1]] - starts_s[names[0]]) > _SAME_START_S:
            _log.warning(
                "%s is dated %.0f min after %s, but they are taken to start together;"
                " if they did not, run them one at a time",
                *(names[-1], apart_s / 60, names[0]),
            )

    def _delay_s(self, source: Source) -> float:
        """Bags line up by their stamps. Other recordings are taken to start together."""
        if not source.has_exact_start:
            return 0.0
        starts_s = (
            each.start_stamp_s or 0 for each in self.sources.values() if each.has_exact_start
        )
        delays_s = ((source.start_stamp_s or 0) - start_s for start_s in starts_s)
        return max(delay_s for delay_s in delays_s if delay_s < _SAME_OCCASION_S)


def _report_unreachable(sources: dict[str, Source]) -> None:
    """Cameras that are not there yet are waited for, as long as another is running."""
    errors = {
        name: source.connection_error for name, source in sources.items() if source.connection_error
    }
    if errors and not any(
        source.is_live and not source.connection_error for source in sources.values()
    ):
        raise UserError("; ".join(errors.values()))
    for name, connection_error in errors.items():
        _log.warning("%s: %s; continuing without it until it connects", name, connection_error)


def _check_one_kind(sources: dict[str, Source]) -> None:
    kinds = {_kind(source): name for name, source in sources.items()}
    if len(kinds) > 1:
        mix = " and ".join(f"camera {name} is {kind}" for kind, name in kinds.items())
        raise UserError(f"{mix}, so they share no clock and cannot run together")


def _kind(source: Source) -> str:
    if source.is_live:
        return "live"
    return "unrelated photos" if source.is_photos else "a recording"


def _instant(result: Result) -> float:
    return result.frame.index if result.frame.is_photo else result.frame.time_s
