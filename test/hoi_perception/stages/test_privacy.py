import numpy as np
import pytest

from hoi_perception.records import Frame
from hoi_perception.settings import ViewSettings
from hoi_perception.stages.privacy import PrivacyMask
from hoi_perception.util.errors import UserError

TOP_LEFT = [(0, 0), (20, 0), (20, 10), (0, 10)]


def white(width=80, height=40):
    return Frame(
        "", 0, 0, np.full((height, width, 3), 255, np.uint8), False, np.ones((height, width))
    )


def blanked(frame):
    rows, columns = np.nonzero(frame.image[..., 0] != 255)
    return columns.min(), rows.min(), columns.max(), rows.max()


def test_image_and_depth_are_blanked_and_the_original_is_left():
    frame = white()
    masked = PrivacyMask(ViewSettings(ignore=[TOP_LEFT, TOP_LEFT])).apply(frame)
    assert blanked(masked) == (0, 0, 20, 10)
    assert np.array_equal(np.isnan(masked.depth_m), masked.image[..., 0] != 255)
    assert frame.image.min() == 255


def test_fractions_and_a_change_of_resolution_cover_the_same_place():
    in_pixels = PrivacyMask(ViewSettings(ignore=[TOP_LEFT]))
    in_pixels.apply(white())
    in_fractions = PrivacyMask(ViewSettings(ignore=[np.divide(TOP_LEFT, (80, 40)).tolist()]))
    for mask in in_pixels, in_fractions:
        assert blanked(mask.apply(white(160, 80))) == (0, 0, 40, 20)


@pytest.mark.parametrize("view", [{"rotate": 90}, {"up": (-1, 0, 0)}])
def test_polygons_are_in_the_upright_image(view):
    masked = PrivacyMask(ViewSettings(ignore=[TOP_LEFT], **view)).apply(white())
    assert blanked(masked) == (0, 20, 10, 39)


def test_a_polygon_outside_the_image_is_refused():
    with pytest.raises(UserError, match="polygon 1 lies outside the 80x40 image"):
        PrivacyMask(ViewSettings(ignore=[[(100, 0), (200, 0), (200, 30)]])).apply(white())
