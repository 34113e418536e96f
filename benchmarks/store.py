"""Times the queries, the report and recording on a simulated year with a million episodes.

./hoi exec python benchmarks/store.py [FOLDER]    keeps the store and its report in FOLDER
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from statistics import median

import numpy as np

from hoi_mapping.floor.grid import OCCUPIED, Grid, Raster
from hoi_mapping.records import Activity, FusedPerson, People
from hoi_mapping.store import queries
from hoi_mapping.store.reader import ALWAYS, Period, Store, read_store
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.schema import CELL, CELL_M, PRESENCE, SLOT_S, open_for_writing

EPISODES = 1_000_000
CELLS_AN_EPISODE = 4
START_S = datetime(2025, 1, 1).timestamp()
VERBS = {"working": 0.45, "holding": 0.2, "calling": 0.15, "reading": 0.1, "drinking": 0.1}
ZONES = {
    f"Room {1 + column + 4 * row}": tuple(
        (15.0 * (column + x), 12.0 * (row + y)) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))
    )
    for row in range(3)
    for column in range(4)
}


def floor_plan() -> Raster:
    cells = np.zeros((721, 1201), dtype=np.int8)
    cells[::240], cells[:, ::300] = OCCUPIED, OCCUPIED
    return Raster(Grid(0.05, (0, 0), (721, 1201)), cells)


def fill(path: Path) -> None:
    """Writes the recorder's rows in bulk: a year of its own frames would take hours."""
    Recorder(path, zones=ZONES, floor=floor_plan()).close()
    random = np.random.default_rng(0)
    hours = np.clip(random.normal(13, 2.5, EPISODES), 0, 23.5)
    starts_s = np.sort(START_S + random.integers(365, size=EPISODES) * 86400 + hours * 3600)
    lengths_s = random.exponential(90, EPISODES)
    verbs = random.choice(len(VERBS), EPISODES, p=list(VERBS.values()))
    seats = random.uniform((1, 1), (59, 35), (len(VERBS), 30, 2))
    xy = seats[verbs, random.integers(30, size=EPISODES)] + random.normal(0, 0.5, (EPISODES, 2))
    names = np.array(list(VERBS))[verbs]
    cells = np.zeros((EPISODES, CELLS_AN_EPISODE), dtype=CELL)
    for axis, name in enumerate("xy"):
        cells[name] = xy[:, axis, None] // CELL_M + random.integers(-1, 2, cells.shape)
    cells["seconds"] = lengths_s[:, None] / CELLS_AN_EPISODE
    sits = random.random(EPISODES) < 0.7
    layers = {PRESENCE: sits | ~sits, "sitting": sits, "standing": ~sits}
    layers |= {verb: names == verb for verb in VERBS}

    with closing(open_for_writing(path)) as connection, connection:
        run = (START_S, starts_s[-1] + SLOT_S, lengths_s.max())
        connection.execute("INSERT INTO runs VALUES (1, NULL, ?, ?, ?)", run)
        columns = (starts_s, np.arange(EPISODES) // 20, names, starts_s + lengths_s, *xy.T)
        connection.executemany(
            "INSERT INTO episodes VALUES (?, ?, ?, 1, '', ?, 0.9, ?, ?)",
            zip(*(column.tolist() for column in columns), strict=True),
        )
        for layer, chosen in layers.items():
            slots, firsts = np.unique(starts_s[chosen] // SLOT_S, return_index=True)
            for slot, part in zip(slots.tolist(), np.split(cells[chosen], firsts[1:]), strict=True):
                row = (layer, slot, float(part["seconds"].sum()), part.tobytes())
                connection.execute("INSERT INTO dwell VALUES (?, ?, 1, ?, ?)", row)


def time_query(name: str, path: Path, query: Callable[[Store], list[object]]) -> None:
    times_s = []
    for _ in range(5):
        start_s = time.perf_counter()
        with read_store(path) as store:
            rows = query(store)
        times_s.append(time.perf_counter() - start_s)
    print(f"{name}: {median(times_s) * 1e3:.0f} ms, opening included ({len(rows)} rows)")


def time_recording(path: Path, people: int = 50, frames: int = 900) -> None:
    working = (Activity("working", "laptop", 0.9, 0.0),)
    crowd = tuple(
        FusedPerson(index, ("a",), np.array([index, 1.0, 0]), 0.1, None, "sitting", working)
        for index in range(people)
    )
    start_s = time.process_time()
    with Recorder(path) as recorder:
        call_s = time.perf_counter()
        for frame in range(frames):
            recorder.record(People(frame / 15, crowd, ("a",)))
        call_s = time.perf_counter() - call_s
    total_s = time.process_time() - start_s
    print(
        f"recording {people} people: {call_s / frames * 1e6:.1f} us a frame in the caller, "
        f"{total_s / frames * 1e6:.0f} us of CPU in all"
    )


def main(folder: Path) -> None:
    path = folder / "million.db"
    if not path.exists():
        fill(path)
    print(f"{EPISODES:,} episodes, {len(ZONES)} zones: {path.stat().st_size / 1e6:.0f} MB")
    day = Period(START_S + 180 * 86400, START_S + 181 * 86400)
    time_query(
        "a zone's episodes on a day", path, lambda s: [*queries.past_episodes(s, day, "Room 6")]
    )
    time_query("a zone's use on a day", path, lambda s: [*queries.zone_use(s, day, "Room 6")])
    time_query(
        "where, over the year", path, lambda s: [*queries.usual_places(s, ALWAYS, "", "calling")]
    )
    start_s = time.perf_counter()
    subprocess.run([sys.executable, "-m", "hoi_bringup", "report", path], check=True)
    print(f"hoi report, start-up included: {time.perf_counter() - start_s:.1f} s")
    with tempfile.TemporaryDirectory() as scratch:
        time_recording(Path(scratch, "live.db"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary))
