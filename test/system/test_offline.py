"""Runs commands in a network namespace with no way out, where the kernel counts attempts.

The libraries go quiet by themselves under pytest and in CI, so the child gets no sign of either.
"""

import json
import os
import subprocess
import sys

import pytest

from hoi_bringup.commands import fetch
from hoi_perception.networks import assets
from namespaces import in_namespace

KEPT = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH")
COUNTERS = "grep -h ^Ip /proc/net/snmp $(ls /proc/net/snmp6 2>/dev/null) > counters"
MAKE_CHECKPOINT = """
from hoi_perception.networks.yolo.checkpoint import ultralytics_tasks
network = ultralytics_tasks().DetectionModel("yolov5n.yaml")
import torch
torch.save({"model": network}, "yolov5n.pt")
"""


@pytest.fixture(scope="module")
def warm_cache():
    fetch.command()


@pytest.fixture
def attempts(tmp_path, warm_cache):
    variables = {name: os.environ[name] for name in KEPT if name in os.environ}
    variables |= {"HOME": str(tmp_path), "HOI_CACHE": str(assets.cache_dir())}
    variables["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"

    def count(*arguments, has_loopback=False):
        # Every look-up or connection, native code's too, ends as a packet with no route.
        cut_off = in_namespace("net", "ip link set lo up" if has_loopback else "true", COUNTERS)
        command = [*cut_off, sys.executable, *arguments]
        subprocess.run(command, cwd=tmp_path, env=variables, check=True, timeout=300)
        names, values, *ipv6 = map(str.split, (tmp_path / "counters").read_text().splitlines())
        counters = dict([*zip(names, values, strict=True), *ipv6])
        return int(counters["OutNoRoutes"]) + int(counters.get("Ip6OutNoRoutes", 0))

    return count


def test_an_attempt_is_counted(attempts):
    assert attempts("-c", "import socket; socket.socket().connect_ex(('127.0.0.1', 9))") == 1


@pytest.mark.parametrize("back_end", ["default", "mediapipe", "ultralytics"])
def test_a_run_attempts_no_connection(data, tmp_path, attempts, back_end):
    options = []
    if back_end == "mediapipe":
        pytest.importorskip("mediapipe")
        options = ["--pose=mediapipe"]
    elif back_end == "ultralytics":
        assert attempts("-c", MAKE_CHECKPOINT) == 0
        options = ["--detector=yolov5n.pt"]
    photo = min(data.glob("photos/train/phoning_*"))

    assert attempts("-m", "hoi_bringup", "run", photo, *options) == 0
    result = json.loads((tmp_path / "hoi_out" / "frames.jsonl").read_text())
    assert result["source"] == photo.name


def test_the_graph_and_the_quick_commands_need_only_loopback(tmp_path, attempts):
    pytest.importorskip("rclpy")
    hoi = "-m", "hoi_bringup"
    assert attempts(*hoi, "demo", "--out=demo", has_loopback=True) == 0
    assert attempts(*hoi, "fetch") == 0
    assert attempts(*hoi, "query", "episodes", "demo") == 0
    assert attempts(*hoi, "report", "demo", "--out=again.html") == 0
    assert attempts(*hoi, "calibrate", "--print-marker=marker.svg") == 0
    assert "calling" in (tmp_path / "again.html").read_text().lower()
