import numpy as np
import pytest

from hoi_bringup.doctor.consistency import idle_rules, off_the_map
from hoi_bringup.site import Site
from hoi_mapping.floor.grid import FREE, UNKNOWN, Grid, Raster
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import ScoredClass

ALONG_X, AGAINST_X, DOWN = (-0.5, 0.5, -0.5, 0.5), (-0.5, -0.5, 0.5, 0.5), (1, 0, 0, 0)


@pytest.mark.parametrize(
    ("x", "turn", "cause"),
    [
        (5, DOWN, None),
        (-0.3, ALONG_X, None),
        (-2, ALONG_X, None),
        (-2, AGAINST_X, "is off the map"),
        (-0.3, AGAINST_X, "looks off the map"),
        (15, DOWN, "is off the map"),
        (500, AGAINST_X, "is off the map"),
    ],
)
def test_a_camera_must_stand_on_the_map_or_look_onto_it(x, turn, cause):
    """The map is 20 x 10 m, and its right half is unexplored."""
    cells = np.tile(np.repeat(np.int8([FREE, UNKNOWN]), 100), (100, 1))
    floor = Raster(Grid(0.1, (0, 0), cells.shape), cells)
    found = off_the_map(Transform.from_quaternion((x, 5, 2), turn), floor)
    assert cause in found if cause else found is None


def test_rules_are_checked_against_the_classes_that_the_models_have():
    wanted = [("ironing", None), ("calling", None), ("holding", "cup"), ("holding", "laptop")]
    rules = [
        {"do": "keep_away", "activity": verb} | ({"object": name} if name else {})
        for verb, name in wanted
    ]
    site = Site(cameras={"a": {"source": "0"}}, robot={"rules": rules})
    classes = [ScoredClass("ironing", ()), ScoredClass("holding", ("bottle", "cup"))]
    activity, thing = idle_rules(site, classes)
    assert activity.startswith("rule 2 can never apply: there is no activity 'calling'")
    assert thing.startswith("rule 4 can never apply: there is no holding object 'laptop'")
