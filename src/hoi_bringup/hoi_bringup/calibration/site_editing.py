"""Changes values in a site file. All other lines stay as they are, and the old file is kept."""

import io
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedBase
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver

from hoi_bringup.site import load_site
from hoi_perception.util.errors import UserError, key_path
from hoi_perception.util.files import atomic_write

Keys = tuple[str | int, ...]
Changes = Mapping[Keys, Any]
"""None removes an entry. The index after a list's last item adds one."""


class _TextResolver(VersionedResolver):
    """Reads every scalar as text, so that `012345`, `1e-05` and `~` are written back as typed."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return super().resolve(kind, "text", implicit)


def save_site(path: Path, changes: Changes, other_files: Mapping[Path, str] = {}) -> None:
    """Writes nothing unless the result is a valid site."""
    load_site(path)  # Names any mistake that is in it already.
    content = edited_site(path, changes)
    with atomic_write(path) as temporary:
        temporary.touch(0o600)  # It may hold a camera's password.
        temporary.write_bytes(content)
        try:
            load_site(temporary)
        except UserError as error:
            raise UserError(f"not saved: {str(error).replace(str(temporary), path.name)}") from None
        _back_up(path, [path, *filter(Path.exists, other_files)])
        for file, text in other_files.items():
            file.write_text(text)


def backup_folder(site: Path) -> Path:
    return site.with_name(f"{site.stem}-backups")


def _back_up(site: Path, files: list[Path]) -> None:
    folder = backup_folder(site)
    folder.mkdir(exist_ok=True)
    taken = (each.name.partition("-")[0] for each in folder.iterdir())
    number = max(map(int, filter(str.isdecimal, taken)), default=0) + 1
    for file in files:
        shutil.copy2(file, folder / f"{number:03}-{file.name}")


def edited_site(path: Path, changes: Changes) -> bytes:
    with suppress(UnicodeDecodeError, LookupError, YAMLError):
        text = path.read_bytes().decode().replace("\N{NO-BREAK SPACE}", " ")
        newline = "\r\n" if "\r\n" in text else "\n"
        bom = "\ufeff" * text.startswith("\ufeff")
        lines = re.split(r"\r\n|\r|\n", text.removeprefix(bom))
        for keys, value in changes.items():
            lines = lines and _edited(lines, keys, value)
        if lines:
            return (bom + newline.join(lines)).encode()
    steps = (
        f"remove {key_path(keys)}" if value is None else f"{key_path(keys)}: {_inline(value)}"
        for keys, value in changes.items()
    )
    raise UserError(
        f"{path} was not changed, because it is not UTF-8 or shares this entry through an alias. "
        f"Edit it yourself: {'; '.join(steps)}"
    )


def _edited(lines: list[str], keys: Keys, value: Any) -> list[str]:
    """ruamel.yaml lays a whole file out anew, so at most one entry's lines are taken from it.

    Empty if the change would reach further than that entry.
    """
    site = _load(lines)
    depth, start, end, following = _locate(site, lines, keys)
    entry, missing = _entry(site, keys[:depth]), keys[depth:]
    if value is None and not missing:
        new_lines = []
    elif missing and _is_block(entry):
        column = _indent(lines[min(_first_lines(entry).values())])
        start, new_lines = end, _new_entry(missing, value, column)
    elif missing and entry == "":
        start, new_lines = end, _new_entry(missing, value, _indent(lines[start]) + 2)
    else:
        # Without the comments after the entry, which would come to stand before a new key.
        new_lines = _dumped_entry(_load(lines[:end] + lines[following:]), keys, value, depth)
    edited = lines[:start] + new_lines + lines[end:]
    return edited if _change(site, keys, value) and _plain(_load(edited)) == _plain(site) else []


def _dumped_entry(site: Any, keys: Keys, value: Any, depth: int) -> list[str]:
    yaml, dumped = _yaml(), io.StringIO()
    yaml.indent(mapping=site[keys[0]].lc.col if _is_block(site.get(keys[0])) else 2)
    _change(site, keys, value)
    yaml.dump(site, dumped)
    lines = dumped.getvalue().split("\n")
    _, start, end, _ = _locate(_load(lines), lines, keys[:depth])
    return lines[start:end]


def _locate(site: Any, lines: list[str], keys: Keys) -> tuple[int, int, int, int]:
    """For the deepest of `keys` that has lines of its own: its depth, start and end, and the line
    of the next key."""
    entry, depth, start, following = site, 0, 0, len(lines)
    for key in keys:
        if not _is_block(entry) or key not in (starts := _first_lines(entry)):
            break
        entry, depth, start = entry[key], depth + 1, starts[key]
        following = next((line for line in starts.values() if line > start), following)
    used = (n for n in range(start, following) if lines[n].strip()[:1] not in ("", "#"))
    return depth, start, max(used) + 1, following


def _first_lines(block: Any) -> dict[str | int, int]:
    return {key: place[0] for key, place in block.lc.data.items()}


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _new_entry(keys: Keys, value: Any, column: int) -> list[str]:
    key, *inner = keys
    head = " " * column + ("-" if isinstance(key, int) else _inline({key: 0})[1:-3])
    if inner:
        return [head, *_new_entry(tuple(inner), value, column + 2)]
    return [f"{head} {_inline(value)}"]


def _change(site: Any, keys: Keys, value: Any) -> bool:
    """False if other entries share the one that it changes."""
    entry, is_shared = site, False
    for key, inner in pairwise(keys):
        if not isinstance(entry.get(key), dict | list):
            entry[key] = _load(["[]" if isinstance(inner, int) else "{}"])
        entry = entry[key]
        is_shared |= bool(entry.anchor.value)
    if value is None:
        del entry[keys[-1]]
    elif isinstance(entry, list):
        entry.insert(int(keys[-1]), _load([_inline(value)]))
    else:
        _update(entry, _load([_inline({keys[-1]: value})]))
    return not is_shared


def _update(entry: Any, values: Any) -> None:
    """In place where possible, because comments belong to the old lists and mappings."""
    for key, new in values.items() if isinstance(values, dict) else enumerate(values):
        old: Any = entry.get(key) if isinstance(entry, dict) else entry[key]
        is_alike = isinstance(old, dict | list) and type(old) is type(new) and len(old) == len(new)
        if is_alike and not old.anchor.value:
            _update(old, new)
        else:
            entry[key] = new


def _entry(site: Any, keys: Keys) -> Any:
    return _entry(site[keys[0]], keys[1:]) if keys else site


def _is_block(entry: Any) -> bool:
    return isinstance(entry, CommentedBase) and bool(entry) and not entry.fa.flow_style()


def _plain(entry: Any) -> Any:
    """A key that has lost its last entry has the empty text for its value."""
    if isinstance(entry, dict):
        return {key: _plain(each) for key, each in entry.items()} or ""
    return [_plain(each) for each in entry] or "" if isinstance(entry, list) else entry


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _TextResolver, True, 100_000
    return yaml


def _load(lines: list[str]) -> Any:
    return _yaml().load("\n".join(lines))


def _inline(value: Any) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style, yaml.width = True, 100_000
    yaml.dump({"v": value}, text)  # A scalar by itself would get a document's end mark.
    return text.getvalue().strip().removeprefix("{v: ")[:-1]
