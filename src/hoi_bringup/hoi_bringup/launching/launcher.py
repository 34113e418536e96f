"""Starts a plan's processes and watches over them, as `ros2 launch` does."""

import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from importlib.util import find_spec

from hoi_bringup.interrupts import uninterrupted
from hoi_bringup.launching.processes import RESTART_DELAY_S, ExitAction, Plan, ProcessPlan
from hoi_perception.util.errors import USER_ERROR_EXIT_CODE, UserError

_STOP_S = 2.4
_LOG_FORMAT = {"RCUTILS_CONSOLE_OUTPUT_FORMAT": "{name}: {message}"}


def run_plan(plan: Plan) -> None:
    """Returns when the recordings have played. Whatever ends it, no process is left behind."""
    if lack := missing_ros_message():
        raise UserError(lack)
    launcher = _Launcher()
    try:
        if plan.rviz_arguments:
            if not shutil.which("rviz2"):
                raise UserError("rviz:=true needs rviz2: source a ROS 2 installation that has it")
            launcher.spawn(["rviz2", *plan.rviz_arguments], {})
        for process in plan.processes:
            launcher.start(process)
        launcher.watch(plan)
    finally:
        with uninterrupted():
            launcher.stop()


def missing_ros_message() -> str | None:
    if find_spec("rclpy") and find_spec("hoi_msgs"):
        return None
    return f"{sys.executable} lacks rclpy or hoi_msgs: for ROS 2, use ./hoi or source a workspace"


class _Launcher:
    def __init__(self) -> None:
        self._children: list[subprocess.Popen[bytes]] = []
        self._exits: queue.Queue[tuple[ProcessPlan, int]] = queue.Queue()

    def spawn(self, command: list[str], environment: dict[str, str]) -> subprocess.Popen[bytes]:
        # setpriv passes on this process's death, even by SIGKILL.
        guard = ["setpriv", "--pdeathsig=TERM"] if shutil.which("setpriv") else []
        with uninterrupted():
            child = subprocess.Popen([*guard, *command], env=_LOG_FORMAT | os.environ | environment)
            self._children.append(child)
        return child

    def start(self, process: ProcessPlan) -> None:
        command = [sys.executable, "-P", "-m", "hoi_bringup.nodes.main"]
        child = self.spawn(command, process.environment)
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
