"""Handing each step of a run to the lines, the store, the overlays and the terminal."""

from dataclasses import dataclass

from hoi_bringup.running.overlays import Overlays
from hoi_bringup.running.recognition import Step
from hoi_bringup.running.terminal import Terminal
from hoi_bringup.site import Site
from hoi_mapping.results.lines import ResultLines
from hoi_mapping.store.recorder import Recorder
from hoi_perception.sources.addresses import name_of


@dataclass
class Outputs:
    site: Site
    lines: ResultLines
    recorder: Recorder
    overlays: Overlays | None
    terminal: Terminal
    is_placed: bool = False
    is_photos: bool = False

    def write(self, step: Step) -> None:
        for result in step.results:
            frame, view = result.frame, result.view
            self.is_placed |= bool(view.pose and view.lens)
            self.is_photos = frame.is_photo
            names = {self._photo_key(view.camera): frame.source} if frame.is_photo else {}
            self.lines.write_frame(
                view.camera, frame.index, view.interactions, step.people, **names
            )
            if self.overlays:
                self.overlays.add(result)
        if self.is_placed and step.results:
            self.lines.write_people(step.people)
        self.lines.write_episodes(step.episodes)
        if not self.is_photos:  # A photo has no time to account for.
            self.recorder.record(step.people, step.episodes)
        self.terminal.show(step)

    def _photo_key(self, camera: str) -> str:
        """A photo's name is the line's `source`, unless a site gives the camera a name."""
        return "source" if camera == name_of(self.site.cameras[camera].source) else "photo"
