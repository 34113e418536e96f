"""Running a site, from its sources to the files in the output folder."""

import itertools
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from hoi_bringup.interrupts import uninterrupted
from hoi_bringup.running.overlays import Overlays
from hoi_bringup.running.recognition import Recognition, Step
from hoi_bringup.running.terminal import Terminal
from hoi_bringup.site import Site
from hoi_mapping.floor.nav2_map import load_map
from hoi_mapping.outputs.folder import locked_output
from hoi_mapping.outputs.jsonl import ResultLines
from hoi_mapping.outputs.report.page import write_report
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.timeline import UNIX_TIMES_FROM_S, Recording, identify
from hoi_perception.util.addresses import expand_home, name_of
from hoi_perception.util.errors import UserError


def run_site(site: Site, out: Path, overlay: bool = False, all_scores: bool = False) -> None:
    """Whatever ends the run, open episodes are closed and every file is left whole."""
    floor = load_map(site.map) if site.map else None
    store = site.store.path or out / "space.db"
    with Recognition(site) as recognition, ExitStack() as files:
        terminal = Terminal(recognition)
        arrivals = recognition.arrivals()
        first = next(arrivals, [])  # A source or model that fails does so before `out` is touched.
        with uninterrupted():
            files.enter_context(locked_output(out))
            recorder = Recorder(
                store,
                _recording(site, recognition),
                zones=site.zones,
                floor=floor,
                retention_days=site.store.retention_days,
            )
            files.callback(write_report, store, out / "report.html")
            files.enter_context(recorder)
            lines = files.enter_context(ResultLines(out, all_scores))
            overlays = (
                files.enter_context(Overlays(out, len(site.cameras) == 1)) if overlay else None
            )
            files.enter_context(terminal)
        outputs = Outputs(site, lines, recorder, overlays, terminal)
        try:
            for results in itertools.chain([first], arrivals):
                with uninterrupted():
                    if step := recognition.fuse(results):
                        outputs.write(step)
        finally:
            with uninterrupted():
                outputs.write(recognition.finish())
                files.close()
                elsewhere = f" and {store}" if site.store.path else ""
                print(f"{terminal.summary()}; results in {out}{elsewhere}", file=sys.stderr)
    if lines.lost or recorder.error:
        raise UserError(f"not all results could be written to {out}")


def _recording(site: Site, recognition: Recognition) -> Recording | None:
    """Identifies these recordings in the store, so that it counts them once."""
    if recognition.is_live:
        return None
    paths = [expand_home(camera.source) for camera in site.cameras.values()]
    starts_s = [source.start_stamp_s for source in recognition.sources.values()]
    dates_s = [start_s for start_s in starts_s if start_s and start_s >= UNIX_TIMES_FROM_S]
    has_files = any(path.exists() for path in paths)
    recording = identify(paths, min(dates_s, default=None if has_files else time.time()))
    parts = sorted(source.part for source in recognition.sources.values())
    return replace(recording, fingerprint=recording.fingerprint + "".join(parts))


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
        if not self.is_photos:  # A photo has no time to account for.
            self.recorder.record(step.people, step.episodes)
        self.terminal.show(step)

    def _photo_key(self, camera: str) -> str:
        """A photo's name is the line's `source`, unless a site gives the camera a name."""
        return "source" if camera == name_of(self.site.cameras[camera].source) else "photo"
