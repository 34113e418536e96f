"""The .jsonl files. Each line is in its file, whole, once written."""

import json
import logging
from collections import deque
from collections.abc import Iterable
from contextlib import AbstractContextManager
from io import FileIO
from pathlib import Path
from typing import Any

from hoi_mapping.records import Episode, People, Transition
from hoi_mapping.store.reserve import Reserve
from hoi_perception.records import Interaction, Interactions, Person
from hoi_perception.util.arrays import Floats

Record = dict[str, Any]
PER_FRAME = ("frames", "space")
_RESERVE_BYTES = 4_000_000
_log = logging.getLogger(__name__)


class ResultLines(AbstractContextManager["ResultLines"]):
    """A write that fails, as on a full disk, is reported and does not stop recognition.

    Per-frame lines are then lost. The others wait for room, and some is reserved for them.
    """

    def __init__(self, out: Path, all_scores: bool = False) -> None:
        self.lost = 0
        """Lines that could not be written."""
        self._out, self._all_scores = out, all_scores
        self._has_had_several_cameras = False
        self._files = {name: self._create(name) for name in ("frames", "events")}
        self._waiting: deque[tuple[str, Record]] = deque()
        self._has_warned = False
        self._reserve = Reserve(out / ".reserve", _RESERVE_BYTES)

    @property
    def per_frame_bytes(self) -> int:
        return sum(file.tell() for name, file in self._files.items() if name in PER_FRAME)

    def filled(self, per_frame_only: bool) -> list[Path]:
        """The files that have lines."""
        names = self._files.keys() & PER_FRAME if per_frame_only else self._files.keys()
        return [Path(self._files[name].name) for name in names if self._files[name].tell()]

    def empty(self, path: Path) -> None:
        file = self._files[path.stem]
        file.truncate(file.seek(0))

    def write_frame(
        self,
        camera: str,
        index: int,
        interactions: Interactions,
        people: People | None = None,
        **names: str,
    ) -> None:
        """`people` gives the positions. `names` are further keys, or another `source`."""
        coverage = [each for each in people.coverage if each.camera == camera] if people else []
        dismissed = {number for each in coverage for number in each.dismissed_ids}
        records = [
            self._person(each) for each in interactions.people if each.body.id not in dismissed
        ]
        fused = people.seen_by(camera) if people else {}
        self._has_had_several_cameras |= people is not None and len(people.cameras) > 1
        for record in records:
            if person := fused.get(record["id"]):
                record["position"] = _position(person.position_map)
                if person.cameras == (camera,):  # Fusion corrects it for the camera's own motion.
                    record["posture"] = person.posture
                record["fused_id" if self._has_had_several_cameras else "id"] = person.id
        place = {"source": camera, **names, "frame": index, "time_s": round(interactions.time_s, 6)}
        self.lost += not self._write("frames", place | {"people": records})

    def write_people(self, people: People) -> None:
        """The first call creates space.jsonl, so a run with no placed camera has none."""
        records = [
            {
                "id": person.id,
                "position": _position(person.position_map),
                "cameras": person.cameras,
                "posture": person.posture,
                "interactions": [
                    _interaction(each) | {"object_box": None} for each in person.reported
                ],
                "velocity": _position(person.velocity_map),
                "heading": None if person.heading_rad is None else round(person.heading_rad, 3),
                "zones": [stay.name for stay in person.zones],
            }
            for person in people.people
        ]
        line = {"time_s": round(people.time_s, 6), "people": records, "cameras": people.cameras}
        self.lost += not self._write("space", line)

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
                    "id": episode.id,
                    "zones": episode.zones,
                    "cameras": episode.cameras,
                }
                self._waiting.append(("events", record))
        self._write_waiting()

    def write_transitions(self, transitions: Iterable[Transition]) -> None:
        for each in transitions:
            record = {
                "person": each.person,
                "kind": each.kind,
                "name": each.name,
                "time_s": round(each.time_s, 6),
                "duration_s": round(each.duration_s, 6),
                "previous_posture": each.previous_posture,
                "unseen": each.unseen,
                "position": _position(each.position_map),
                "id": each.id,
                "cameras": each.cameras,
            }
            self._waiting.append(("transitions", record))
        self._write_waiting()

    def close(self) -> None:
        self._reserve.close()
        self._write_waiting()
        self.lost += len(self._waiting)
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

    def _write_waiting(self) -> None:
        while self._waiting and self._write(*self._waiting[0]):
            self._waiting.popleft()

    def _write(self, name: str, record: Record) -> bool:
        line, start = json.dumps(record).encode() + b"\n", 0
        try:
            if name not in self._files:
                self._files[name] = self._create(name)
            start = self._files[name].tell()
            while line:
                line = line[self._files[name].write(line) :]
        except OSError as error:
            if file := self._files.get(name):
                file.truncate(file.seek(start))
            if not self._has_warned:
                path = self._out / f"{name}.jsonl"
                _log.warning("cannot write %s: %s; recognition goes on", path, error.strerror)
                self._has_warned = True
        return not line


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
