"""The real ./hoi, venv and pip, in a checkout whose product and dependency are a few lines each."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from wheel_writing import write_wheel

ROOT = Path(__file__).parents[2]
PRODUCT = """
import json, os, sys, sample
print(json.dumps({"arguments": sys.argv[1:], "folder": os.getcwd(), "sample": sample.VERSION,
                  "python": sys.prefix}))
sys.exit(3 if "fail" in sys.argv else 0)
"""


class Checkout:
    def __init__(self, folder):
        self.elsewhere, self.root = folder, folder / "my robot"
        shutil.copytree(ROOT / "bootstrap", self.root / "bootstrap")
        shutil.copy(ROOT / "hoi", self.root)
        self.product = self.root / "src/hoi_bringup/hoi_bringup/__main__.py"
        self.product.parent.mkdir(parents=True)
        self.product.write_text(PRODUCT)
        project = '[project]\ndependencies = ["sample"]\n[dependency-groups]\n'
        (self.root / "pyproject.toml").write_text(project)
        for version in "1", "2":
            write_wheel(folder, "sample", version, {"sample.py": f"VERSION = {version}"})
        self.pin(1)

    def pin(self, version):
        (self.root / "constraints.txt").write_text(f"sample=={version}\n")

    def start(self, *arguments):
        variables = {"PATH": os.defpath, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(self.elsewhere)}
        return subprocess.Popen(
            [Path(sys.executable).resolve(), self.root / "hoi", *arguments],
            cwd=self.elsewhere,
            env=variables | {"PIP_CONFIG_FILE": os.devnull},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, status=0):
        return finish(self.start(*arguments), status)


def finish(process, status=0):
    printed, progress = process.communicate(timeout=300)
    assert process.returncode == status, progress
    assert "Traceback" not in progress
    return json.loads(printed or "null"), progress


@pytest.fixture(scope="module")
def set_up_once(tmp_path_factory):
    checkout = Checkout(tmp_path_factory.mktemp("checkout"))
    both = [checkout.start("run"), checkout.start("run")]
    return checkout, [finish(process) for process in both]


@pytest.fixture
def warm(set_up_once):
    checkout, _ = set_up_once
    checkout.pin(1)
    checkout.product.write_text(PRODUCT)
    checkout.run("run")
    return checkout


def test_two_first_runs_share_one_set_up_that_has_no_ros(set_up_once):
    checkout, (first, second) = set_up_once
    progress = first[1] + second[1]
    assert first[0] == second[0]
    assert first[0]["sample"] == 1
    assert Path(first[0]["python"]).is_relative_to(checkout.root / ".hoi")
    assert progress.count("creating") == progress.count("installing") == 1
    assert "colcon" not in progress


def test_a_warm_run_is_silent_and_keeps_the_callers_folder_arguments_and_status(warm):
    (warm.elsewhere / "json.py").write_text("raise SystemExit('shadowed')")
    seen, progress = warm.run("run", "a b.mp4", "fail", status=3)
    assert progress == ""
    assert seen["arguments"] == ["run", "a b.mp4", "fail"]
    assert seen["folder"] == str(warm.elsewhere)


def test_a_source_edit_needs_no_set_up(warm):
    warm.product.write_text("print(7)")
    assert warm.run("run") == (7, "")


def test_a_new_pin_redoes_only_the_install(warm):
    warm.pin(2)
    seen, progress = warm.run("run")
    assert seen["sample"] == 2
    assert "creating" not in progress


def test_a_failed_step_shows_its_cause_and_is_tried_again(warm):
    warm.pin(3)
    for _ in range(2):
        assert "sample==3" in warm.run("run", status=1)[1]


def test_a_package_that_pip_left_half_written_is_installed_again(warm):
    venv = warm.root / ".hoi/wheels/venv"
    unwritten = ["done/libraries", "lib/*/site-packages/sample.py", "lib/*/*/sample-*/INSTALLER"]
    for pattern in unwritten:
        next(venv.glob(pattern)).unlink()
    assert warm.run("run")[0]["sample"] == 1


def test_an_unknown_part_lists_the_known_ones(warm):
    assert "realsense" in warm.run("setup", "relsense", status=1)[1]


def test_set_up_goes_on_after_ctrl_c_a_kill_and_a_move(tmp_path):
    checkout = Checkout(tmp_path)
    interrupted = checkout.start("run")
    deadline = time.monotonic() + 120
    while not (checkout.root / ".hoi/wheels/venv/bin/python").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    interrupted.send_signal(signal.SIGINT)
    assert "interrupted" in finish(interrupted, 130)[1]

    with checkout.start("run") as killed:
        assert any("installing" in line for line in killed.stderr)
        killed.kill()
    seen, progress = checkout.run("run")
    assert seen["sample"] == 1
    assert "creating" not in progress

    checkout.root = checkout.root.rename(tmp_path / "moved")
    assert "creating" in checkout.run("run")[1]


def test_help_sets_up_nothing_that_only_the_work_needs(warm):
    assert warm.run("bench", "--help")[0]["arguments"] == ["bench", "--help"]
    assert "setup [PART...]" in warm.start("setup", "--help").communicate()[0]
