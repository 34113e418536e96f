"""The step that builds the ROS 2 packages."""

import os
import shutil
import zlib
from pathlib import Path

from bootstrap.steps import Run, Step
from bootstrap.workspace import SetupError, Workspace

# Python sources are not among them: they run from where they are.
_INPUTS = (
    "package.xml",
    "CMakeLists.txt",
    "setup.*",
    "msg/*",
    "srv/*",
    "action/*",
    "launch/*.py",
    "config/**/*",
)


def build_step(workspace: Workspace) -> Step:
    def build(run: Run, stale: list[str]) -> None:
        if not shutil.which(os.environ.get("CXX", "c++").split()[0]):
            raise SetupError("the messages need a C++ compiler: install g++")
        for name in stale:
            # Any change regenerates every message anyway, and deleted files must not linger.
            for space in "build", "install":
                shutil.rmtree(workspace.state / space / name, ignore_errors=True)
        folders = [package for package in workspace.packages if package.name in stale]
        options = ["--metas", str(workspace.root / "colcon.meta"), *_cmake_options(workspace)]
        run([workspace.python, "-m", "colcon", "build", "--paths", *folders, *options])

    parts = {package.name: _fingerprint(workspace, package) for package in workspace.packages}
    return Step("building with colcon", parts, build)


def _cmake_options(workspace: Workspace) -> list[str]:
    options = ["--cmake-args", "-GNinja", "-DBUILD_TESTING=OFF"]
    options.append(f"-DPython3_EXECUTABLE={workspace.python}")
    if not workspace.sourced:
        options.append(f"-DCMAKE_PROJECT_INCLUDE={Path(__file__).with_name('wheels.cmake')}")
    return options


def _fingerprint(workspace: Workspace, package: Path) -> str:
    files = sorted(path for pattern in _INPUTS for path in package.glob(pattern) if path.is_file())
    sums = {
        str(path): zlib.crc32(path.read_bytes())
        for path in [*files, workspace.root / "colcon.meta"]
    }
    return f"{sums} {workspace.sourced}"
