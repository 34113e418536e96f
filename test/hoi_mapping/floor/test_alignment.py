from dataclasses import replace

import numpy as np
import pytest

from fused_people import room
from hoi_mapping.floor.alignment import share_coordinates
from hoi_mapping.floor.grid import UNKNOWN, Grid, Raster

OLD = room((4, 0, 4.1, 4), (1, 4, 2, 5))
REFURNISHED = room((4, 0, 4.1, 4), (7, 1, 8, 2))


def test_a_map_that_grew_or_was_refurnished_keeps_its_coordinates():
    cells = np.pad(OLD.cells, ((40, 0), (60, 20)), constant_values=UNKNOWN)
    assert share_coordinates(OLD, Raster(Grid(0.05, (-3, -2), cells.shape), cells))
    assert share_coordinates(OLD, REFURNISHED)
    assert share_coordinates(OLD, Raster(replace(OLD.grid, shape=(60, 90)), OLD.cells[:60, :90]))


@pytest.mark.parametrize("new", [OLD, REFURNISHED])
@pytest.mark.parametrize(
    "change", [{"origin_map": (0.6, 0)}, {"origin_map": (-40, 7)}, {"yaw_rad": 0.3}]
)
def test_another_origin_does_not(new, change):
    assert not share_coordinates(OLD, Raster(replace(new.grid, **change), new.cells))
