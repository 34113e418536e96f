import ast
import importlib.metadata
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[2]
SOURCES = [
    path
    for path in ROOT.glob("src/*/hoi_*/**/*")
    if path.is_file() and "__pycache__" not in path.parts
]
INSIDE = [Path(*path.relative_to(ROOT).parts[2:]) for path in SOURCES]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}"]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    return folder


def test_the_wheel_holds_every_source_and_data_file(unpacked):
    assert {".py", ".json", ".safetensors", ".csv", ".html"} <= {path.suffix for path in INSIDE}
    assert [path for path in INSIDE if not (unpacked / path).is_file()] == []


def test_colcons_packages_hold_every_source_and_data_file(tmp_path):
    for script in ROOT.glob("src/*/setup.py"):
        build = [sys.executable, script, "--quiet", "build_py", f"--build-lib={tmp_path}"]
        subprocess.run(build, cwd=script.parent, check=True)
    assert [path for path in INSIDE if not (tmp_path / path).is_file()] == []


def test_the_wheels_command_runs_outside_the_checkout(unpacked):
    (entry,) = importlib.metadata.PathDistribution(next(unpacked.glob("*.dist-info"))).entry_points
    call = f"import {entry.module} as m; print(m.__file__); m.{entry.attr}()"
    printed = subprocess.check_output([sys.executable, "-E", "-c", call], cwd=unpacked, text=True)
    assert entry.name == "hoi"
    assert printed.startswith(str(unpacked))
    assert "bench" in printed


def test_whatever_the_product_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"].values()
    lines = [*project["dependencies"], *(line for extra in extras for line in extra)]
    distributions = {re.match(r"[\w.-]+", line)[0].lower() for line in lines}
    manifests = "".join(path.read_text() for path in ROOT.glob("src/*/package.xml"))
    declared = {*sys.stdlib_module_names, *re.findall(r"<(?:name|exec_depend)>(\w+)", manifests)}
    declared |= {"pydantic_core", "compression"}  # Come with pydantic, and with Python 3.14.
    for module, providers in importlib.metadata.packages_distributions().items():
        if distributions & {provider.lower() for provider in providers}:
            declared.add(module)

    imported = set()
    for path in (path for path in SOURCES if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    assert {name.partition(".")[0] for name in imported} - declared == set()


def test_pip_is_held_to_the_major_versions_that_are_tested():
    """Else a plain `pip install` gets a release that the pinned set-up never sees."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"]):
        if requirement.name not in ("pip", "typing_extensions"):
            tested = Version(importlib.metadata.version(requirement.name))
            assert tested in requirement.specifier, requirement
            assert f"{tested.major + 1}.0" not in requirement.specifier, requirement
