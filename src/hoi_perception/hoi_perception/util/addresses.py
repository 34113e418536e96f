"""Telling the kinds of source apart by how they are written, and showing them without secrets."""

import os
import re
from pathlib import Path

_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_CAMERA = re.compile(r"[0-9]{1,3}|/dev/(video|v4l/).+")
_REALSENSE = re.compile(r"realsense(:_?[0-9a-f]+)?", re.IGNORECASE)
_TOPIC = re.compile(r"(/[A-Za-z_][A-Za-z0-9_]*)+")
_HOST = r"(?:[\w.-]*|\[[0-9a-f:.]+\])(?::[0-9]{1,5})?"
_PLAIN_ADDRESS = re.compile(rf"(?:([^/?#]*)@)?({_HOST})(?:([/?#])([^@]*))?", re.IGNORECASE)
_ADDRESS_IN_WORD = re.compile(
    r"[a-z][a-z0-9+.-]{1,20}:[/\\]+"  # After a scheme, even a mistyped one.
    r"|(?<![\w.:/-])(?=[\w.-]{1,80}:\S{0,200}@)"  # With no scheme: at a login,
    r"|(?<![\w.:/-])(?=(?:\d+(?:\.\d+){3}(?::\d+)?|[a-z][\w.-]{0,80}:\d+)[/?])"  # a host,
    r"|(?=\?\w{1,80}=)",  # or a query.
    re.IGNORECASE,
)
_PUNCTUATION = re.compile(r"['\")]?[,:;.]?$")
_MASK = "***"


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
    return _redacted_url(text) if is_url(text) else file_name(Path(text))


def file_name(path: Path) -> str:
    """Safe to print and store, even where a memory card's names are not in UTF-8."""
    return os.fsencode(path.absolute().name).decode(errors="backslashreplace")


def redact_secrets(text: str) -> str:
    """Masks all but the scheme, host and port of any URL: cameras put passwords anywhere."""
    shown = re.sub(r"\S+", lambda word: _redacted_word(word[0]), text)
    # Text that starts with a URL is a message if that is masked, and else a URL with spaces in it.
    is_one_url = is_url(text) and (shown != text or "@" in text.replace(f"{_MASK}@", ""))
    return _redacted_url(text) if is_one_url else shown


def _redacted_url(url: str) -> str:
    scheme, separator, address = url.partition("://")
    return scheme + separator + _redacted_address(address)


def _redacted_word(word: str) -> str:
    if not (found := _ADDRESS_IN_WORD.search(word)):
        return word
    address = _PUNCTUATION.sub("", word[found.end() :])
    end = found.end() + len(address)
    return word[: found.end()] + _redacted_address(address) + word[end:]


def _redacted_address(address: str) -> str:
    """Where an `@` follows a `/`, `?` or `#`, what looks like the host may be part of a secret."""
    if not (parts := _PLAIN_ADDRESS.fullmatch(address)):
        return _MASK
    login, host, separator, rest = parts.groups("")
    return f"{_MASK}@" * bool(login) + host + separator + _MASK * bool(rest)
