import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from hoi_bringup.cli import COMMANDS

ROOT = Path(__file__).parents[2]


def hoi(*arguments, python_options=()):
    command = [sys.executable, *python_options, "-m", "hoi_bringup", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_help_lists_every_command_without_importing_any():
    result = hoi("--help", python_options=["-X", "importtime"])
    rows = [line.split(maxsplit=1) for line in result.stdout.splitlines() if line.startswith("  ")]
    assert {"run", *COMMANDS} <= {name for name, _summary in rows}
    assert "numpy" not in result.stderr


def test_every_command_file_is_listed():
    files = (ROOT / "src/hoi_bringup/hoi_bringup/commands").glob("[!_]*.py")
    assert {path.stem for path in files} == set(COMMANDS)


def test_the_version_is_that_of_every_package():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert hoi("--version").stdout == f"hoi {version}\n"
    for path in ROOT.glob("src/*/package.xml"):
        assert f"<version>{version}</version>" in path.read_text()
    for path in ROOT.glob("src/*/setup.py"):
        assert f'version="{version}"' in path.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rnu"], "did you mean 'run'?"),
        (["run", "a.mp4", "--appearance", "siglp"], "--appearance: there is no appearance network"),
        (["run"], "give either a SOURCE or --site"),
        (["run", "gone.mp4"], "gone.mp4: no such file"),
        (["run", "--site", "gone.yaml"], "gone.yaml: No such file"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_files(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = hoi(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("module", "arguments"), [("rclpy", ["launch", "one_camera"]), ("av", ["run", "a.mp4"])]
)
def test_a_missing_library_is_one_line_with_the_interpreter(module, arguments):
    script = f"import sys; sys.modules[{module!r}] = None; import hoi_bringup.__main__"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and module in line and sys.executable in line
