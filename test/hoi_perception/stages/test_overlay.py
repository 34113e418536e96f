import numpy as np
import pytest

from hoi_perception.records import Body, Interaction, Interactions, Person
from hoi_perception.stages.overlay import draw


def scene(size, xyxy, visibility=1.0):
    landmarks = np.linspace((0.4, 0.5), (0.6, 0.7), 33) * size
    body = Body(1, np.array(xyxy, float), landmarks, np.full(33, visibility), np.zeros((33, 3)))
    reading = Interaction("reading", "book", 0.9)
    return Interactions(0, size, 0.5, (Person(body, "sitting", 1, (reading,), ()),))


@pytest.mark.parametrize(
    ("size", "limit", "expected"),
    [
        ((640, 480), None, (640, 480)),
        ((3840, 2160), 1920, (1920, 1080)),
        ((8, 2), None, (480, 120)),
    ],
)
def test_a_label_stays_inside_the_image_at_any_size(size, limit, expected):
    image = np.zeros((size[1], size[0], 3), np.uint8)
    drawn = draw(image, scene(size, (size[0] - 1, 0, *size), visibility=0), limit)
    assert drawn.shape[1::-1] == expected
    assert drawn[2, expected[0] * 9 // 10 - 60 :].any(axis=-1).mean() > 0.2
    assert not image.any()


@pytest.mark.parametrize(("visibility", "is_drawn"), [(1.0, True), (0.2, False)])
def test_only_visible_limbs_are_drawn(visibility, is_drawn):
    drawn = draw(
        np.zeros((480, 640, 3), np.uint8), scene((640, 480), (9, 99, 630, 470), visibility)
    )
    assert drawn[200:400, 200:440].any() == is_drawn
