import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fused_people import NINE_S, ZONES, ended, people, person, room, stay
from hoi_mapping.outputs.jsonl import ResultLines
from hoi_mapping.records import Activity, People
from hoi_mapping.store.occupancy import past_visits, zone_occupancy
from hoi_mapping.store.queries import past_episodes
from hoi_mapping.store.reader import ALWAYS, read_store
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.recordings import Recording
from hoi_perception.util.errors import UserError

CLIP = Recording("clip", NINE_S)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a folder?#%" / "space.db"


def episodes(path):
    """Verb, start and end, in seconds after nine."""
    with read_store(path) as store:
        found = list(past_episodes(store, ALWAYS))
    return [(e.verb, round(e.start_s - NINE_S, 3), round(e.end_s - NINE_S, 3)) for e in found]


def spent_s(path, layer="presence"):
    with read_store(path) as store:
        return pytest.approx(store.layer(layer).total_s, abs=1e-3)


def call(path, start_s, end_s, recording=None, **options):
    with Recorder(path, recording, **options) as recorder:
        stay(recorder, start_s, end_s, person(1, (1, 1), "calling", start_s))


def wait_for(condition):
    deadline_s = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def test_a_restart_continues_the_store_with_its_zones_and_floor(path):
    call(path, NINE_S, NINE_S + 10, zones=ZONES, floor=room())
    call(path, NINE_S + 100, NINE_S + 105)
    assert episodes(path) == [("calling", 0, 10), ("calling", 100, 105)]
    assert spent_s(path) == 15
    with read_store(path) as store:
        assert store.zones() == ZONES
        assert store.floor().grid == room().grid
        assert np.array_equal(store.floor().cells, room().cells)


def test_an_episode_that_outlives_a_restart_is_stored_once(path):
    caller = person(1, (1, 1), "calling", NINE_S)
    for seconds in (range(11), range(15, 21)):
        with Recorder(path) as recorder:
            for second in seconds:
                recorder.record(people(NINE_S + second, caller))
    assert episodes(path) == [("calling", 0, 20)]
    assert spent_s(path, "calling") == 15


def test_a_layer_agrees_with_episodes_that_are_announced_late(path):
    caller = person(1, (1, 1), "calling", NINE_S + 2)
    with Recorder(path) as recorder:
        for second in range(10):
            recorder.record(people(NINE_S + second, caller if second > 3 else person(1, (1, 1))))
        recorder.record_episodes([replace(ended(caller, NINE_S + 7), object="remote")])
        recorder.record(people(NINE_S + 10, caller))  # The two topics keep no common order.
    assert episodes(path) == [("calling", 2, 7)]
    assert spent_s(path, "calling") == 5


def test_time_in_which_no_camera_looked_is_not_counted(path):
    with Recorder(path) as recorder:
        stay(recorder, NINE_S, NINE_S + 3, person(1, (1, 1)))
        recorder.record(People(NINE_S + 3, (), ()))
        stay(recorder, NINE_S + 40, NINE_S + 42, person(1, (1, 1)))
    assert spent_s(path) == 5


@pytest.mark.parametrize("xy", [None, (np.nan, 1), (np.inf, 0), (1e30, 0)])
def test_time_with_no_usable_position_counts_but_is_nowhere(path, xy):
    with Recorder(path) as recorder:
        stay(recorder, NINE_S, NINE_S + 4, person(1, xy, "calling", NINE_S))
    assert spent_s(path) == 4
    with read_store(path) as store:
        assert not store.layer("calling").seconds_by_cell().any()


def test_a_recording_counts_once_and_keeps_its_first_date(path):
    call(path, 0, 10, CLIP)
    call(path, 0, 10, replace(CLIP, start_s=NINE_S + 999))
    assert episodes(path) == [("calling", 0, 10)]
    assert spent_s(path) == 10
    call(path, 0, 4, replace(CLIP, fingerprint="another"))
    assert spent_s(path) == 14
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("SELECT count(*) FROM episodes").fetchone() == (2,)


@pytest.mark.parametrize("lengths_s", [(10, 4), (4, 10)])
def test_the_run_that_got_further_through_a_recording_counts(path, lengths_s):
    for length_s in lengths_s:
        call(path, 0, length_s, CLIP)
    assert episodes(path) == [("calling", 0, 10)]


def test_part_of_a_site_is_not_counted_beside_the_whole(path):
    for cameras in ("a", "a b", "b"):
        call(path, 0, 10, replace(CLIP, fingerprint=cameras))
        assert spent_s(path) == 10
    with read_store(path) as store:
        assert store.select("SELECT recording FROM runs") == [("a b",)]


@pytest.mark.parametrize("live_first", [False, True])
def test_a_bag_that_is_run_and_also_played_live_counts_once(path, live_first):
    for recording in [Recording("bag", NINE_S, True, True), None][:: -1 if live_first else 1]:
        call(path, NINE_S, NINE_S + 10, recording)
    assert episodes(path) == [("calling", 0, 10)]
    assert spent_s(path) == 10


def test_a_second_live_recorder_is_refused(path):
    with Recorder(path), Recorder(path, CLIP):
        with pytest.raises(UserError, match="another run is recording live"):
            Recorder(path)
        with pytest.raises(UserError, match="another run is recording these files"):
            Recorder(path, CLIP)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("start_s", "before_s", "verb_before"),
    [(None, 600, "calling"), (NINE_S, 900, "calling"), (NINE_S, 600, "working")],
    ids=["on the wall clock", "into the middle", "with other episodes"],
)
def test_what_happens_after_the_clock_steps_back_is_stored(path, start_s, before_s, verb_before):
    with Recorder(path) as recorder:
        start_s = start_s or time.time()
        stay(recorder, start_s, start_s + before_s, person(1, (1, 1), verb_before, start_s))
        back_s = start_s + before_s - 600
        stay(recorder, back_s, back_s + 300, person(2, (1, 1), "calling", back_s))
    with read_store(path) as store:
        lengths_s = {
            each.person: each.end_s - each.start_s for each in past_episodes(store, ALWAYS)
        }
        [site] = zone_occupancy(store, ALWAYS, by="total")
    assert lengths_s == pytest.approx({1: before_s, 2: 300})
    assert (site.peak, site.watched_s) == (1, pytest.approx(before_s + 300))


def test_an_episode_keeps_its_length_through_a_step_of_the_clock(path):
    with Recorder(path) as recorder:
        for second in range(41):
            step_s = -20 * (second > 30)
            doing = Activity("calling", None, 0.9, NINE_S + step_s, id="x")
            caller = replace(person(1, (1, 1)), interactions=(doing,))
            recorder.record(people(NINE_S + second + step_s, caller))
    assert episodes(path) == [("calling", 0, 40)]


def test_the_same_id_after_a_restart_of_fusion_is_someone_else(path):
    with Recorder(path) as recorder:
        for second in range(20):
            instant = people(NINE_S + second, person(1, (1, 1)))
            recorder.record(replace(instant, session=str(second // 10)))
    with read_store(path) as store:
        assert len({(each.run, each.person) for each in past_visits(store, ALWAYS)}) == 2


def test_two_things_held_at_once_are_two_episodes_and_one_time(path):
    held = tuple(Activity("holding", name, 0.9, NINE_S, id=name) for name in ("cup", "book"))
    with Recorder(path) as recorder:
        for second in range(11):
            recorder.record(people(NINE_S + second, replace(person(1, (1, 1)), interactions=held)))
    with read_store(path) as store:
        found = [(each.id, each.cameras) for each in past_episodes(store, ALWAYS)]
    assert found == [("cup", ("a",)), ("book", ("a",))]
    assert spent_s(path, "holding") == 10


def test_a_bag_that_loops_or_is_played_again_counts_once(path):
    with Recorder(path) as recorder:
        for lap in (1, 2):
            stay(recorder, NINE_S, NINE_S + 10, person(lap, (1, 1), "calling", NINE_S))
    call(path, NINE_S, NINE_S + 10)
    assert episodes(path) == [("calling", 0, 10)]
    assert spent_s(path) == 10


def test_recording_goes_on_when_the_clock_jumps(path):
    with Recorder(path) as recorder:
        for start_s in NINE_S + np.array([0.0, 7200, 3600]):
            stay(recorder, start_s, start_s + 5, person(1, (1, 1), "calling", start_s))
    assert episodes(path) == [("calling", 0, 5), ("calling", 3600, 3605), ("calling", 7200, 7205)]
    assert spent_s(path) == 15


def test_a_simulators_time_is_stored_as_now(path):
    before_s = time.time()
    call(path, 0, 5)
    [(_, start_s, _)] = episodes(path)
    assert before_s - 1 <= start_s + NINE_S <= time.time() + 1


def test_nothing_is_deleted_unless_retention_is_set(path):
    old_s, recent_s = time.time() - 40 * 86400, time.time() - 86400
    call(path, old_s, old_s + 10)
    call(path, recent_s, recent_s + 3)
    assert len(episodes(path)) == 2
    Recorder(path, retention_days=30).close()
    assert len(episodes(path)) == 1
    assert spent_s(path) == 3
    with read_store(path) as store:
        for table in ("runs", "watches", "zone_visits", "hourly_occupancy"):
            assert store.select(f"SELECT min(start_s) FROM {table}")[0][0] > recent_s - 2 * 86400
        assert store.select("SELECT min(minute) * 60 FROM tracks")[0][0] > recent_s - 61
        assert [each.duration_s for each in past_visits(store, ALWAYS)] == [pytest.approx(3)]


@pytest.mark.parametrize("kind", ["text", "foreign", "newer"])
def test_a_foreign_or_newer_file_is_refused_untouched(path, kind):
    path.parent.mkdir()
    if kind == "text":
        path.write_text("minutes of the meeting")
    else:
        if kind == "newer":
            Recorder(path).close()
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript("CREATE TABLE notes (text); PRAGMA user_version = 3")
    before = path.read_bytes()
    message = "newer release" if kind == "newer" else "not a store"
    with pytest.raises(UserError, match=message):
        Recorder(path)
    with pytest.raises(UserError, match=message):
        episodes(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


LIVE_WRITER = """
import sys, time
from pathlib import Path
from fused_people import people, person
from hoi_mapping.store.recorder import Recorder

recorder, caller = Recorder(Path(sys.argv[1])), person(1, (1, 1), "calling", time.time())
while True:
    recorder.record(people(now_s := time.time(), caller))
    print(now_s, flush=True)
    time.sleep(0.05)
"""


def test_kill_9_loses_at_most_two_seconds_of_an_open_episode(path):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", LIVE_WRITER, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as writer:
        first_s = last_s = float(writer.stdout.readline())
        while last_s < first_s + 3.7:
            last_s = float(writer.stdout.readline())
        writer.kill()
        last_s = max([last_s, *map(float, writer.stdout)])
    Recorder(path).close()
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    [(_, start_s, end_s)] = episodes(path)
    assert last_s - (end_s + NINE_S) <= 2
    assert spent_s(path).expected == pytest.approx(end_s - start_s, abs=0.1)


@contextmanager
def no_room_in_any_file():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@contextmanager
def filled(folder):
    with pytest.raises(OSError, match="No space"):
        (folder / "filler").write_bytes(bytes(5_000_000))
    yield
    (folder / "filler").unlink()


@pytest.fixture(params=["file size limit", "small disk"])
def disk(request, tmp_path):
    """A folder, and a context in which nothing more can be written there."""
    if request.param == "file size limit":
        yield tmp_path, no_room_in_any_file
        return
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", tmp_path]).returncode:
        pytest.skip("needs the right to mount a small disk")
    yield tmp_path, lambda: filled(tmp_path)
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize("from_the_start", [False, True])
def test_a_full_disk_is_reported_and_nothing_is_lost_once_there_is_room(
    disk, caplog, from_the_start
):
    folder, full = disk
    path = Path(folder, "space.db")
    recorder = None if from_the_start else Recorder(path)
    with full():
        recorder = recorder or Recorder(path)
        stay(recorder, NINE_S, NINE_S + 10, person(1, (1, 1), "calling", NINE_S))
        wait_for(lambda: "disk full" in caplog.text)
        stay(recorder, NINE_S + 100, NINE_S + 105, person(2, (1, 1), "reading", NINE_S + 100))
    wait_for(lambda: not recorder.error)
    recorder.close()
    assert caplog.text.count("disk full") == 1
    assert episodes(path) == [("calling", 0, 10), ("reading", 100, 105)]
    assert spent_s(path) == 15


@pytest.mark.parametrize("disk", ["small disk"], indirect=True)
def test_stopping_while_the_disk_is_full_loses_nothing(disk):
    folder, full = disk
    recorder, lines = Recorder(folder / "space.db"), ResultLines(folder)
    caller = person(1, (1, 1), "calling", NINE_S)
    with full():
        stay(recorder, NINE_S, NINE_S + 600, caller)
        lines.write_episodes([ended(caller, NINE_S + 600)])
        lines.close()
        recorder.close()
    assert episodes(folder) == [("calling", 0, 600)]
    assert spent_s(folder) == 600
    assert '"calling"' in (folder / "events.jsonl").read_text()


@pytest.mark.parametrize("disk", ["small disk"], indirect=True)
def test_a_store_on_a_full_disk_can_be_read(disk):
    folder, full = disk
    call(folder / "space.db", NINE_S, NINE_S + 10)
    with full():
        assert episodes(folder) == [("calling", 0, 10)]
