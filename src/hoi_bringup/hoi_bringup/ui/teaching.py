"""Teaches from the running graph's features. `learning.teaching` does the fitting."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from hoi_bringup.calibration.site_editing import save_site
from hoi_bringup.ui import requests
from hoi_bringup.ui.episodes import RecentEpisodes
from hoi_bringup.ui.feeds import Feeds, Json
from hoi_bringup.ui.jobs import Jobs
from hoi_bringup.ui.live_site import LiveSite
from hoi_perception.classes import Label, parse_label
from hoi_perception.learning.teaching import correction, teach
from hoi_perception.learning.teaching.collection import FRAME_STEP_S, MAX_FRAMES
from hoi_perception.learning.training.samples import Sample
from hoi_perception.settings import PerceptionSettings
from hoi_perception.stages.classification.logistic.model import Model, load_model, model_file
from hoi_perception.util.errors import UserError

MODEL_FOLDER = "hoi_model"


class Teaching:
    def __init__(self, live: LiveSite, feeds: Feeds, jobs: Jobs, episodes: RecentEpisodes) -> None:
        self._live, self._feeds, self._jobs, self._episodes = live, feeds, jobs, episodes
        self._label: Label | None = None
        self._samples: list[Sample] = []

    def recorded(self) -> Json | None:
        """What waits to be learnt."""
        if not (samples := self._samples):
            return None
        examples = sum(each.is_example for each in samples)
        return {"name": str(self._label), "examples": examples, "others": len(samples) - examples}

    def from_words(self, request: requests.Class) -> Json:
        label = parse_label(request.name)
        teach.check_teachable(label, self._model(request.camera), has_examples=False)
        self._jobs.say(f"Learning “{label}” from its words")
        with self._changing(request.camera) as (model, folder):
            teach.teach_from_words(label, model, folder)
        message = f"Added “{label}” from its words alone. Examples will make it more exact."
        return {"message": message, "warnings": self._selection_warnings(label, request.camera)}

    def record(self, request: requests.Take) -> Json:
        """Watches the largest person. A take of another class drops the earlier ones."""
        label, name = parse_label(request.name), self._camera(request.camera)
        teach.check_teachable(label, self._model(name))
        earlier = self._samples if label == self._label else []
        if len(earlier) >= MAX_FRAMES:
            raise UserError("that is enough for now: learn from these frames, or discard them")
        feed, take, samples = self._feeds.cameras[name].features, uuid.uuid4().hex, list[Sample]()
        wanted = f"show “{label}”" if request.is_example else f"do anything but “{label}”"
        for left_s in self._jobs.countdown(request.countdown_s):
            self._jobs.say(f"Get ready to {wanted}", left_s)
        feed.wait(name)
        for left_s in self._jobs.countdown(request.seconds):
            self._jobs.say(f"Now {wanted}. Turn and move a little", left_s)
            if not ((features := feed.latest()) and (person := features.largest)):
                continue
            if not samples or abs(features.time_s - samples[-1].time_s) >= FRAME_STEP_S:
                samples.append(Sample(person, request.is_example, take, features.time_s))
        if not samples:
            raise UserError(f"{name} saw nobody, so nothing was recorded")
        self._label, self._samples = label, earlier + samples
        return {"message": f"Recorded {len(samples)} frames."}

    def discard(self, _: requests.Class) -> Json:
        self._samples = []
        return {"message": "Discarded the recorded frames."}

    def learn(self, request: requests.Class) -> Json:
        label = parse_label(request.name)
        if label != self._label or not self._samples:
            raise UserError(f"record examples of '{label}' first")
        self._jobs.say(f"Learning “{label}”")
        with self._changing(request.camera) as (model, folder):
            outcome = teach.teach(label, self._samples, model, folder)
        self._samples = []
        accuracy = outcome.validation.accuracy
        tested = f" It is right on {accuracy:.0%} of held-out frames." if accuracy >= 0 else ""
        return {
            "message": f"Taught “{label}” from {outcome.examples} examples and"
            f" {outcome.counter_examples} counter-examples.{tested}",
            "warnings": [*outcome.warnings, *self._selection_warnings(label, request.camera)],
        }

    def forget(self, request: requests.Class) -> Json:
        label, settings = parse_label(request.name), self._settings(request.camera)
        if label in map(parse_label, (*settings.classes, *settings.thresholds)):
            raise UserError(
                f"take '{label}' out of `classes` and `thresholds` first, and launch anew"
            )
        with self._changing(request.camera) as (model, folder):
            teach.forget(label, model, folder)
        return {"message": f"Removed “{label}”."}

    def mark_wrong(self, request: requests.FalseEpisode) -> Json:
        recent = self._episodes.named(request.id)
        if not recent.samples:
            raise UserError("that episode was too short to learn from")
        label, camera = Label(recent.episode.verb, recent.episode.object), min(recent.samples)[0]
        with self._changing(camera) as (model, folder):
            wrong = list(recent.samples.values())
            correction.correct(label, wrong, recent.extractor, model, folder)
        recent.is_wrong = True
        return {"message": f"Learnt that moments like this are not “{label.verb}”."}

    def undo_corrections(self, request: requests.Class) -> Json:
        label = parse_label(request.name)
        with self._changing(request.camera) as (model, folder):
            correction.undo_corrections(label, model, folder)
        for each in self._episodes.by_id.values():
            each.is_wrong &= each.episode.verb != label.verb
        return {"message": f"“{label}” is as it was before any episode was marked wrong."}

    def _camera(self, name: str | None) -> str:
        name = next(iter(self._feeds.cameras)) if name is None else name
        self._feeds.camera(name)
        return name

    def _settings(self, camera: str | None) -> PerceptionSettings:
        return self._live.site.cameras[self._camera(camera)].perception

    def _folder(self, camera: str | None) -> Path:
        settings, site = self._settings(camera), self._live.settings.site
        if settings.classifier != "logistic":
            raise UserError("only the logistic classifier can be taught")
        return settings.model or (site.parent if site else Path.cwd()) / MODEL_FOLDER

    def _model(self, camera: str | None) -> Model:
        folder = self._folder(camera)
        return load_model(folder if model_file(folder).exists() else None)

    @contextmanager
    def _changing(self, camera: str | None) -> Iterator[tuple[Model, Path]]:
        """A classifier reloads its own model. The first change also gives the site one."""
        folder, live = self._folder(camera), self._live
        is_new = not folder.exists()
        try:
            with FileLock(folder / ".lock"):
                yield self._model(camera), folder
        finally:
            if is_new and not model_file(folder).exists():
                shutil.rmtree(folder, ignore_errors=True)
        if self._settings(camera).model:
            return
        if live.settings.site:
            save_site(live.path, {("perception", "model"): MODEL_FOLDER})
        else:
            perception = live.settings.perception.model_copy(update={"model": folder})
            live.settings = live.settings.model_copy(update={"perception": perception})
        live.apply()

    def _selection_warnings(self, label: Label, camera: str | None) -> list[str]:
        chosen = self._settings(camera).classes
        if chosen and label not in map(parse_label, chosen):
            return [f"it is not reported until you add '{label}' to `classes`, and launch anew"]
        return []
