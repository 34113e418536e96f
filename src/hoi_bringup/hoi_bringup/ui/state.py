"""What the page shows, as JSON in named parts. A part that nobody asks for costs nothing."""

import math
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hoi_bringup.doctor.checks import Finding
from hoi_bringup.doctor.consistency import idle_rules, off_the_map
from hoi_bringup.ui.episodes import RecentEpisodes
from hoi_bringup.ui.feeds import Feeds, Json
from hoi_bringup.ui.jobs import Jobs
from hoi_bringup.ui.live_site import LiveSite
from hoi_bringup.ui.plan import floor_plan
from hoi_bringup.ui.teaching import Teaching
from hoi_bringup.ui.views import CameraView
from hoi_mapping.outputs.palette import colour
from hoi_mapping.records import Coverage, FusedPerson
from hoi_mapping.store.schema import PRESENCE
from hoi_perception.classes import Label
from hoi_perception.geometry import boxes
from hoi_perception.learning.teaching.correction import is_corrected
from hoi_perception.networks.siglip.embedder import FINGERPRINT
from hoi_perception.records import ScoredClass
from hoi_perception.stages.classification.logistic.model import load_model, model_file
from hoi_perception.util.errors import UserError


class State:
    def __init__(
        self, live: LiveSite, feeds: Feeds, jobs: Jobs, episodes: RecentEpisodes, teaching: Teaching
    ) -> None:
        self._live, self._feeds = live, feeds
        self._kept: dict[Hashable, tuple[Hashable, Any]] = {}
        self._coverage: dict[str, Coverage] = {}
        self.parts: dict[str, Callable[[], Any]] = {
            "site": lambda: self._unless_unchanged("site", (), self._site),
            "plan": self._plan,
            "people": self._people,
            "robots": lambda: {name: each.latest() for name, each in feeds.robots.items()},
            "episodes": episodes.records,
            "health": self._health,
            "views": lambda: {name: self._view(name) for name in feeds.cameras},
            "classes": lambda: {name: self._classes(name) for name in feeds.cameras},
            "scores": lambda: {name: self._scores(name) for name in feeds.cameras},
            "recorded": teaching.recorded,
            "job": lambda: jobs.progress,
        }

    def _unless_unchanged(self, name: Hashable, key: Hashable, make: Callable[[], Any]) -> Any:
        key = key, self._live.revision, self._feeds.revision
        if name not in self._kept or self._kept[name][0] != key:
            self._kept[name] = key, make()
        return self._kept[name][1]

    def _site(self) -> Json:
        site, file = self._live.site, self._live.settings.site
        return {
            "file": file and file.name,
            "has_map": bool(site.map),
            "cameras": [
                {"name": name, "position": camera.pose and camera.pose.xyz}
                for name, camera in site.cameras.items()
            ],
            "zones": site.zones,
        }

    def _plan(self) -> Json:
        site, floor, people = self._live.site, self._feeds.floor, self._feeds.people.latest()
        coverage = [c for c in (people.coverage if people else ()) if c.camera in site.cameras]
        # Remembered, so that the plan keeps its scale while a camera is silent.
        self._coverage |= {each.camera: each for each in coverage}
        fixed = [each for name, each in self._coverage.items() if site.cameras[name].pose]
        # A camera that moves only widens a plan that has no map, and in steps.
        moving = [
            c.position_map[:2] for c in coverage if not (floor or site.cameras[c.camera].pose)
        ]
        around_map = 2 * np.rint(np.reshape(moving, (-1, 2)) / 2)
        key = around_map.tobytes(), *(each.footprint_map.tobytes() for each in fixed)
        make = partial(floor_plan, site, floor, fixed, around_map)
        return dict(self._unless_unchanged("plan", key, make))

    def _people(self) -> Json | None:
        if not (people := self._feeds.people.latest()):
            return None
        coverage = {
            each.camera: {
                "position": _rounded(each.position_map),
                "footprint": _rounded(each.footprint_map),
            }
            for each in people.coverage
        }
        records = list(map(_person, people.people))
        return {"cameras": people.cameras, "coverage": coverage, "people": records}

    def _health(self) -> list[Json]:
        names = tuple(str(self._classes(name)) for name in self._feeds.cameras)
        own = self._unless_unchanged("consistency", names, self._inconsistencies)
        return [each._asdict() for each in (*self._feeds.health(), *own)]

    def _inconsistencies(self) -> list[Finding]:
        site, floor, findings = self._live.site, self._feeds.floor, []
        for name, camera in site.cameras.items():
            if floor and camera.pose and (cause := off_the_map(camera.pose.transform(), floor)):
                findings.append(Finding("error", name, cause))
        models = [self._classes(name) for name in site.cameras]
        if all(models):
            classes = [ScoredClass(each["verb"], each["objects"]) for m in models for each in m]
            findings += [Finding("error", "robot", cause) for cause in idle_rules(site, classes)]
        return findings

    def _view(self, name: str) -> Json | None:
        site, feeds = self._live.site, self._feeds.cameras[name]
        if not (result := feeds.interactions.latest()):
            return None

        def make() -> Json:
            view = CameraView.of(site.cameras[name], result, feeds.intrinsics)
            return {"ignore": view.ignored(site.cameras[name]), "floor": view.floor(site.zones)}

        key = result.image_size, result.quarter_turns
        return dict(self._unless_unchanged(("view", name), key, make))

    def _classes(self, camera: str) -> list[Json]:
        """Empty if the model is none that can be taught. Health says if it is damaged."""
        settings = self._live.site.cameras[camera].perception
        if settings.classifier != "logistic" or not (file := model_file(settings.model)).exists():
            return []
        key = settings.model, FINGERPRINT if settings.appearance == "siglip" else ""
        return list(self._unless_unchanged(key, file.stat().st_mtime_ns, partial(_classes, *key)))

    def _scores(self, camera: str) -> Json | None:
        """Of the largest person, whom teaching watches."""
        result = self._feeds.cameras[camera].interactions.latest()
        if not (result and result.people):
            return None
        person = max(result.people, key=lambda each: float(boxes.areas(each.body.xyxy)))
        scores = [
            {"verb": each.verb, "object": each.object, "score": round(each.score, 2)}
            for each in person.candidates
        ]
        return {"threshold": round(result.threshold, 2), "scores": scores}


def _classes(folder: Path | None, extractor: str) -> list[Json]:
    try:
        heads = load_model(folder).variant(extractor).heads
    except UserError:
        return []
    return [
        {
            "name": str(Label(verb, *head.objects[:1])),
            "verb": verb,
            "objects": head.objects,
            "colour": colour(verb),
            "is_taught": head.is_taught,
            "is_corrected": is_corrected(head, verb),
        }
        for head in heads
        for verb in head.labels
    ]


def _person(person: FusedPerson) -> Json:
    heading_rad, activities = person.heading_rad, person.interactions
    return {
        "id": person.id,
        "position": None if person.position_map is None else _rounded(person.position_map[:2]),
        "heading_deg": None if heading_rad is None else round(math.degrees(heading_rad)),
        "posture": person.held_posture.name if person.held_posture else person.posture,
        "activities": [
            {"verb": each.verb, "object": each.object, "score": round(each.score, 2)}
            for each in activities
        ],
        "zones": [stay.name for stay in person.zones],
        "cameras": person.cameras,
        "colour": colour(activities[0].verb if activities else PRESENCE),
    }


def _rounded(metres: np.ndarray) -> Any:
    return metres.astype(float).round(2).tolist()
