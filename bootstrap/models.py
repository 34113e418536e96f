"""Fetches the models while the rest of the set-up runs."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from bootstrap.steps import say, show_passing, supervised
from bootstrap.workspace import Workspace

_PROGRESS_WITHOUT_TERMINAL = {"TQDM_POSITION": "-1"}


@contextmanager
def fetching_models(workspace: Workspace) -> Iterator[None]:
    """A failure is left for the command itself, which tries again and says what is wrong."""
    say("hoi: meanwhile, fetching the models that are not in the cache (1 GB in all)\n")
    log_path = workspace.state / "fetch.log"
    with (
        log_path.open("w") as log,
        subprocess.Popen(
            [*workspace.product, "fetch"],
            env=workspace.environment() | _PROGRESS_WITHOUT_TERMINAL,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process,
        supervised(process),
    ):
        yield
        if process.poll() is None:
            say("hoi: waiting for the models\n")
        while process.poll() is None:
            latest = log_path.read_text(errors="replace").replace("\x1b[A", "").strip()
            show_passing("     " + latest.rpartition("\n")[2])
            time.sleep(0.2)
