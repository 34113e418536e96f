"""The one reader for YAML that users write: site, calibration, map and parameter files.

Every scalar reaches the model as text, and the field's type converts it. YAML's own guesses would
make `1e-05` a string, `012345` an octal number and a zone called `no` a boolean.
"""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import yaml
from pydantic import AfterValidator, BaseModel, ValidationError, ValidationInfo

from hoi_perception.util.addresses import expand_home, redact_secrets
from hoi_perception.util.errors import UserError, key_path

Model = TypeVar("Model", bound=BaseModel)
Place = tuple[str | int, ...]

MAX_ALIASED_VALUES = 100_000
"""How many values aliases may add to a file. Ten lines of nested aliases can make billions."""
_CHARACTERS_PER_VALUE = 100


def resolve_path(path: Path | str, info: ValidationInfo) -> Path:
    """Where a path that is written in the YAML file being read points to."""
    if info.context is None:
        return Path(path)
    return Path(info.context["folder"], expand_home(str(path).replace("\\", "/")))


RelativePath = Annotated[Path, AfterValidator(resolve_path)]
"""A field for a path that counts from the folder of the YAML file."""


def read_yaml(path: Path, model: type[Model]) -> Model:
    """Raises a UserError that names the file, the line, the key and the cause."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    # Text copied from a web page has non-breaking spaces, which YAML takes for letters.
    content = content.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    document = _Document(path)
    with _explained(str(path)):
        # OpenCV's calibration files start with a version line that is not YAML.
        root = _compose(content.removeprefix(b"%YAML:1.0"), str(path))
        if root is None:
            raise UserError(f"{path} is empty")
        if not isinstance(root, yaml.MappingNode):
            raise UserError(f"{path} should hold `key: value` lines")
        values = document.plain(root, model, ())
    try:
        return model.model_validate(values, context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise document.error_message(error) from None


def load_yaml(content: str | bytes, name: str) -> Any:
    """With YAML's own types, as ROS parameters have them. Errors start with `name`."""
    with _explained(name):
        root = _compose(content, name)
        try:
            return root and yaml.SafeLoader("").construct_document(root)
        except ValueError as error:  # Such as the date 2026-13-01.
            raise UserError(f"{name}: {error}") from None


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
        if "'\\t'" in cause:
            cause = "YAML allows no tab here; use spaces"
        raise UserError(f"{name}, line {line}: {cause}") from None
    except yaml.YAMLError:
        raise UserError(
            f"{name} is not a YAML file in UTF-8; if it is YAML, save it as UTF-8"
        ) from None
    except RecursionError:
        raise UserError(f"{name} has an entry that refers to itself, or nests too deeply") from None


def _compose(content: str | bytes, name: str) -> yaml.Node | None:
    """An alias is still one shared node here, so its cost is known before it is expanded."""
    sizes: dict[yaml.Node, int] = {}
    added = 0

    def size(node: yaml.Node) -> int:
        nonlocal added
        if node in sizes:
            added += sizes[node]
            if added > MAX_ALIASED_VALUES:
                raise UserError(
                    f"{name}, line {node.start_mark.line + 1}: aliases (`*name`) of this entry"
                    f" and others repeat over {MAX_ALIASED_VALUES:,} values; nest fewer of them"
                )
        elif isinstance(node, yaml.MappingNode):
            sizes[node] = 1 + sum(size(key) + size(value) for key, value in node.value)
        elif isinstance(node, yaml.SequenceNode):
            sizes[node] = 1 + sum(map(size, node.value))
        else:
            sizes[node] = 1 + len(node.value) // _CHARACTERS_PER_VALUE
        return sizes[node]

    root: yaml.Node | None = yaml.compose(content, yaml.SafeLoader)
    if root is not None:
        size(root)
    return root


class _Document:
    """Turns YAML nodes into plain values, and remembers where each one stood."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: dict[Place, int] = {}
        self._known_keys: dict[Place, list[str]] = {}

    def plain(self, node: yaml.Node, expected: Any, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        expected = _bare(expected)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, expected, place)
        if isinstance(node, yaml.SequenceNode):
            item = next(iter(get_args(expected)), Any)
            return [self.plain(child, item, (*place, i)) for i, child in enumerate(node.value)]
        return None if node.tag.endswith(":null") else node.value

    def _mapping(self, node: yaml.MappingNode, expected: Any, place: Place) -> dict[str, Any]:
        fields = getattr(expected, "model_fields", {})
        types = {field.alias or name: field.annotation for name, field in fields.items()}
        self._known_keys[place] = list(types)
        other_type = (Any, *get_args(expected))[-1]
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, child in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise self._error(place, "a key should be one word or text, not a list")
            key = key_node.value
            if key == "<<":
                for base in child.value if isinstance(child, yaml.SequenceNode) else [child]:
                    if not isinstance(base, yaml.MappingNode):
                        raise self._error(place, "`<<` should refer to `key: value` lines")
                    merged = self._mapping(base, expected, place) | merged
                continue
            self._lines[*place, key] = key_node.start_mark.line + 1
            if key in own:
                raise self._error((*place, key), "is given twice")
            own[key] = self.plain(child, types.get(key, other_type), (*place, key))
        # A known key with nothing after it, as when its entries are commented out, is not given.
        # Where that would widen a rule, the model lists the key in `keeps_empty` and refuses it.
        optional = types.keys() - getattr(expected, "keeps_empty", ())
        return {k: v for k, v in (merged | own).items() if v is not None or k not in optional}

    def error_message(self, error: ValidationError) -> UserError:
        # A misspelt key also makes the right one missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        place, value = first["loc"], first["input"]
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            known = self._known_keys.get(place[:-1], [])
            guess = difflib.get_close_matches(str(place[-1]).lower(), known, 1)
            advice = f"did you mean {guess[0]}?" if guess else f"the keys are {', '.join(known)}"
            cause = f"unknown key; {advice}"
        elif first["type"] == "missing":
            cause = "is missing"
        elif first["type"] in ("model_type", "dict_type"):
            cause = "should hold `key: value` entries"
        elif first["type"] != "value_error" and isinstance(value, str):
            cause = f"{cause}, not {redact_secrets(value)!r}"
        return self._error(place, cause)

    def _error(self, place: Place, cause: str) -> UserError:
        if not place:
            return UserError(f"{self._path}: {cause}")
        outward = (place[:length] for length in range(len(place), -1, -1))
        line = next(self._lines[each] for each in outward if each in self._lines)
        shown = redact_secrets(key_path(place))
        return UserError(f"{self._path}, line {line}: {shown}: {cause}")


def _bare(annotation: Any) -> Any:
    """The type inside `Annotated[...]` and `... | None`."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = get_args(annotation)[0]
    return annotation
