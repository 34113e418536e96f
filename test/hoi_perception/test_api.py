import re
import subprocess
import sys
from itertools import islice
from pathlib import Path

import av
import numpy as np
import pytest

import hoi_perception
from hoi_bringup.demo.plan import FOOTAGE
from hoi_perception import Interactions, Recogniser, UserError, recognise
from hoi_perception.networks import assets
from video_writing import write_video

README = Path(__file__).parents[2] / "README.md"


@pytest.fixture(scope="module")
def images():
    """Of one standing person."""
    with av.open(assets.fetch(FOOTAGE)) as video:
        frames = islice(video.decode(video=0), 4)
        return [frame.to_ndarray(width=360, height=640, format="bgr24") for frame in frames]


@pytest.fixture
def clip(images, tmp_path):
    write_video(tmp_path / "desk.mp4", images)
    return tmp_path / "desk.mp4"


def python(code, folder=None):
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True)


def test_the_readmes_example_prints_the_person_in_each_frame(clip):
    example = re.search(r"```python\n(from hoi_perception .*?)```", README.read_text(), re.DOTALL)
    lines = python(example[1], clip.parent).splitlines()
    assert [line.split()[1:3] for line in lines] == [["1", "standing"]] * 4


def test_the_callers_own_images_give_what_their_video_gives(clip):
    def summary(result):
        return [(p.body.id, p.posture, [c.score for c in p.candidates]) for p in result.people]

    recogniser = Recogniser()
    for frame, result in list(recognise(clip)):
        assert isinstance(result, Interactions) and len(result.people) == 1
        assert summary(recogniser.process(frame.image, frame.time_s)) == summary(result)


def test_images_without_a_time_are_unrelated_photos(images):
    recogniser = Recogniser(appearance="none")
    mirrored = images[0][:, ::-1]
    shown = (images[0], np.zeros_like(images[0]), mirrored)
    assert [len(recogniser.process(image).people) for image in shown] == [1, 0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: next(recognise("gone.mp4")), "gone.mp4: no such file"),
        (lambda: next(recognise("a.mp4", fps=-1)), "fps: Input should be greater than 0"),
        (lambda: Recogniser(modle="mine"), "did you mean 'model'"),
        (lambda: Recogniser(pose="mediapip"), "did you mean 'mediapipe'"),
        (lambda: Recogniser().process(np.zeros((9, 9, 3))), "uint8 in BGR order, not .* float64"),
        (lambda: Recogniser().process(np.zeros((9, 9), np.uint8)), r"not \(9, 9\)"),
        (lambda: Recogniser().process(None), "uint8 in BGR order"),
        (lambda: Recogniser().process(np.zeros((9, 9, 3), np.uint8), np.nan), "time_s"),
    ],
)
def test_a_mistake_names_its_cause(call, message):
    with pytest.raises(UserError, match=message):
        call()


def test_importing_the_package_loads_no_library():
    assert python("import sys, hoi_perception; print('numpy' in sys.modules)") == "False\n"
    assert all(getattr(hoi_perception, name) for name in hoi_perception.__all__)
