import numpy as np
import pytest

from hoi_bringup.ui.views import CameraView
from hoi_perception.geometry.turns import Turn
from hoi_perception.util.errors import UserError
from simulated_room import INTRINSICS, looking


@pytest.mark.parametrize("quarters", range(4))
def test_a_click_on_a_drawn_crossing_is_that_place_however_the_image_is_turned(quarters):
    pose = looking((2, 1.5, 0), (0.5, -1, 2.2))
    view = CameraView(Turn(quarters, INTRINSICS.size), INTRINSICS, pose)
    labels = view.floor({})["labels"]
    places = [list(map(int, text.split(","))) for text in labels]
    assert len(places) > 10
    assert view.to_floor(list(labels.values())) == pytest.approx(np.array(places), abs=0.02)


def test_a_zone_in_view_is_outlined_all_round():
    view = CameraView(Turn(0, INTRINSICS.size), INTRINSICS, looking((2, 1.5, 0), (0.5, -1, 2.2)))
    corners = (1.5, 1), (2.5, 1), (2.5, 2), (1.5, 2)
    [outline] = view.floor({"a": corners})["zones"]["a"]
    assert view.to_floor([outline[0], outline[-1]]) == pytest.approx(
        np.tile((1.5, 1), (2, 1)), 0.02
    )


def test_a_click_above_the_horizon_is_refused():
    view = CameraView(Turn(0, INTRINSICS.size), INTRINSICS, looking((5, 0, 1), (0, 0, 1.2)))
    with pytest.raises(UserError, match="horizon"):
        view.to_floor([(0.5, 0.1)])
