"""Which ROS 2 is used, what is rebuilt when, and where ROS traffic may go."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from bootstrap.colcon import build_step
from bootstrap.main import _set_up
from bootstrap.packages import pinned_versions
from bootstrap.workspace import SetupError, Workspace

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def plain_shell(monkeypatch):
    for name in (
        "AMENT_PREFIX_PATH",
        "ROS_DISTRO",
        "ROS_AUTOMATIC_DISCOVERY_RANGE",
        "HOI_DISCOVERY_RANGE",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def jazzy(tmp_path, monkeypatch):
    """The layout of a sourced installation that has tf2 but not Nav2."""
    prefix = tmp_path / "jazzy"
    (prefix / "lib/python3.12/site-packages/rclpy").mkdir(parents=True)
    (prefix / "share/tf2_msgs").mkdir(parents=True)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix))
    return prefix


def test_a_sourced_ros_chooses_the_python_and_keeps_its_own_interfaces(jazzy):
    workspace = Workspace.at(ROOT)
    built = {package.name for package in workspace.packages}
    assert workspace.base_python.endswith("python3.12")
    assert "nav2_msgs" in built
    assert "tf2_msgs" not in built
    assert workspace.environment()["AMENT_PREFIX_PATH"].endswith(str(jazzy))


def test_a_sourced_ros_keeps_numpy_1_and_its_own_commands_find_our_libraries(jazzy):
    workspace = Workspace.at(ROOT)
    assert re.findall(r"^numpy==(\d)", pinned_versions(workspace), re.MULTILINE) == ["1"]
    libraries = workspace.venv / "lib/python3.12/site-packages"
    assert str(libraries) in workspace.environment()["PYTHONPATH"]


@pytest.mark.parametrize("variables", [{}, {"ROS_DISTRO": "humble"}])
def test_a_sourced_humble_is_named_before_anything_is_installed(tmp_path, monkeypatch, variables):
    (tmp_path / "humble/local/lib/python3.10/dist-packages/rclpy").mkdir(parents=True)
    for name, value in (variables | {"AMENT_PREFIX_PATH": str(tmp_path / "humble")}).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(SetupError, match=r"has sourced ROS humble in .* needs Jazzy"):
        _set_up(Workspace.at(tmp_path), ["ros"], wants_models=False)
    assert not (tmp_path / ".hoi").exists()


def test_python_may_keep_what_it_compiles(monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    assert "PYTHONDONTWRITEBYTECODE" not in Workspace.at(ROOT).environment()


def test_our_own_environment_is_not_taken_for_a_sourced_ros(tmp_path, monkeypatch):
    outer = Workspace.at(tmp_path)
    (outer.venv / "lib/python3.11/site-packages/rclpy").mkdir(parents=True)
    monkeypatch.setenv("AMENT_PREFIX_PATH", outer.environment()["AMENT_PREFIX_PATH"])
    assert Workspace.at(tmp_path) == outer


@pytest.mark.parametrize(
    ("is_sourced", "variables", "expected"),
    [
        (False, {}, "LOCALHOST"),
        (False, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}, "SUBNET"),
        (True, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}, "LOCALHOST"),
        (True, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}, "OFF"),
        (True, {"HOI_DISCOVERY_RANGE": "SUBNET"}, "SUBNET"),
    ],
)
def test_traffic_stays_on_this_host_unless_told(
    request, monkeypatch, is_sourced, variables, expected
):
    if is_sourced:
        request.getfixturevalue("jazzy")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert Workspace.at(ROOT).environment()["ROS_AUTOMATIC_DISCOVERY_RANGE"] == expected


@pytest.mark.parametrize(
    ("edited", "rebuilt"),
    [
        ("src/hoi_msgs/msg/Interactions.msg", {"hoi_msgs"}),
        ("src/hoi_msgs/srv/New.srv", {"hoi_msgs"}),
        ("launch/new.launch.py", {"hoi_bringup"}),
        ("config/new.yaml", {"hoi_bringup"}),
        ("src/hoi_perception/hoi_perception/records.py", set()),
    ],
)
def test_an_edit_rebuilds_only_what_it_must(tmp_path, edited, rebuilt):
    for folder in "src", "launch", "config":
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, tmp_path / folder, symlinks=True, ignore=skipped)
    shutil.copy(ROOT / "colcon.meta", tmp_path)
    before = build_step(Workspace.at(tmp_path)).parts
    (tmp_path / edited).write_text("# edited")
    after = build_step(Workspace.at(tmp_path)).parts
    assert {name for name in after if after[name] != before[name]} == rebuilt


def test_every_requirement_has_a_pin_that_it_allows():
    def canonical(name):
        return re.sub(r"[-_.]", "-", name.lower())

    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = {canonical(name): pin for name, pin in (line.split("==") for line in lines[1:])}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for group in project["project"]["dependencies"], *project["dependency-groups"].values():
        for requirement in map(Requirement, group):
            if requirement.name != "pip":  # The one that comes with Python serves.
                assert pins[canonical(requirement.name)] in requirement.specifier
