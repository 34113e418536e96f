import numpy as np
import pytest

from hoi_perception.geometry.turns import Turn


@pytest.mark.parametrize("quarters", range(4))
def test_a_box_turns_with_its_pixels_and_back(quarters):
    image, xyxy = np.zeros((40, 80, 3), np.uint8), np.array([10.0, 5, 30, 15])
    image[5:15, 10:30] = 1
    turn = Turn(quarters, (80, 40))
    rows, columns = np.nonzero(turn.image(image)[..., 0])
    assert turn.boxes(xyxy).tolist() == [
        columns.min(),
        rows.min(),
        columns.max() + 1,
        rows.max() + 1,
    ]
    assert turn.inverse.boxes(turn.boxes(xyxy)).tolist() == xyxy.tolist()
