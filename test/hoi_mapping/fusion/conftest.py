from dataclasses import dataclass, field

import pytest

from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.settings.fusion import FusionSettings
from simulated_room import Camera, looking


@dataclass
class Recorder:
    """Drives fusion as a caller does, and keeps all that comes out."""

    fusion: Fusion
    instants: list = field(default_factory=list)
    events: list = field(default_factory=list)

    def feed(self, *views, arrival_s=None, steady_s=None):
        for view in views:
            self.fusion.observe(view, arrival_s, steady_s)
            if self.fusion.is_due:
                self.step()

    def together(self, *views):
        for view in views:
            self.fusion.observe(view)
        return self.step()

    def step(self, now_s=None):
        people, events = self.fusion.step(now_s)
        self.instants.append(people)
        self.events += events
        return people.people

    def finish(self):
        """The episodes that have ended."""
        self.events += self.fusion.finish()
        return [event for event in self.events if event.end_s is not None]

    @property
    def ids(self):
        return {person.id for instant in self.instants for person in instant.people}


@pytest.fixture
def recorder():
    return lambda zones=None, floor=None, **settings: Recorder(
        Fusion(FusionSettings(**settings), zones, floor)
    )


@pytest.fixture
def run(recorder):
    return recorder()


@pytest.fixture
def cameras():
    """In the corners of a 10 m room, looking at its middle."""
    corners = {"a": (-5, -5), "b": (5, -5), "c": (5, 5), "d": (-5, 5)}
    return [Camera(name, looking((0, 0, 1), (*xy, 2.5))) for name, xy in corners.items()]
