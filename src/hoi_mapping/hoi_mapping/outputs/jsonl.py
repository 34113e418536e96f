"""frames.jsonl, events.jsonl and space.jsonl. Each line is in its file, whole, once written."""

import json
import logging
from collections.abc import Iterable
from contextlib import AbstractContextManager
from io import FileIO
from pathlib import Path
from typing import Any

from hoi_mapping.records import Episode, People
from hoi_perception.records import Interaction, Interactions, Person
from hoi_perception.util.arrays import Floats

Record = dict[str, Any]
_log = logging.getLogger(__name__)


class ResultLines(AbstractContextManager["ResultLines"]):
    """A write that fails, as on a full disk, is reported and does not stop recognition."""

    def __init__(self, out: Path, all_scores: bool = False) -> None:
        self.lost = 0
        """Lines that could not be written."""
        self._out, self._all_scores = out, all_scores
        self._has_had_several_cameras = False
        self._files = {name: self._create(name) for name in ("frames", "events")}

    def write_frame(
        self,
        camera: str,
        index: int,
        interactions: Interactions,
        people: People | None = None,
        **names: str,
    ) -> None:
        """`people` gives the positions. `names` are further keys, or another `source`."""
        records = [self._person(person) for person in interactions.people]
        fused = people.seen_by(camera) if people else {}
        self._has_had_several_cameras |= people is not None and len(people.cameras) > 1
        for record in records:
            if person := fused.get(record["id"]):
                record["position"] = _position(person.position_map)
                if self._has_had_several_cameras:
                    record["fused_id"] = person.id
        place = {"source": camera, **names, "frame": index, "time_s": round(interactions.time_s, 6)}
        self._write("frames", place | {"people": records})

    def write_people(self, people: People) -> None:
        """The first call creates space.jsonl, so a run with no placed camera has none."""
        if "space" not in self._files:
            self._files["space"] = self._create("space")
        records = [
            {
                "id": person.id,
                "position": _position(person.position_map),
                "cameras": person.cameras,
                "posture": person.posture,
                "interactions": [
                    _interaction(each) | {"object_box": None} for each in person.reported
                ],
            }
            for person in people.people
        ]
        self._write("space", {"time_s": round(people.time_s, 6), "people": records})

    def write_episodes(self, episodes: Iterable[Episode]) -> None:
        """Takes starts and ends, and writes the ends."""
        for episode in episodes:
            if episode.end_s is not None:
                record = {
                    "person": episode.person,
                    "verb": episode.verb,
                    "object": episode.object,
                    "start_s": round(episode.start_s, 6),
                    "end_s": round(episode.end_s, 6),
                    "score": _score(episode.score),
                    "position": _position(episode.position_map),
                }
                self._write("events", record)

    def close(self) -> None:
        for file in self._files.values():
            file.close()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _person(self, person: Person) -> Record:
        record = {
            "id": person.body.id,
            "box": _box(person.body.xyxy),
            "posture": person.posture,
            "position": None,
            "interactions": [_interaction(each) for each in person.interactions],
        }
        if self._all_scores:
            record["candidates"] = [_interaction(each) for each in person.candidates]
        return record

    def _create(self, name: str) -> FileIO:
        return FileIO(self._out / f"{name}.jsonl", "x")

    def _write(self, name: str, record: Record) -> None:
        file, line = self._files[name], json.dumps(record).encode() + b"\n"
        start = file.tell()
        try:
            while line:
                line = line[file.write(line) :]
        except OSError as error:
            file.truncate(file.seek(start))
            if not self.lost:
                _log.warning("cannot write %s: %s; recognition goes on", file.name, error.strerror)
            self.lost += 1


def _interaction(interaction: Interaction) -> Record:
    return {
        "verb": interaction.verb,
        "object": interaction.object,
        "score": _score(interaction.score),
        "object_box": _box(interaction.object_xyxy),
    }


def _score(score: float) -> float:
    return round(float(score), 5)


def _box(xyxy: Floats | None) -> list[int] | None:
    return None if xyxy is None else [round(value) for value in xyxy.tolist()]


def _position(position_map: Floats | None) -> list[float] | None:
    return None if position_map is None else [round(value, 3) for value in position_map.tolist()]
