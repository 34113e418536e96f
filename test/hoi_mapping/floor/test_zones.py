import cv2
import numpy as np

from hoi_mapping.floor.zones import contains, zones_at

ELL = ((0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3))


def test_a_concave_zone_agrees_with_opencv():
    points = np.random.default_rng(0).uniform(-1, 5, (500, 2))
    expected = [cv2.pointPolygonTest(np.float32(ELL), tuple(p), False) > 0 for p in points]
    assert contains(ELL, points).tolist() == contains(ELL[::-1], points).tolist() == expected


def test_a_shared_edge_belongs_to_one_zone_and_nan_to_none():
    zones = {"ell": ELL, "rest": ((1, 1), (4, 1), (4, 3), (1, 3))}
    points = np.array([[1, 2], [2, 1], [np.nan, np.nan]])
    assert zones_at(zones, points) == [("rest",), ("rest",), ()]
