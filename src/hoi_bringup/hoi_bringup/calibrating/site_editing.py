"""Changing values in a site file while its comments, order and layout stay as they are."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from hoi_perception.errors import UserError


def edited_site(path: Path, camera: str, values: Mapping[str, Any]) -> bytes:
    """The file's content with these keys set in one camera's entry."""
    try:
        before = after = path.read_bytes().decode()
        for key, value in values.items():
            after = _with_value(after, ("cameras", camera, key), value)
        expected = _as_text_tree(before)
        # A new entry, not the old one changed, which other cameras may share through an alias.
        entry = expected["cameras"][camera] | _as_text_tree(_inline(dict(values)))
        expected["cameras"][camera] = entry
        if _as_text_tree(after) == expected:
            return after.encode()
    except (UnicodeDecodeError, KeyError, yaml.YAMLError):
        pass
    raise UserError(
        f"{path} is not plain UTF-8 or shares this entry through an alias, so it is left alone. "
        f"Add this to {camera} yourself: {_inline(dict(values))[1:-1]}"
    )


def _with_value(text: str, keys: tuple[str, ...], value: Any) -> str:
    mapping: Any = yaml.compose(text, yaml.SafeLoader)
    for key in keys[:-1]:
        mapping = _entries(mapping)[key][1]
    if keys[-1] not in _entries(mapping):
        return _appended(text, mapping, f"{keys[-1]}: {_inline(value)}")
    key_node, old = _entries(mapping)[keys[-1]]
    if (
        isinstance(value, dict)
        and isinstance(old, yaml.MappingNode)
        and not _is_alias(key_node, old)
    ):
        for key, inner in value.items():  # One by one, for the comments between them.
            text = _with_value(text, (*keys, key), inner)
        return text
    return f"{text[: key_node.end_mark.index]}: {_inline(value)}{text[_end(text, key_node, old) :]}"


def _appended(text: str, mapping: yaml.MappingNode, entry: str) -> str:
    key_node, last = mapping.value[-1]
    end = _end(text, key_node, last)
    if mapping.flow_style:
        return f"{text[:end]}, {entry}{text[end:]}"
    end += len(re.split("[\r\n]", text[end:], maxsplit=1)[0])
    newline = "\r\n" if "\r\n" in text else "\n"
    return f"{text[:end]}{newline}{' ' * key_node.start_mark.column}{entry}{text[end:]}"


def _entries(mapping: yaml.MappingNode) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    return {key.value: (key, value) for key, value in mapping.value}


def _is_alias(key: yaml.Node, value: yaml.Node) -> bool:
    """An alias is its anchor's node, which stands earlier in the file."""
    return bool(value.start_mark.index < key.end_mark.index)


def _end(text: str, key: yaml.Node, value: yaml.Node) -> int:
    """Just after the value. A block's own end mark lies beyond the comments that follow it."""
    if _is_alias(key, value):
        start = int(key.end_mark.index)
        return start + len(re.split(r"(\s*:\s*\*[\w-]+)", text[start:], maxsplit=1)[1])
    if isinstance(value, yaml.CollectionNode) and not value.flow_style:
        last = value.value[-1]
        return _end(text, *(last if isinstance(value, yaml.MappingNode) else (key, last)))
    return int(value.end_mark.index)


def _inline(value: Any) -> str:
    text = yaml.safe_dump(
        [value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=10_000
    )
    return text.strip()[1:-1]


def _as_text_tree(text: str) -> Any:
    return yaml.load(text, yaml.BaseLoader)
