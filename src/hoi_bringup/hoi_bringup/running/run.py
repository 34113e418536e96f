"""Running a site, from its sources to the files in the output folder."""

import itertools
import logging
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from hoi_bringup.interrupts import uninterrupted
from hoi_bringup.running.overlays import Overlays
from hoi_bringup.running.recognition import Recognition, Step
from hoi_bringup.running.reporting import reporting
from hoi_bringup.running.terminal import Terminal
from hoi_bringup.site import Site
from hoi_mapping.outputs.folder import locked_output
from hoi_mapping.outputs.jsonl import ResultLines
from hoi_mapping.outputs.retention import Retention
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.recordings import Recording
from hoi_mapping.store.schema import DAY_S
from hoi_perception.util.addresses import name_of
from hoi_perception.util.errors import UserError

_log = logging.getLogger(__name__)


def run_site(site: Site, out: Path, overlay: bool = False, all_scores: bool = False) -> None:
    """Whatever ends the run, open episodes are closed and every file is left whole."""
    store = site.store.path or out / "space.db"
    with Recognition(site) as recognition, ExitStack() as folder, ExitStack() as files:
        terminal = Terminal(recognition)
        arrivals = recognition.arrivals()
        first = next(arrivals, [])  # A source or model that fails does so before `out` is touched.
        _warn_if_expired(recognition.recording, site.store.retention_days)
        with uninterrupted():
            folder.enter_context(locked_output(out))
            recorder = Recorder(
                store,
                recognition.recording,
                zones=site.zones,
                floor=recognition.floor,
                retention_days=site.store.retention_days,
            )
            files.enter_context(recorder)
            lines = files.enter_context(ResultLines(out, all_scores))
            overlays = (
                files.enter_context(Overlays(out, len(site.cameras) == 1)) if overlay else None
            )
            end_videos = overlays.end_videos if overlays else lambda: None
            retention = Retention(out, site.store, lines, recognition.is_live, end_videos)
            files.enter_context(terminal)
        outputs = Outputs(site, lines, recorder, overlays, terminal)
        try:
            for results in itertools.chain([first], arrivals):
                with uninterrupted():
                    if step := recognition.fuse(results):
                        outputs.write(step)
                    retention.apply()
        finally:
            with reporting(store, out / "report.html"), uninterrupted():
                outputs.write(recognition.finish())
                files.close()
                elsewhere = f" and {store}" if site.store.path else ""
                print(f"{terminal.summary()}; results in {out}{elsewhere}", file=sys.stderr)
    if lines.lost or recorder.error or (overlays and overlays.has_failed):
        raise UserError(f"not all results could be written to {out}")


def _warn_if_expired(recording: Recording | None, retention_days: float | None) -> None:
    if recording and retention_days and recording.start_s < time.time() - retention_days * DAY_S:
        date = time.strftime("%Y-%m-%d", time.localtime(recording.start_s))
        _log.warning("this was recorded on %s, so `retention_days` deletes it from the store", date)


@dataclass
class Outputs:
    site: Site
    lines: ResultLines
    recorder: Recorder
    overlays: Overlays | None
    terminal: Terminal
    has_position: bool = False
    is_photos: bool = False

    def write(self, step: Step) -> None:
        for result in step.results:
            frame, view = result.frame, result.view
            self.has_position |= bool(view.pose and view.intrinsics)
            self.is_photos = frame.is_photo
            names = {self._photo_key(view.camera): frame.source} if frame.is_photo else {}
            self.lines.write_frame(
                view.camera, frame.index, view.interactions, step.people, **names
            )
            if self.overlays:
                self.overlays.add(result)
        if self.has_position and step.results:
            self.lines.write_people(step.people)
        self.lines.write_episodes(step.episodes)
        self.lines.write_transitions(step.transitions)
        if not self.is_photos:  # A photo has no time to account for.
            self.recorder.record(step.people, step.episodes)
        self.terminal.show(step)

    def _photo_key(self, camera: str) -> str:
        """A photo's name is the line's `source`, unless a site gives the camera a name."""
        return "source" if camera == name_of(self.site.cameras[camera].source) else "photo"
