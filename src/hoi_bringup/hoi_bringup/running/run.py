"""Running a site, from its sources to the files in the output folder."""

import itertools
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from hoi_bringup.interrupts import uninterrupted
from hoi_bringup.running.outputs import Outputs
from hoi_bringup.running.overlays import Overlays
from hoi_bringup.running.recognition import Recognition
from hoi_bringup.running.terminal import Terminal
from hoi_bringup.site import Site
from hoi_mapping.floor.nav2_map import load_map
from hoi_mapping.report.page import write_report
from hoi_mapping.results.folder import claimed
from hoi_mapping.results.lines import ResultLines
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.recording import Recording, identify
from hoi_mapping.store.timeline import UNIX_TIMES_FROM_S
from hoi_perception.errors import UserError
from hoi_perception.sources.addresses import at_home


def run_site(site: Site, out: Path, overlay: bool = False, all_scores: bool = False) -> None:
    """Whatever ends the run, open episodes are closed and every file is left whole."""
    floor = load_map(site.map) if site.map else None
    store = site.store.path or out / "space.db"
    with Recognition(site) as recognition, ExitStack() as files:
        terminal = Terminal(recognition)
        arrivals = recognition.arrivals()
        first = next(arrivals, [])  # A source or model that fails does so before `out` is touched.
        with uninterrupted():
            files.enter_context(claimed(out))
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
    if lines.lost or recorder.fault:
        raise UserError(f"not all results could be written to {out}")


def _recording(site: Site, recognition: Recognition) -> Recording | None:
    """What the store knows these recordings by, so that it counts them once."""
    if recognition.is_live:
        return None
    paths = [at_home(camera.source) for camera in site.cameras.values()]
    starts_s = [source.start_stamp_s for source in recognition.sources.values()]
    dates_s = [start_s for start_s in starts_s if start_s and start_s >= UNIX_TIMES_FROM_S]
    has_files = any(path.exists() for path in paths)
    recording = identify(paths, min(dates_s, default=None if has_files else time.time()))
    parts = sorted(source.part for source in recognition.sources.values())
    return replace(recording, fingerprint=recording.fingerprint + "".join(parts))
