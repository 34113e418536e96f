"""`./hoi test`: every check runs, even after one has failed."""

import subprocess
import sys
from pathlib import Path

from bootstrap.workspace import SetupError, Workspace


def run_checks(workspace: Workspace, pytest_arguments: list[str]) -> None:
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports", "--no-cache", "--no-logo"],
        ["pytest", *map(_from_anywhere, pytest_arguments)],
    ]
    failed = []
    for check in checks:
        print(f"hoi: {' '.join(check)}", file=sys.stderr, flush=True)
        if subprocess.call(check, cwd=workspace.root, env=workspace.environment()):
            failed.append(" ".join(check))
    if failed:
        raise SetupError(f"failed: {'; '.join(failed)}")


def _from_anywhere(argument: str) -> str:
    """The checks run in the checkout's root, but paths are the caller's."""
    path = Path(argument.partition("::")[0])
    is_path = path.exists() and ("/" in argument or path.suffix == ".py")
    return str(Path.cwd() / argument) if is_path else argument
