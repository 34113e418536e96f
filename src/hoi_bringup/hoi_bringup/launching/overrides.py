"""The parameters that users set from outside: `params_file`, and a parent's `SetParameter`.

They are merged with the site's before any node starts, since they can change which nodes run.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hoi_perception.util.errors import UserError
from hoi_perception.util.user_yaml import load_yaml

_PARAMETERS = "ros__parameters"
_WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}


@dataclass(frozen=True)
class _Entry:
    nodes: str
    """A node's name, or a pattern with ROS's wildcards."""
    values: Mapping[str, Any]

    def matches(self, full_name: str, namespace: str) -> bool:
        """As in Nav2, one file serves under any namespace: `hoi/map` is also /robot1/hoi/map."""
        words = self.nodes.strip("/").split("/")
        pattern = "".join(_WILDCARDS.get(word, re.escape(f"/{word}")) for word in words)
        return bool(re.fullmatch(f"({namespace})?{pattern}", full_name))


class Overrides:
    """A later entry goes before an earlier one."""

    def __init__(self) -> None:
        self._entries: list[_Entry] = []

    def add(self, name: str, value: Any) -> None:
        """For every node."""
        self._entries.append(_Entry("/**", {name: value}))

    def add_file(self, path: Path) -> None:
        try:
            content = path.read_bytes()
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}") from None
        content = content.replace("\N{NO-BREAK SPACE}".encode(), b" ")
        entries = list(_entries(load_yaml(content, str(path)) or {}, "", path))
        # An entry that names its node goes before a wildcard, wherever each stands.
        self._entries += sorted(entries, key=lambda entry: "*" not in entry.nodes)

    def of_node(self, full_name: str, namespace: str) -> dict[str, Any]:
        """`namespace` is the launch's."""
        entries = (entry for entry in self._entries if entry.matches(full_name, namespace))
        return {str(name): value for entry in entries for name, value in entry.values.items()}

    def near_misses(self, full_names: Collection[str], namespace: str) -> Iterator[str]:
        """A message for each entry that ends like one of these nodes, but matches none."""
        by_last_word = {name.rpartition("/")[2]: name for name in full_names}
        for entry in self._entries:
            like = by_last_word.get(entry.nodes.rpartition("/")[2])
            if like and not any(entry.matches(name, namespace) for name in full_names):
                yield (
                    f"the parameters under `{entry.nodes}` are for no node of this launch;"
                    f" did you mean `{like.removeprefix(namespace)}`?"
                )


def _entries(content: Any, nodes: str, path: Path) -> Iterator[_Entry]:
    if not isinstance(content, dict):
        place = f"`{nodes}`" if nodes else "the file"
        raise UserError(
            f"{path}: {place} should be a node's name with `{_PARAMETERS}:` under it;"
            " a site file goes after site:="
        )
    for key, value in content.items():
        if key != _PARAMETERS:
            inner = f"{nodes}/{str(key).strip('/')}" if nodes else str(key).rstrip("/")
            yield from _entries({} if value is None else value, inner, path)
        elif nodes and isinstance(value, dict | None):
            yield _Entry(nodes, value or {})
        else:
            raise UserError(
                f"{path}: `{_PARAMETERS}` goes under a node's name, or under `/**` for all nodes,"
                " and holds `name: value` lines"
            )
