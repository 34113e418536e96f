"""Runs each back end in a network namespace with no way out, where the kernel counts attempts.

The libraries go quiet by themselves under pytest and in CI, so the child gets no sign of either.
"""

import json
import os
import subprocess
import sys

import pytest

from hoi_perception import assets
from hoi_perception.pipeline import Pipeline
from hoi_perception.settings import PerceptionSettings

KEPT = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH")
UNSHARE = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
MAKE_CHECKPOINT = """
from hoi_perception.detection.yolo_checkpoint import ultralytics_tasks
network = ultralytics_tasks().DetectionModel("yolov5n.yaml")
import torch
torch.save({"model": network}, "yolov5n.pt")
"""


@pytest.fixture
def attempts(tmp_path):
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a network namespace")
    variables = {name: os.environ[name] for name in KEPT if name in os.environ}
    variables |= {"HOME": str(tmp_path), "HOI_CACHE": str(assets.cache_dir())}

    def count(*arguments):
        # Every look-up or connection, native code's too, ends as a packet with no route.
        script = '"$@" >&2 && grep -h ^Ip /proc/net/snmp $(ls /proc/net/snmp6 2>/dev/null)'
        command = [*UNSHARE, "sh", "-c", script, "sh", sys.executable, *arguments]
        printed = subprocess.check_output(command, cwd=tmp_path, env=variables, text=True)
        names, values, *ipv6 = map(str.split, printed.splitlines())
        counters = dict([*zip(names, values, strict=True), *ipv6])
        return int(counters["OutNoRoutes"]) + int(counters.get("Ip6OutNoRoutes", 0))

    return count


def test_an_attempt_is_counted(attempts):
    assert attempts("-c", "import socket; socket.socket().connect_ex(('127.0.0.1', 9))") == 1


@pytest.mark.parametrize("back_end", ["default", "mediapipe", "ultralytics"])
def test_a_run_attempts_no_connection(data, tmp_path, attempts, back_end):
    Pipeline(PerceptionSettings())  # Fetches the models.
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
