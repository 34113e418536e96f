import cv2
import numpy as np
import pytest
from PIL import Image

from fused_people import cell_at
from hoi_mapping.floor.grid import Grid
from hoi_mapping.floor.nav2_map import load_map
from hoi_perception.util.errors import UserError

GREYS = np.array([[0, 254, 205], [128, 100, 255]], dtype=np.uint8)


@pytest.fixture
def load(tmp_path):
    def load(pixels=GREYS, **changes):
        cv2.imwrite(str(tmp_path / "map.png"), pixels)
        entries = {"image": "map.png", "resolution": "5e-1", "origin": "[10, 20, 0]", "negate": 0}
        entries |= {"occupied_thresh": 0.65, "free_thresh": 0.196} | changes
        (tmp_path / "map.yaml").write_text("".join(f"{k}: {v}\n" for k, v in entries.items()))
        return load_map(tmp_path / "map.yaml")

    return load


@pytest.mark.parametrize(
    ("changes", "top_row_first"),
    [
        ({}, [[100, 0, -1], [-1, -1, 0]]),
        ({"negate": "true"}, [[0, 100, 100], [-1, -1, 100]]),
        ({"mode": "scale", "free_thresh": 0.15}, [[100, 0, 9], [70, 92, 0]]),
        ({"mode": "Raw", "negate": 1}, [[0, -1, -1], [-1, 100, -1]]),
    ],
)
def test_modes(load, changes, top_row_first):
    assert load(**changes).cells[::-1].tolist() == top_row_first


@pytest.mark.parametrize("image", [np.dstack([GREYS] * 3), GREYS.astype(np.uint16) * 257])
def test_colour_and_16_bit_images_read_as_grey(load, image):
    assert np.array_equal(load(image).cells, load().cells)


def test_any_transparency_is_unknown(load):
    assert (load(np.dstack([GREYS] * 3 + [np.full_like(GREYS, 254)])).cells == -1).all()


def test_a_grey_that_is_marked_as_transparent_is_unknown(load, tmp_path):
    Image.fromarray(GREYS).save(tmp_path / "keyed.png", transparency=254)
    assert load(image="keyed.png").cells[::-1].tolist() == [[100, -1, -1], [-1, -1, 0]]


def test_a_pgm_is_scaled_by_its_own_white(load, tmp_path):
    (tmp_path / "a.pgm").write_bytes(b"P5\n# CREATOR: GIMP\n3 1\n15\n\x00\x0f\x08")
    assert load(image="a.pgm").cells.tolist() == [[100, 0, -1]]


def test_the_origin_is_the_outer_corner_of_the_bottom_left_cell(load):
    assert cell_at(load(), (10.01, 20.51)) == 100
    assert cell_at(load(), (10.01, 20.49)) == -1


def test_yaw_turns_the_map_and_warns(load, caplog):
    floor = load(origin="[10, 20, 1.5707963]")
    assert cell_at(floor, (9.25, 20.25)) == 100
    assert "Nav2's costmaps ignore it" in caplog.text


def test_cells_and_positions_round_trip():
    grid = Grid(0.05, (-3.2, 7.1), (40, 60), 0.7)
    cells = np.random.default_rng(0).uniform(0, 40, (100, 2))
    assert np.allclose(grid.to_cells(grid.to_map(cells)), cells)


def test_unexplored_space_never_loads_as_free(data, caplog):
    depot = load_map(data / "maps/depot.yaml")
    assert "free_thresh: 0.196" in caplog.text
    assert np.unique(depot.cells, return_counts=True)[1].tolist() == [8894, 170587, 5947]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"origin": "[0, 0, -nan]"}, r"origin\[2\].*finite"),
        ({"origin": "[0, 0]"}, "origin"),
        ({"resolution": 0}, "resolution"),
        ({"image": "gone.pgm"}, "gone.pgm does not exist"),
        ({"image": "map.yaml"}, "not an image"),
        ({"free_thresh": 0.9}, "below occupied_thresh"),
    ],
)
def test_bad_maps_are_refused_by_cause(load, changes, message):
    with pytest.raises(UserError, match=message):
        load(**changes)


def test_an_image_path_written_on_windows(load):
    assert np.array_equal(load(image=r".\map.png").cells, load().cells)
