"""Fusion's output, made up, for the tests of the store and the robot."""

from dataclasses import replace
from datetime import datetime

import numpy as np

from hoi_mapping.floor.grid import OCCUPIED, Grid, Raster
from hoi_mapping.records import Activity, Coverage, Episode, FusedPerson, People
from hoi_mapping.store.recorder import Recorder

NINE_S = datetime(2026, 3, 9, 9).timestamp()
ZONES = {
    "desks": ((0, 0), (4, 0), (4, 6), (0, 6)),
    "lounge": ((6, 0), (10, 0), (10, 6), (6, 6)),
}
OBJECTS = {"calling": "cell phone", "working": "laptop", "reading": "book"}


def person(number, xy, verb=None, since_s=0.0, posture=None, landmarks=None):
    position = None if xy is None else np.array([*xy, 0.0])
    doing = (
        (Activity(verb, OBJECTS.get(verb), 0.9, since_s, id=f"{number}-{verb}-{since_s}"),)
        if verb
        else ()
    )
    return FusedPerson(number, ("a",), position, 0.1, landmarks, posture, doing)


def view(camera, x0, y0, x1, y1):
    """Of a camera above the middle of a rectangle."""
    corners = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float)
    return Coverage(camera, np.append(corners.mean(axis=0), 2.5), corners)


WHOLE_ROOM = (view("a", 0, 0, 10, 6),)


def people(time_s, *present, views=WHOLE_ROOM):
    """Each activity has gone on without a pause."""

    def timed(activities):
        return tuple(replace(each, active_s=time_s - each.start_s) for each in activities)

    present = tuple(replace(who, interactions=timed(who.interactions)) for who in present)
    return People(time_s, present, tuple(each.camera for each in views), views, steady_s=time_s)


def ended(who, end_s):
    [doing] = who.interactions
    return Episode(
        who.id, doing.verb, doing.object, doing.start_s, end_s, 0.8, who.position_map, doing.id
    )


def stay(recorder, start_s, end_s, *present, views=WHOLE_ROOM):
    """One instant a second, and then the end of each episode."""
    for second in range(round(end_s - start_s) + 1):
        recorder.record(people(start_s + second, *present, views=views))
    recorder.record_episodes(ended(who, end_s) for who in present if who.interactions)


def room(*walls, size_m=(10, 6)):
    """Walls are x0, y0, x1, y1 in metres."""
    cells = np.zeros((size_m[1] * 20, size_m[0] * 20), dtype=np.int8)
    cells[[0, -1]] = cells[:, [0, -1]] = OCCUPIED
    for x0, y0, x1, y1 in np.rint(np.reshape(walls, (-1, 4)) * 20).astype(int):
        cells[y0:y1, x0:x1] = OCCUPIED
    return Raster(Grid(0.05, (0, 0), cells.shape), cells)


def cell_at(raster, xy):
    row, column, is_on_grid = raster.grid.locate(np.array(xy, dtype=float))
    assert is_on_grid
    return int(raster.cells[row, column])


def record_morning(path, zones=ZONES, call="calling", placed=True):
    """Person 1 works from 9:00 to 10:30. Person 2 calls for 10 minutes, and later for 5."""

    def at(*xy):
        return xy if placed else None

    worker = person(1, at(2, 3), "working", NINE_S, "sitting")
    first = person(2, at(8, 1), call, NINE_S + 600, "standing")
    second = person(2, at(5, 5), call, NINE_S + 4200)
    with Recorder(path, zones=zones, floor=room()) as recorder:
        for second_s in range(5401):
            caller = [first] * (600 <= second_s <= 1200) + [second] * (4200 <= second_s <= 4500)
            recorder.record(
                replace(people(NINE_S + second_s, worker, *caller), coverage=WHOLE_ROOM * placed)
            )
    return path
