"""Real footage from cameras that are rolled, far away, masked or switched in resolution."""

import itertools
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hoi_perception.geometry import boxes
from hoi_perception.geometry.turns import Turn
from hoi_perception.learning.training import degradation
from hoi_perception.pipeline import Pipeline
from hoi_perception.records import Frame
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.open import open_source
from hoi_perception.sources.photos import read_photo
from hoi_perception.util.errors import UserError


@pytest.fixture(scope="module")
def call(data):
    with open_source(str(data / "clips/subject3_adl20.mp4")) as source:
        return list(itertools.islice(source, 24))


def run(frames, change=lambda image: image, **settings):
    changed = (replace(frame, image=change(frame.image)) for frame in frames)
    return list(Pipeline(PerceptionSettings(**settings)).run(changed))


def summary(results):
    people = [person for _, found in results for person in found.people]
    verbs = Counter(each.verb for person in people for each in person.interactions)
    postures = Counter(person.posture for person in people)
    return {p.body.id for p in people}, verbs.most_common(1)[0][0], postures.most_common(1)[0][0]


@pytest.mark.parametrize(("quarters", "settings"), [(1, {}), (2, {}), (3, {"rotate": 90})])
def test_a_rolled_camera_gives_the_upright_result(call, quarters, settings):
    turn = Turn(quarters, call[0].size)
    upright, rolled = run(call), run(call, turn.image, **settings)
    assert summary(rolled) == summary(upright) == ({1}, "calling", "sitting")
    there, back = (each[-1][1].people[0].body for each in (upright, rolled))
    assert turn.inverse.points(back.landmarks_px) == pytest.approx(there.landmarks_px, abs=5)


def test_a_fallen_man_does_not_turn_the_camera(data):
    with open_source(str(data / "clips/subject3_fall20.mp4")) as source:
        _, last = run(list(source)[-8:])[-1]
    assert (last.quarter_turns, [person.posture for person in last.people]) == (0, ["lying"])


def test_a_change_of_resolution_keeps_the_call(call):
    smaller = [replace(f, image=cv2.resize(f.image, None, fx=0.6, fy=0.6)) for f in call[12:]]
    assert summary(run(call[:12] + smaller)[12:]) == ({1}, "calling", "sitting")


def test_an_ignored_person_is_neither_found_nor_drawn(call):
    x0, y0, x1, y1 = run(call[:1])[0][1].people[0].body.xyxy.tolist()
    results = run(call[:6], ignore=[[(x0, y0), (x1, y0), (x1, y1), (x0, y1)]])
    assert not any(found.people for _, found in results)
    assert not np.ptp(results[-1][0].image[int(y0) + 1 : int(y1), int(x0) + 1 : int(x1)])


def test_ignored_regions_of_a_rolled_camera_are_never_guessed(call):
    with pytest.raises(UserError, match="set `rotate` to 270"):
        run(call[:1], Turn(1, call[0].size).image, ignore=[[(0, 0), (9, 0), (9, 9)]])


def test_someone_who_appears_when_the_light_goes_on_is_a_person(call):
    dark = [replace(frame, image=np.zeros_like(frame.image)) for frame in call[:3]]
    later = [replace(f, time_s=f.time_s + 2, image=f.image // 3) for f in call[3:]]
    (person,) = run(dark + later)[-1][1].people
    assert not person.body.awaits_life


def test_a_flat_border_is_no_screen(data):
    photo = read_photo(data / "photos/train/drinking_111.jpg")
    image, _ = degradation.far(photo, np.array([0.0, 0, *photo.shape[1::-1]]))
    assert Pipeline(PerceptionSettings()).process(Frame("", 0, 0, image, is_photo=True)).people


def test_a_small_person_in_a_large_image_is_found(data):
    def from_afar(image):
        hall = np.full((1440, 2560, 3), 128, np.uint8)
        hall[900:1044, 1700:1956] = cv2.resize(image, (256, 144), interpolation=cv2.INTER_AREA)
        return hall

    with open_source(str(data / "clips/subject3_adl20.mp4")) as source:
        frames = list(itertools.islice(source, 0, 140, 2))
    (person,) = run(frames, from_afar, rotate=0)[-1][1].people
    assert (
        boxes.gaps(np.array([[1700, 900, 1956, 1044]]), boxes.centres(person.body.xyxy)[None]) == 0
    )
