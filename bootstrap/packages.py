"""The steps that make the virtual environment and install pinned packages into it."""

import shutil
import tomllib
import zlib

from bootstrap.steps import Run, Step
from bootstrap.workspace import Workspace

PRODUCT = "libraries"
"""Stands for the project's own dependencies, among the names of its dependency groups."""


def environment_step(workspace: Workspace) -> Step:
    def create(run: Run, _parts: list[str]) -> None:
        # A sourced ROS 2 leans on the distribution's Python packages.
        shared = ["--system-site-packages"] if workspace.sourced else []
        run([workspace.base_python, "-m", "venv", "--clear", *shared, workspace.venv])

    # Scripts in a virtual environment hold its path, so a moved checkout needs a new one.
    identity = f"{workspace.venv} {workspace.python_name}"
    return Step("creating a virtual environment", {"venv": identity}, create)


def install_step(workspace: Workspace, names: list[str]) -> Step:
    """Installs the named dependency groups of pyproject.toml."""
    project = tomllib.loads((workspace.root / "pyproject.toml").read_text())
    groups = {PRODUCT: project["project"]["dependencies"], **project["dependency-groups"]}
    constraints = pinned_versions(workspace)
    pins = zlib.crc32(constraints.encode())

    def install(run: Run, stale: list[str]) -> None:
        _forget_half_installed(workspace)
        (workspace.state / "pins.txt").write_text(constraints)
        # Few of the libraries' modules are ever imported, and Python compiles those when they are.
        pip = [str(workspace.python), "-m", "pip", "install", "--no-compile"]
        pip.append(f"--constraint={(workspace.state / 'pins.txt').as_uri()}")
        run([*pip, *(requirement for name in stale for requirement in groups[name])])
        if bare := [requirement for name in stale for requirement in bare_of(name)]:
            run([*pip, "--no-deps", *bare])

    def bare_of(name: str) -> list[str]:
        return list(groups.get(f"{name}-bare", ()))

    parts = {name: f"{groups[name]} {bare_of(name)} {pins}" for name in names}
    return Step("installing", parts, install)


def pinned_versions(workspace: Workspace) -> str:
    files = ["constraints.txt", *(["constraints-jazzy.txt"] if workspace.sourced else [])]
    lines = (line for name in files for line in (workspace.root / name).read_text().splitlines())
    latest = {line.partition("==")[0]: line for line in lines}
    return "".join(f"{line}\n" for line in latest.values())


def _forget_half_installed(workspace: Workspace) -> None:
    """pip trusts metadata that it finds, but has finished only once it has written INSTALLER."""
    for metadata in workspace.venv.glob("lib/*/site-packages/*.dist-info"):
        if not (metadata / "INSTALLER").exists():
            shutil.rmtree(metadata)
