"""The cache of built graphs, with a network of one layer."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from hoi_perception.networks import runtime
from hoi_perception.networks.runtime import ops, ov
from namespaces import in_namespace

WEIGHTS = np.arange(100_000, dtype=np.float32)
CHILD = f"import runpy; runpy.run_path({__file__!r})['say_whether_built']()"


def was_built(pause_s=0):
    """Loads the network as a new process would, and checks its answer."""
    built = []

    def build():
        built.append(time.sleep(pause_s))
        given = ops.parameter(WEIGHTS.shape, np.float32)
        return ov.Model([ops.add(given, ops.constant(WEIGHTS))], [given])

    runtime._loaded.pop(("sum", "CPU"), None)
    answer = runtime.compiled("sum", build, "CPU")(np.ones_like(WEIGHTS))[0]
    np.testing.assert_allclose(answer, WEIGHTS + 1, rtol=0.01)
    return bool(built)


def say_whether_built():
    print(was_built(pause_s=float(os.environ.get("PAUSE_S", 0))))


def start(*prefix):
    search = os.pathsep.join(sys.path)
    command, variables = [*prefix, sys.executable, "-c", CHILD], os.environ | {"PYTHONPATH": search}
    return subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)


def said(process):
    return process.communicate(timeout=120)[0].strip()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HOI_CACHE", str(tmp_path))
    return tmp_path


DECODE_ERRORS = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:50]),
    "overwritten": lambda path: path.write_bytes(b"\xff" * path.stat().st_size),
    "deleted": Path.unlink,
}


@pytest.mark.parametrize("damage", DECODE_ERRORS)
@pytest.mark.parametrize("name", ["graph.xml", "graph.bin", "graph.sha256"])
def test_a_damaged_graph_is_built_again_once(cache, name, damage):
    assert [was_built(), was_built()] == [True, False]
    DECODE_ERRORS[damage](next(cache.rglob(name)))
    assert [was_built(), was_built()] == [True, False]


def test_two_processes_on_one_cache_build_once(monkeypatch):
    monkeypatch.setenv("PAUSE_S", "1")
    assert sorted(map(said, [start(), start()])) == ["False", "True"]


def test_a_read_only_cache_serves_whether_whole_or_damaged(cache):
    read_only = in_namespace("mount", 'mount --bind -o ro "$HOI_CACHE" "$HOI_CACHE"')
    was_built()
    assert said(start(*read_only)) == "False"
    DECODE_ERRORS["cut"](next(cache.rglob("graph.bin")))
    assert said(start(*read_only)) == "True"


def test_a_full_disk_only_costs_time():
    full = in_namespace("mount", 'mount -t tmpfs -o size=64k none "$HOI_CACHE"')
    assert said(start(*full)) == "True"
