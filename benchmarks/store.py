"""Times the queries, the report and recording on ten simulated years with ten million episodes.

./hoi exec python benchmarks/store.py [FOLDER [DAYS]]

The store is made once and kept in FOLDER, with its report. Ten years take 4 GB and two minutes.
"""

import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

import numpy as np

from hoi_mapping.records import Activity, FusedPerson, People
from hoi_mapping.store.questions import QUESTIONS
from hoi_mapping.store.reader import Period, read_store
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.summaries import catch_up
from simulated_building import FIRST_DAY, ZONES, fill

ASKED = (
    ("occupancy", {}),
    ("occupancy", {"by": "day"}),
    ("visits", {}),
    ("visits", {"zone": "Room 6"}),
    ("use", {}),
    ("use", {"activity": "all"}),
    ("use", {"activity": "all", "by": "total"}),
    ("where", {}),
    ("episodes", {}),
    ("episodes", {"zone": "Room 6"}),
    ("episodes", {"activity": "calling"}),
)


def time_query(path: Path, period: Period, name: str, options: dict[str, str]) -> None:
    times_s = []
    for _ in range(5):
        start_s = time.perf_counter(), time.process_time()
        with read_store(path) as store:
            rows, _ = QUESTIONS[name].ask(store, **{"period": period, "zone": "", **options})
            count = sum(1 for _ in rows)
        times_s.append((time.perf_counter() - start_s[0], time.process_time() - start_s[1]))
    wall_ms, cpu_ms = (median(each) * 1e3 for each in zip(*times_s, strict=True))
    given = "".join(f" --{key} {value}" for key, value in options.items())
    print(f"a month's {name}{given}: {wall_ms:.0f} ms, {cpu_ms:.0f} ms of CPU, {count:,} rows")


def time_command(*arguments: object) -> None:
    start_s = time.perf_counter()
    command = [sys.executable, "-m", "hoi_bringup", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    print(
        f"hoi {' '.join(command[3:])}: {time.perf_counter() - start_s:.1f} s with start-up,"
        f" {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1000:.0f} MB"
    )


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


def main(folder: Path, days: int) -> None:
    path = folder / "space.db"
    if not path.exists():
        fill(path, days)
    start_s = time.process_time()
    catch_up(path)
    print(f"summarising stale days: {time.process_time() - start_s:.0f} s of CPU")
    with read_store(path) as store:
        [(episodes,)], (_, last_s) = store.select("SELECT count(*) FROM episodes"), store.span()
    print(f"{episodes:,} episodes, {len(ZONES)} zones: {path.stat().st_size / 1e6:.0f} MB")
    time_command("report", path)
    time_command("query", "occupancy", path, "--by", "week")
    first = max(datetime.fromtimestamp(last_s) - timedelta(days=200), FIRST_DAY)
    month = Period(first.timestamp(), (first + timedelta(days=31)).timestamp())
    for name, options in ASKED:
        time_query(path, month, name, options)
    with tempfile.TemporaryDirectory() as scratch:
        time_recording(Path(scratch, "live.db"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        folder, days = [*sys.argv[1:], *(temporary, 3650)[len(sys.argv) - 1 :]]
        main(Path(folder), int(days))
