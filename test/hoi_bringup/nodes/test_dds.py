import fcntl
import re
import signal
from pathlib import Path

import pytest

from graph import wait_until
from hoi_bringup.nodes.dds import free_dead_segments


def test_only_a_segment_whose_lock_is_free_goes(tmp_path):
    dead, alive, unborn, lockless = (f"fastrtps_{digit * 16}" for digit in "0a1b")
    kept = {alive, f"{alive}_el", f"{unborn}_el", lockless, "fastrtps_port7", "fastrtps_port7_el"}
    for name in (dead, f"{dead}_el", *kept):
        (tmp_path / name).touch()
    with (tmp_path / f"{alive}_el").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        free_dead_segments(tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == kept


def segments_of(program):
    held = [link.resolve() for link in Path(f"/proc/{program.process.pid}/fd").iterdir()]
    locks = [file for file in held if re.fullmatch(r"fastrtps_[0-9a-f]+_el", file.name)]
    if not locks:
        pytest.skip("this DDS uses no shared memory")
    return [lock.with_name(lock.name.removesuffix("_el")) for lock in locks]


def test_a_process_frees_its_own_and_those_of_the_killed(graph):
    victim, survivor = graph.nodes("features"), graph.nodes("markers")
    wait_until(lambda: {"features", "markers"} < set(graph.probe.get_node_names()), "both nodes")
    dead, alive = segments_of(victim), segments_of(survivor)
    victim.stop(signal.SIGKILL)
    graph.nodes("features")
    wait_until(lambda: not any(map(Path.exists, dead)), "the dead segment to go")
    assert all(map(Path.exists, alive))
    survivor.stop()
    assert not any(map(Path.exists, alive))
