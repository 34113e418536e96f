"""What each command needs to have set up, and how it then starts."""

import os
import platform
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

from bootstrap.checks import run_checks
from bootstrap.colcon import build_step
from bootstrap.models import fetching_models
from bootstrap.packages import PRODUCT, environment_step, install_step
from bootstrap.steps import Step, bring_up_to_date, is_up_to_date
from bootstrap.workspace import SetupError, Workspace

PARTS = ("ros", "mediapipe", "yolo", "pain", "realsense", "test")
NEEDS = {
    "demo": ["ros"],
    "launch": ["ros"],
    "ui": ["ros"],
    "doctor": ["ros"],
    "exec": ["ros"],
    "bench": ["mediapipe", "yolo"],
    "pain train": ["pain"],
    "pain predict": ["pain"],
    "pain export": ["pain"],
    "test": list(PARTS),
}
OWN_HELP = f"""\
./hoi sets up what a command needs under .hoi/. Besides the commands below, it has:
  test [PYTEST_ARGUMENT...]  Run lint, types, import contracts and tests.
  exec PROGRAM [ARGUMENT...] Run a program with ROS 2 and these packages in its environment.
  setup [PART...]            Only set up: {", ".join(PARTS)}, or all."""


def main(arguments: list[str]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # A background job inherits SIGINT as ignored.
        signal.signal(number, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        _dispatch(Workspace.at(Path(__file__).resolve().parents[1]), arguments or ["--help"])
    except KeyboardInterrupt:
        print("\nhoi: interrupted; the same command goes on from here", file=sys.stderr)
        sys.exit(130)
    except (SetupError, OSError) as error:
        sys.exit(f"hoi: {error}")


def _dispatch(workspace: Workspace, arguments: list[str]) -> None:
    command, *rest = arguments
    needs = NEEDS.get(" ".join(arguments[:2])) or NEEDS.get(command, [])
    if {"-h", "--help"} & set(arguments) and command != "exec":
        needs = []  # Nobody should wait for torch to read the options.
        if command in ("setup", "test"):
            print(OWN_HELP)
            return
    parts = (rest or list(PARTS)) if command == "setup" else needs
    if not set(parts) <= set(PARTS) or arguments == ["exec"]:
        raise SetupError(f"cannot make sense of `{' '.join(arguments)}`.\n{OWN_HELP}")
    if command in ("-h", "--help"):
        print(OWN_HELP, flush=True)
    _set_up(workspace, parts, wants_models=command in ("demo", "test"))
    if command == "test":
        run_checks(workspace, rest)
    elif command == "exec":
        _become(workspace, rest)
    elif command != "setup":
        _become(workspace, [*workspace.product, *arguments])


def _set_up(workspace: Workspace, parts: list[str], wants_models: bool) -> None:
    ros = _ros_steps(workspace) if "ros" in parts else []
    groups = [PRODUCT, *(part for part in parts if part != "ros")]
    bring_up_to_date(workspace, [environment_step(workspace), install_step(workspace, groups)])
    with ExitStack() as background:
        if wants_models and not is_up_to_date(workspace, ros):
            background.enter_context(fetching_models(workspace))
        bring_up_to_date(workspace, ros)


def _ros_steps(workspace: Workspace) -> list[Step]:
    if workspace.unsupported_ros:
        raise SetupError(
            f"this shell has sourced ROS {workspace.unsupported_ros}, and hoi needs Jazzy. Source"
            " Jazzy, or use a shell with no ROS sourced, where ./hoi installs Jazzy from wheels"
        )
    if not workspace.sourced and (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise SetupError("ROS 2 has wheels only for Linux on x86-64: source a ROS 2 installation")
    groups = ["colcon"] if workspace.sourced else ["colcon", "ros-wheels"]
    return [install_step(workspace, groups), build_step(workspace)]


def _become(workspace: Workspace, command: list[str]) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and a program inherits that.
    try:
        os.execvpe(command[0], command, workspace.environment())
    except FileNotFoundError:
        advice = "; source ROS 2 for it, or use `./hoi launch`" * (command[0] == "ros2")
        raise SetupError(f"there is no program called {command[0]}{advice}") from None
