"""The site file with which `hoi ui` starts."""

from pathlib import Path
from typing import Any

import yaml

from hoi_bringup.site import load_site
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util import addresses
from hoi_perception.util.errors import UserError

_HEADING = "# Made by `hoi ui`. Edit it here or on the page; docs/cameras.md lists the keys.\n"


def ensure_site(path: Path, source: str | None, reading: SourceSettings) -> None:
    """Never changes a file that exists."""
    if source and source.endswith((".yaml", ".yml")) and Path(source).name != "metadata.yaml":
        raise UserError(f"{source} is not a camera or a recording; a site file goes after --site")
    entry = _entry("0" if source is None else source, reading)
    if path.exists():
        cameras = [each.model_dump(mode="json") for each in load_site(path).cameras.values()]
        asked = {key: value for key, value in entry.items() if key != "source" or source}
        if not any(all(_is_same(each[k], v) for k, v in asked.items()) for each in cameras):
            raise UserError(
                f"{path} describes other cameras: add this one to it,"
                " or start a new site with --site FILE"
            )
        return
    if not addresses.is_topic(entry["source"]):
        open_source(entry["source"], reading).close()  # A mistake should not end up in the file.
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600 if addresses.is_url(entry["source"]) else 0o666)  # URLs hold passwords.
    text = yaml.safe_dump({"cameras": {"camera": entry}}, allow_unicode=True, sort_keys=False)
    path.write_text(_HEADING + text, encoding="utf-8")
    print(f"Wrote {path}.", flush=True)


def _entry(source: str, reading: SourceSettings) -> dict[str, Any]:
    entry = {"source": source, **reading.model_dump(mode="json", exclude_unset=True)}
    for key in entry.keys() & {"source", "calibration", "depth"}:
        if entry[key] not in ("", "none") and addresses.is_path(entry[key]):
            entry[key] = str(addresses.expand_home(entry[key]).absolute())
    return entry


def _is_same(saved: Any, asked: Any) -> bool:
    are_paths = isinstance(saved, str) and isinstance(asked, str) and addresses.is_path(asked)
    return bool(Path(saved).resolve() == Path(asked).resolve() if are_paths else saved == asked)
