"""Runs programs in Linux namespaces of their own."""

import os
import subprocess

import pytest


def in_namespace(kind, before, after="true"):
    """Words to put before a command. `before` and `after` are shell lines that run around it."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    shell = ["unshare", f"--{kind}", *as_root, "sh", "-c"]
    if subprocess.run([*shell, before], capture_output=True).returncode:
        pytest.skip(f"this user may not run `{before}` in a {kind} namespace")
    return [*shell, f'{before} && "$@" && {after}', "sh"]
