"""Starts a plan's processes and watches over them, as `ros2 launch` does."""

import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress

from hoi_bringup.interrupts import uninterrupted
from hoi_bringup.launching.processes import (
    END_WITH_LAUNCHER,
    PACKAGE,
    RESTART_DELAY_S,
    ExitAction,
    Plan,
    Process,
)
from hoi_perception.util.errors import USER_ERROR_EXIT_CODE, UserError

_STOP_S = 2.4
_LOG_FORMAT = {"RCUTILS_CONSOLE_OUTPUT_FORMAT": "{name}: {message}"}


def run_plan(plan: Plan) -> None:
    """Returns when the recordings have played. Whatever ends it, no process is left behind."""
    commands = {process.name: _command(process, plan) for process in plan.processes}
    launcher = _Launcher(commands)
    try:
        for process in plan.processes:
            launcher.start(process)
        launcher.watch(plan)
    finally:
        with uninterrupted():
            launcher.stop()


def _command(process: Process, plan: Plan) -> list[str]:
    program = [process.executable]
    if process.package == PACKAGE:
        kind = [] if process.executable == "nodes" else program
        program = [sys.executable, "-P", "-m", "hoi_bringup.nodes.main", *kind]
    elif not shutil.which(process.executable):
        raise UserError(
            f"there is no {process.executable}: source a ROS 2 installation that has it"
        )
    rules = [("__ns", process.namespace), *process.remappings]
    return [
        *(*END_WITH_LAUNCHER, *program, *process.arguments),
        *("--ros-args", "--params-file", process.params_file, *plan.ros_arguments),
        *(word for rule in rules for word in ("-r", ":=".join(rule))),
    ]


class _Launcher:
    def __init__(self, commands: dict[str, list[str]]) -> None:
        self._commands = commands
        self._children: list[subprocess.Popen[bytes]] = []
        self._exits: queue.Queue[tuple[Process, int]] = queue.Queue()

    def start(self, process: Process) -> None:
        with uninterrupted():
            child = subprocess.Popen(self._commands[process.name], env=_LOG_FORMAT | os.environ)
            self._children.append(child)
        if process.package == PACKAGE:  # Closing rviz ends nothing.
            threading.Thread(
                target=lambda: self._exits.put((process, child.wait())), daemon=True
            ).start()

    def watch(self, plan: Plan) -> None:
        restarted: set[str] = set()
        while True:
            process, code = self._exits.get()
            action = plan.after_exit(code, process.name in restarted)
            if action is ExitAction.FINISH:
                return
            if action is ExitAction.FAIL and code == USER_ERROR_EXIT_CODE:
                raise SystemExit(1)  # The node has said why.
            news = f"the {process.name} process ended with code {code}"
            if action is ExitAction.FAIL:
                raise UserError(news)
            time.sleep(RESTART_DELAY_S)
            print(f"hoi: {news}; starting it again", file=sys.stderr)
            restarted.add(process.name)
            self.start(process)

    def stop(self) -> None:
        for child in self._children:
            child.terminate()  # SIGINT gives a traceback in a Python that is still starting.
        deadline_s = time.monotonic() + _STOP_S
        for child in self._children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline_s - time.monotonic()))
            child.kill()
