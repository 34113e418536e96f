"""The demo's pixel-free recordings: this product's own results on two clips, as JSON Lines.

    ./hoi exec python -m hoi_bringup.demo.recording FOLDER_OF_CLIPS

makes them again with the present models. CREDITS.md names the clips.
"""

import gzip
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hoi_perception.records import Body, Interaction, Interactions, Person

CLIPS = {"call.jsonl.gz": "subject3_adl20.mp4", "reading.jsonl.gz": "subject3_adl15.mp4"}
_INTERVAL_S = 0.095


def read_recording(path: Path) -> Iterator[Interactions]:
    for line in gzip.decompress(path.read_bytes()).splitlines():
        fields = json.loads(line)
        people = tuple(map(_person, fields["people"]))
        yield Interactions(
            fields["time_s"], tuple(fields["image_size"]), fields["threshold"], people
        )


def write_recording(path: Path, results: Iterable[Interactions]) -> None:
    """Keeps ten frames a second."""
    lines, due_s = [], 0.0
    for result in results:
        if result.time_s >= due_s:
            due_s = result.time_s + _INTERVAL_S
            lines.append(json.dumps(asdict(result), default=_rounded))
    path.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


def _rounded(values: Any) -> Any:
    return np.asarray(values, np.float64).round(2).tolist()


def _person(fields: dict[str, Any]) -> Person:
    reported, candidates = (
        tuple(Interaction(**_with_arrays(each)) for each in fields[key])
        for key in ("interactions", "candidates")
    )
    body = Body(**_with_arrays(fields["body"]))
    return Person(body, fields["posture"], fields["posture_score"], reported, candidates)


def _with_arrays(fields: dict[str, Any]) -> dict[str, Any]:
    return {k: np.array(v, np.float32) if isinstance(v, list) else v for k, v in fields.items()}


def _record(clips: Path) -> None:
    from hoi_perception.pipeline import Pipeline
    from hoi_perception.settings import PerceptionSettings
    from hoi_perception.sources.open import open_source

    for name, clip in CLIPS.items():
        with open_source(str(clips / clip)) as source:
            results = (result for _, result in Pipeline(PerceptionSettings()).run(source))
            write_recording(Path(__file__).with_name(name), results)


if __name__ == "__main__":
    _record(Path(sys.argv[1]))
