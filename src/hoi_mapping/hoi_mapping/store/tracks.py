"""Where each person was, and what each camera saw, as stretches of time in which little changed."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.sight import seen_floor, walls_of
from hoi_mapping.records import Coverage, People
from hoi_mapping.store.schema import DAY_S, SEGMENT
from hoi_mapping.store.timeline import Run

MOVED_M = 0.25
MIN_SEGMENT_MS = 400
MIN_SIGHT_S = 10
"""The floor that a moving camera sees is stored this often."""
_MINUTE_MS = 60_000

Point = tuple[float, float]


@dataclass(slots=True)
class _Segment:
    person: int
    start_ms: int
    end_ms: int
    xy_map: Point | None
    """The mean."""

    def extend(self, start_ms: int, end_ms: int, xy_map: Point | None) -> bool:
        if start_ms != self.end_ms or (xy_map is None) != (self.xy_map is None):
            return False
        if xy_map and self.xy_map:
            is_long = self.end_ms - self.start_ms >= MIN_SEGMENT_MS
            if math.dist(xy_map, self.xy_map) > (MOVED_M if is_long else 4 * MOVED_M):
                return False
            (x, y), weight = self.xy_map, (end_ms - start_ms) / (end_ms - self.start_ms)
            self.xy_map = x + (xy_map[0] - x) * weight, y + (xy_map[1] - y) * weight
        self.end_ms = end_ms
        return True


class Tracks:
    """Kept apart from zones, so that a zone that is drawn later has its peaks and visits too."""

    def __init__(self) -> None:
        self._minutes: dict[tuple[int, Run], dict[int, list[_Segment]]] = {}

    def add(self, run: Run, person: int, xy_map: Point | None, since_s: float) -> None:
        """The person was there from `since_s` to the run's end."""
        for minute, start_ms, end_ms in _cut(since_s, run.end_s, _MINUTE_MS):
            segments = self._minutes.setdefault((minute, run), {}).setdefault(person, [])
            if not (segments and segments[-1].extend(start_ms, end_ms, xy_map)):
                segments.append(_Segment(person, start_ms, end_ms, xy_map))

    def rows(self) -> Iterator[tuple[int, int | None, bytes]]:
        for (minute, run), people in self._minutes.items():
            records = [
                (each.person, each.start_ms, each.end_ms, *(each.xy_map or (np.nan, np.nan)))
                for segments in people.values()
                for each in segments
            ]
            yield minute, run.id, np.array(records, SEGMENT).tobytes()

    def mark_written(self, run: Run | None) -> None:
        key = (round(run.end_s * 1000) // _MINUTE_MS, run) if run else None
        self._minutes = {each: kept for each, kept in self._minutes.items() if each == key}


@dataclass(frozen=True, slots=True)
class Sight:
    id: int
    coverage: Coverage
    seen: Raster
    since_s: float


@dataclass(slots=True)
class Watch:
    run: Run
    camera: str
    start_ms: int
    end_ms: int
    sight: Sight | None


class Watches:
    """When each camera was alive, and the floor that it saw then."""

    def __init__(self) -> None:
        self._walls: Raster | None = None
        self._sights: dict[str, Sight] = {}
        self._open: dict[str, Watch] = {}
        self.changed: dict[tuple[int, Run, str], Watch] = {}

    def set_floor(self, floor: Raster) -> None:
        self._walls = walls_of(floor)
        self._sights.clear()

    def add(self, run: Run, people: People, since_s: float) -> None:
        placed = {each.camera: each for each in placing_cameras(people)}
        for camera in people.cameras:
            sight = self._sight(placed[camera], run.end_s) if camera in placed else None
            for day, *times_ms in _cut(since_s, run.end_s, DAY_S * 1000):
                start_ms, end_ms = (day * DAY_S * 1000 + each for each in times_ms)
                watch = self._open.get(camera)
                goes_on = watch and times_ms[0] and (watch.run, watch.end_ms) == (run, start_ms)
                if not (watch and goes_on and _id(watch.sight) == _id(sight)):
                    watch = self._open[camera] = Watch(run, camera, start_ms, end_ms, sight)
                watch.end_ms = end_ms
                self.changed[watch.start_ms, run, camera] = watch

    def _sight(self, coverage: Coverage, time_s: float) -> Sight:
        sight = self._sights.get(coverage.camera)
        if sight and (
            0 <= time_s - sight.since_s < MIN_SIGHT_S or _alike(coverage, sight.coverage)
        ):
            return sight
        seen = seen_floor(coverage.position_map, coverage.footprint_map, self._walls)
        content = repr((seen.grid, coverage.position_map.tolist())).encode() + seen.cells.tobytes()
        number = int.from_bytes(hashlib.sha256(content).digest()[:7])
        self._sights[coverage.camera] = Sight(number, coverage, seen, time_s)
        return self._sights[coverage.camera]


def placing_cameras(people: People) -> list[Coverage]:
    """A camera that sees someone and cannot place them vouches for no part of the floor."""
    unsure = {name for each in people.people if each.position_map is None for name in each.cameras}
    return [each for each in people.coverage if each.camera not in unsure]


def _id(sight: Sight | None) -> int | None:
    return sight.id if sight else None


def _alike(one: Coverage, other: Coverage) -> bool:
    first, second = one.footprint_map, other.footprint_map
    return first is second or (
        first.shape == second.shape and bool(np.abs(first - second).max(initial=0) < MOVED_M)
    )


def _cut(start_s: float, end_s: float, unit_ms: int) -> Iterator[tuple[int, int, int]]:
    """Each minute or day that the time touches, and the start and end within it."""
    start_ms, end_ms = round(start_s * 1000), round(end_s * 1000)
    while start_ms < end_ms:
        unit, offset_ms = divmod(start_ms, unit_ms)
        yield unit, offset_ms, min(end_ms - unit * unit_ms, unit_ms)
        start_ms = (unit + 1) * unit_ms
