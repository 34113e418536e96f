"""Telling the kinds of source apart by how they are written, and showing them without secrets."""

import os
import re
from pathlib import Path

_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_CAMERA = re.compile(r"[0-9]{1,3}|/dev/(video|v4l/).+")
_REALSENSE = re.compile(r"realsense(:_?[0-9a-f]+)?", re.IGNORECASE)
_TOPIC = re.compile(r"(/[A-Za-z_][A-Za-z0-9_]*)+")
_LOGIN = re.compile(r"(\w+:/*)\S*@")
_SECRET_VALUE = re.compile(r"(pass\w*|pwd|token|key|secret|auth|sig\w*)=[^&\s]*", re.IGNORECASE)


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def is_camera(text: str) -> bool:
    return bool(_CAMERA.fullmatch(text))


def is_realsense(text: str) -> bool:
    return bool(_REALSENSE.fullmatch(text))


def is_topic(text: str) -> bool:
    """An absolute ROS name that is not also a path on this machine."""
    return bool(_TOPIC.fullmatch(text)) and not is_camera(text) and not Path(text).exists()


def is_path(text: str) -> bool:
    return not (is_url(text) or is_camera(text) or is_realsense(text) or is_topic(text))


def expand_home(text: str) -> Path:
    """Expands `~/`, which no shell does in a file or a launch argument."""
    return Path(text).expanduser() if text.startswith("~/") else Path(text)


def name_of(text: str) -> str:
    """A file's own name, or any other source as it was written, without secrets."""
    return redact_secrets(text) if is_url(text) else file_name(Path(text))


def file_name(path: Path) -> str:
    """Safe to print and store, even where a memory card's names are not in UTF-8."""
    return os.fsencode(path.absolute().name).decode(errors="backslashreplace")


def redact_secrets(text: str) -> str:
    """Masks the logins and tokens of any URL in `text`."""
    if is_url(text):
        text = re.sub(r"://.*@", "://***@", text)  # A password may hold spaces.
    return _SECRET_VALUE.sub(r"\1=***", _LOGIN.sub(r"\1***@", text))
