"""Runs the set-up's steps: only those whose inputs changed, and in one process at a time."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from bootstrap.workspace import SetupError, Workspace

Run = Callable[[Sequence[str | Path]], None]


@dataclass(frozen=True)
class Step:
    title: str
    parts: dict[str, str]
    """By name, a text that changes whenever that part must be redone."""
    action: Callable[[Run, list[str]], None]
    """Redoes the named parts."""


def is_up_to_date(workspace: Workspace, steps: list[Step]) -> bool:
    return not any(_stale(workspace, step) for step in steps)


def bring_up_to_date(workspace: Workspace, steps: list[Step]) -> None:
    if is_up_to_date(workspace, steps):
        return
    workspace.state.mkdir(parents=True, exist_ok=True)
    with workspace.state.with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("hoi: waiting for another set-up to finish\n")
            fcntl.flock(lock, fcntl.LOCK_EX)
        for step in steps:
            if stale := _stale(workspace, step):
                _redo(workspace, step, stale, lock)


def _stamp(workspace: Workspace, part: str) -> Path:
    """Inside the virtual environment, so that whatever removes it also forgets the work."""
    return workspace.venv / "done" / part


def _stale(workspace: Workspace, step: Step) -> list[str]:
    def is_current(part: str) -> bool:
        stamp = _stamp(workspace, part)
        return stamp.exists() and stamp.read_text() == step.parts[part]

    return [part for part in step.parts if not (workspace.python.exists() and is_current(part))]


def _redo(workspace: Workspace, step: Step, parts: list[str], lock: IO[str]) -> None:
    started = time.monotonic()
    say(f"hoi: {step.title}: {', '.join(parts)}\n")
    for part in parts:
        _stamp(workspace, part).unlink(missing_ok=True)
    step.action(lambda command: _run(workspace, command, lock), parts)
    for part in parts:
        stamp = _stamp(workspace, part)
        stamp.parent.mkdir(exist_ok=True)
        stamp.write_text(step.parts[part])
    say(f"     done in {time.monotonic() - started:.0f} s\n")


def _run(workspace: Workspace, command: Sequence[str | Path], lock: IO[str]) -> None:
    log_path = workspace.state / "setup.log"
    with (
        log_path.open("w") as log,
        subprocess.Popen(
            command,
            cwd=workspace.state,
            env=workspace.environment() | {"PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,  # So that compilers and all can be ended together.
            pass_fds=[lock.fileno()],  # If we are killed, the lock lasts as long as the work.
        ) as process,
        supervised(process),
    ):
        for line in process.stdout or ():
            log.write(line)
            show_passing(f"     {line.strip()}")
    if process.returncode:
        ending = "\n".join(log_path.read_text().splitlines()[-25:])
        raise SetupError(f"that step failed. {log_path} ends:\n{ending}")


@contextmanager
def supervised(process: subprocess.Popen[Any]) -> Iterator[None]:
    """Kills the process's group if the block fails, and clears its line of progress."""
    try:
        yield
    except BaseException:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        raise
    finally:
        show_passing("")


def show_passing(line: str) -> None:
    if sys.stderr.isatty():
        say(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}")


def say(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
