"""A store of a busy office floor. Its rows are written in bulk: frames would take days."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from hoi_mapping.floor.grid import OCCUPIED, Grid, Raster
from hoi_mapping.floor.sight import seen_floor, walls_of
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.schema import (
    CELL,
    CELL_M,
    DAY_S,
    PRESENCE,
    SEGMENT,
    SLOT_S,
    open_for_writing,
)
from hoi_mapping.store.writing import mark_stale, pack_raster

FIRST_DAY = datetime(2016, 3, 7)
STAYS = (400, 420, 410, 400, 260, 20, 10)
"""From Monday to Sunday. Each has ten episodes, which makes a million a year."""
EPISODES_A_STAY = 10
CELLS_AN_EPISODE = 4
VERBS = {"working": 0.45, "holding": 0.2, "calling": 0.15, "reading": 0.1, "drinking": 0.1}
ROOM_M = np.array([10.0, 8.0])
CORNERS_M = np.array([(column, row) for row in range(3) for column in range(4)]) * ROOM_M
ZONES = {
    f"Room {index + 1}": tuple(
        map(tuple, (corner + ROOM_M * [(0, 0), (1, 0), (1, 1), (0, 1)]).tolist())
    )
    for index, corner in enumerate(CORNERS_M)
}
CAMERAS = 11
"""One in each room but the last."""


def floor_plan() -> Raster:
    cells = np.zeros((481, 801), dtype=np.int8)
    cells[::160], cells[:, ::200] = OCCUPIED, OCCUPIED
    return Raster(Grid(0.05, (0, 0), cells.shape), cells)


def fill(path: Path, days: int) -> None:
    Recorder(path, zones=ZONES, floor=floor_plan()).close()
    random, walls = np.random.default_rng(0), walls_of(floor_plan())
    seats_m = CORNERS_M[:CAMERAS, None] + random.uniform((3, 2.5), (9, 7), (CAMERAS, 8, 2))
    with closing(open_for_writing(path)) as connection:
        connection.execute("PRAGMA journal_mode = OFF")
        for index, corner in enumerate(CORNERS_M[:CAMERAS] + 0.2):
            seen = seen_floor(
                corner, corner + np.array([(1, 0.1), (13, 1), (9, 10), (0.1, 11), (0.1, 1)]), walls
            )
            row = (index, *corner.tolist(), *pack_raster(seen))
            connection.execute("INSERT INTO sights VALUES (?, ?, ?, ?, ?)", row)
        first_s, last_s = FIRST_DAY.timestamp(), (FIRST_DAY + timedelta(days)).timestamp()
        connection.execute(
            "INSERT INTO runs VALUES (1, NULL, ?, ?, 3600, 1, 1, 1, 0)", (first_s, last_s)
        )
        for day in range(days):
            _add_day(connection, day, seats_m, random)
        connection.executemany(
            "INSERT INTO watches VALUES (?, 1, ?, ?, ?)",
            (
                (
                    max(day * DAY_S, first_s),
                    f"camera{index + 1}",
                    min((day + 1) * DAY_S, last_s),
                    index,
                )
                for day in range(int(first_s // DAY_S), int((last_s - 1) // DAY_S) + 1)
                for index in range(CAMERAS)
                if index != 2 or day % 30 > 8  # One camera is often off.
            ),
        )
        mark_stale(connection, first_s, last_s)
        connection.commit()
        connection.execute("PRAGMA journal_mode = WAL")


def _add_day(
    connection: sqlite3.Connection, day: int, seats_m: np.ndarray, random: np.random.Generator
) -> None:
    date = FIRST_DAY + timedelta(day)
    count, weights = STAYS[date.weekday()], np.arange(CAMERAS, 0, -1.0) ** 1.5
    weights[2] *= date.replace(hour=12).timestamp() // DAY_S % 30 > 8
    rooms = random.choice(CAMERAS, count, p=weights / weights.sum())
    hours = np.clip(random.choice([10, 14.5], count) + random.normal(0, 1.3, count), 6, 21)
    starts_s = np.rint(date.timestamp() + hours * 3600)
    lengths_s = np.rint(np.clip(random.exponential(700 + 100 * rooms), 20, 5400))
    people, xy = day * 1000 + np.arange(count), seats_m[rooms, random.integers(8, size=count)]
    _add_tracks(connection, people, starts_s, lengths_s, xy, random)

    stay, turn = np.divmod(np.arange(count * EPISODES_A_STAY), EPISODES_A_STAY)
    lasts_s = lengths_s[stay] / EPISODES_A_STAY
    order = np.argsort(begins_s := starts_s[stay] + turn * lasts_s)
    stay, begins_s, lasts_s = stay[order], begins_s[order], lasts_s[order]
    verbs = random.choice(list(VERBS), len(stay), p=list(VERBS.values()))
    at = xy[stay] + random.normal(0, 0.2, (len(stay), 2))
    columns = (begins_s, people[stay], verbs, begins_s + 0.7 * lasts_s, *at.T, rooms[stay] + 1)
    connection.executemany(
        "INSERT INTO episodes VALUES (?1, ?2, ?3, 1, '', ?4, 0.9, ?5, ?6,"
        """ '0123456789ab-' || ?2, '["camera' || ?7 || '"]')""",
        zip(*(column.tolist() for column in columns), strict=True),
    )
    cells = np.zeros((len(stay), CELLS_AN_EPISODE), dtype=CELL)
    for axis, name in enumerate("xy"):
        cells[name] = at[:, axis, None] // CELL_M + random.integers(-1, 2, cells.shape)
    cells["seconds"] = lasts_s[:, None] / CELLS_AN_EPISODE
    sits = random.random(len(stay)) < 0.7
    layers = {PRESENCE: sits | ~sits, "sitting": sits, "standing": ~sits}
    for layer, chosen in (layers | {verb: verbs == verb for verb in VERBS}).items():
        own = cells[chosen]
        own["seconds"] *= 0.7 if layer in VERBS else 1
        slots, firsts = np.unique(begins_s[chosen] // SLOT_S, return_index=True)
        totals_s = np.add.reduceat(own["seconds"].sum(axis=1), firsts).tolist()
        rows = zip([layer] * len(slots), slots.tolist(), totals_s, _split(own, firsts), strict=True)
        connection.executemany("INSERT INTO dwell VALUES (?, ?, 1, ?, ?)", rows)


def _add_tracks(
    connection: sqlite3.Connection,
    people: np.ndarray,
    starts_s: np.ndarray,
    lengths_s: np.ndarray,
    xy: np.ndarray,
    random: np.random.Generator,
) -> None:
    """Everyone shifts a little every 30 s."""
    halves = ((starts_s + lengths_s - 1) // 30 - starts_s // 30 + 1).astype(int)
    stay = np.repeat(np.arange(len(people)), halves)
    half = starts_s[stay] // 30 + np.arange(len(stay)) - (halves.cumsum() - halves)[stay]
    order = np.argsort(half, kind="stable")
    stay, half = stay[order], half[order]
    segments, minute_s = np.zeros(len(stay), SEGMENT), half // 2 * 60
    segments["person"] = people[stay]
    segments["start_ms"] = (np.maximum(half * 30, starts_s[stay]) - minute_s) * 1000
    segments["end_ms"] = (
        np.minimum(half * 30 + 30, (starts_s + lengths_s)[stay]) - minute_s
    ) * 1000
    segments["x"], segments["y"] = (xy[stay] + random.normal(0, 0.2, (len(stay), 2))).T
    minutes, firsts = np.unique(half // 2, return_index=True)
    rows = zip(minutes.tolist(), _split(segments, firsts), strict=True)
    connection.executemany("INSERT INTO tracks VALUES (?, 1, ?)", rows)


def _split(records: np.ndarray, firsts: np.ndarray) -> list[bytes]:
    data, offsets = records.tobytes(), (firsts * records[:1].nbytes).tolist()
    return [data[start:end] for start, end in zip(offsets, [*offsets[1:], None], strict=True)]
