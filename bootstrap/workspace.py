"""Where things are: the checkout, its state under .hoi/, and the ROS 2 that it builds on."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

PYTHON_PACKAGES = ("hoi_perception", "hoi_mapping", "hoi_bringup")
FOREIGN_INTERFACES = ("tf2_msgs", "nav2_msgs", "vision_msgs")


class SetupError(Exception):
    """Shown to the user as it is."""


@dataclass(frozen=True)
class Workspace:
    root: Path
    sourced: tuple[Path, ...]
    """Prefixes of the sourced ROS 2 installation. With none, ROS 2 comes from wheels."""
    python_name: str | None
    """The interpreter that the sourced rclpy was built for, such as `python3.12`."""

    unsupported_ros: str | None = None
    """A sourced ROS that is too old, whose libraries must not be mixed with Jazzy's."""

    @classmethod
    def at(cls, root: Path) -> "Workspace":
        listed = map(Path, filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)))
        # Under `./hoi exec`, our own prefixes are listed too.
        prefixes = tuple(prefix for prefix in listed if ".hoi" not in prefix.parts)
        if old := _older_ros(prefixes):
            return cls(root, (), None, old)
        for prefix in prefixes:
            for rclpy in prefix.glob("lib/python3.*/site-packages/rclpy"):
                return cls(root, prefixes, rclpy.parents[1].name)
        return cls(root, (), None)

    @property
    def state(self) -> Path:
        """One for each way of getting ROS 2, so that two shells do not undo each other."""
        return self.root / ".hoi" / ("sourced" if self.sourced else "wheels")

    @property
    def venv(self) -> Path:
        return self.state / "venv"

    @property
    def python(self) -> Path:
        return self.venv / "bin" / "python"

    @property
    def product(self) -> list[str]:
        """The `hoi` command. -P keeps the caller's folder off the import path."""
        return [str(self.python), "-P", "-m", "hoi_bringup"]

    @property
    def base_python(self) -> str:
        """What the virtual environment is made from."""
        if self.python_name is None:
            return sys.executable
        distribution = Path("/usr/bin", self.python_name)
        return str(distribution) if distribution.exists() else self.python_name

    @property
    def packages(self) -> list[Path]:
        """What colcon builds: ours, and the foreign interfaces that nothing else provides."""
        ours = [self.root / "src" / name for name in ("hoi_msgs", *PYTHON_PACKAGES)]
        return ours + [
            self.root / "bootstrap" / "interfaces" / name
            for name in FOREIGN_INTERFACES
            if not any((prefix / "share" / name).is_dir() for prefix in self.sourced)
        ]

    def environment(self) -> dict[str, str]:
        """The caller's environment, with ours in front of it."""
        installed = [self.state / "install" / package.name for package in self.packages]
        sources = [self.root / "src" / name for name in PYTHON_PACKAGES]
        built = [site for prefix in installed for site in prefix.glob("lib/*/site-packages")]
        if self.sourced:
            # `ros2 launch` reads our launch files on the system's Python, not on ours.
            built.append(self.venv / "lib" / str(self.python_name) / "site-packages")
        prefixes = installed if self.sourced else [*installed, self.venv]
        in_front = {
            "PATH": [self.venv / "bin"],
            "PYTHONPATH": sources + built,  # Sources first, so an edit needs no rebuild.
            "AMENT_PREFIX_PATH": prefixes,
            "LD_LIBRARY_PATH": [prefix / "lib" for prefix in installed],
        }
        variables = dict(os.environ)
        # The libraries are installed uncompiled, so with this every start would compile them.
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        for name, folders in in_front.items():
            entries = [*map(str, folders), *variables.get(name, "").split(os.pathsep)]
            variables[name] = os.pathsep.join(dict.fromkeys(filter(None, entries)))
        variables["VIRTUAL_ENV"] = str(self.venv)
        variables["ROS_AUTOMATIC_DISCOVERY_RANGE"] = self._discovery_range()
        return variables

    def _discovery_range(self) -> str:
        asked = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE")
        if self.sourced and asked == "SUBNET":
            asked = None  # ROS's own setup script exports this, so it is nobody's choice.
        return os.environ.get("HOI_DISCOVERY_RANGE") or asked or "LOCALHOST"


def _older_ros(prefixes: tuple[Path, ...]) -> str | None:
    """Such as `humble in /opt/ros/humble`. Distributions are named in alphabetical order."""
    distribution = os.environ.get("ROS_DISTRO", "")
    for prefix in prefixes:
        if any(prefix.glob("local/lib/python3.*/dist-packages/rclpy")):  # Humble's layout.
            return f"{distribution or prefix.name} in {prefix}"
    if prefixes and "" < distribution < "jazzy":
        return f"{distribution} in {prefixes[-1]}"
    return f"{distribution} (ROS 1)" if os.environ.get("ROS_VERSION") == "1" else None
