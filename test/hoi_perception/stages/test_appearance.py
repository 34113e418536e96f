"""The appearance stage's schedule, with a network that only counts."""

from dataclasses import replace

import numpy as np
import pytest

from drawn_people import body, scene
from hoi_perception.records import Frame
from hoi_perception.settings import AppearanceSettings
from hoi_perception.stages.appearance import CAMERA_BURST, CAMERA_HZ, AppearanceStage, NoAppearance

IMAGE = np.zeros((480, 640, 3), np.uint8)


@pytest.fixture
def looks_s(monkeypatch):
    """Plays 30 Hz, and gives for each person the times at which their vector was renewed."""
    numbers = iter(range(10**6))
    monkeypatch.setattr(NoAppearance, "embed", lambda *_: np.array([[next(numbers)]]))

    def play(people_at, seconds):
        stage, first_s = AppearanceStage(AppearanceSettings(appearance="none")), {}
        for time_s in np.arange(0, seconds, 1 / 30):
            bodies = stage.process(Frame("", 0, time_s, IMAGE), scene(*people_at(time_s)))
            for person, (number,) in zip(bodies.people, bodies.appearance, strict=True):
                first_s.setdefault(person.id, {}).setdefault(number, time_s)
        return {person: list(times.values()) for person, times in first_s.items()}

    return play


def restless(time_s):
    return body(left_hand_m=(0.2, -0.3 + 0.3 * np.sin(9 * time_s)))


def test_a_still_person_is_seen_once_a_second_and_a_raised_hand_at_once(looks_s):
    (times_s,) = looks_s(
        lambda t: [body(left_hand_m=(0.1, -0.6)) if t > 2.49 else body()], 3
    ).values()
    assert times_s == pytest.approx([0, 1, 2, 2.5], abs=0.04)


def test_constant_motion_is_held_to_the_budget(looks_s):
    (times_s,) = looks_s(lambda t: [restless(t)], 20).values()
    assert 40 <= len(times_s) <= 50


def test_a_crowd_shares_the_cameras_budget_evenly(looks_s):
    crowd = looks_s(lambda t: [replace(restless(t), id=number) for number in range(16)], 10)
    counts = [len(times_s) for times_s in crowd.values()]
    assert max(counts) - min(counts) <= 1 and sum(counts) <= 16 + 10 * CAMERA_HZ + CAMERA_BURST
