"""Sets values in one camera's entry of a site file. All other lines stay as they are."""

import io
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver

from hoi_perception.util.errors import UserError


class _TextResolver(VersionedResolver):
    """Reads every scalar as text, so that `012345`, `1e-05` and `~` are written back as typed."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return super().resolve(kind, "text", implicit)


def edited_site(path: Path, camera: str, values: Mapping[str, Any]) -> bytes:
    """The file's content with these keys set in one camera's entry."""
    with suppress(UnicodeDecodeError, KeyError, YAMLError):
        text = path.read_bytes().decode()
        newline = "\r\n" if "\r\n" in text else "\n"
        bom = "\ufeff" * text.startswith("\ufeff")
        if lines := _edited(text.removeprefix(bom).split(newline), camera, values):
            return (bom + newline.join(lines)).encode()
    raise UserError(
        f"{path} was not changed, because it is not UTF-8 or shares this entry through an alias. "
        f"Add this to {camera} yourself: {_inline(values)[1:-1]}"
    )


def _edited(lines: list[str], camera: str, values: Mapping[str, Any]) -> list[str] | None:
    """ruamel.yaml lays a whole file out anew, so only the entry's lines are taken from it."""
    yaml, dumped = YAML(), io.StringIO()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _TextResolver, True, 10_000
    start, end, following = _entry_lines(yaml, lines, camera)
    # Without the comments after the entry, which would come to stand before a new key.
    site = yaml.load("\n".join(lines[:end] + lines[following:]))
    cameras, entry = site["cameras"], site["cameras"][camera]
    if cameras.anchor.value or entry.anchor.value:
        return None
    _update(entry, yaml.load(_inline(values)))
    yaml.indent(mapping=cameras.lc.col if not cameras.fa.flow_style() else 2)
    yaml.dump(site, dumped)
    new_lines = dumped.getvalue().split("\n")
    new_start, new_end, _ = _entry_lines(yaml, new_lines, camera)
    edited = lines[:start] + new_lines[new_start:new_end] + lines[end:]
    return edited if yaml.load("\n".join(edited)) == site else None


def _entry_lines(yaml: YAML, lines: list[str], camera: str) -> tuple[int, int, int]:
    """Where the smallest block with the entry starts and ends, and where the next key is."""
    mapping, start, following = yaml.load("\n".join(lines)), 0, len(lines)
    for key in ("cameras", camera):
        if mapping.fa.flow_style():
            break
        start, starts = mapping.lc.key(key)[0], (mapping.lc.key(each)[0] for each in mapping)
        mapping, following = mapping[key], next((n for n in starts if n > start), following)
    used = (n for n in range(start, following) if lines[n].strip()[:1] not in ("", "#"))
    return start, max(used) + 1, following


def _update(entry: Any, values: Any) -> None:
    """In place where possible, because comments belong to the old lists and mappings."""
    for key, new in values.items() if isinstance(values, dict) else enumerate(values):
        old: Any = entry.get(key) if isinstance(entry, dict) else entry[key]
        is_alike = isinstance(old, dict | list) and type(old) is type(new) and len(old) == len(new)
        if is_alike and not old.anchor.value:
            _update(old, new)
        else:
            entry[key] = new


def _inline(values: Mapping[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style, yaml.width = True, 10_000
    yaml.dump(dict(values), text)
    return text.getvalue().strip()
