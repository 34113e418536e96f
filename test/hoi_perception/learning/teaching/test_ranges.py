import math

import pytest

from hoi_perception.learning.teaching.ranges import TimeRange, parse_range
from hoi_perception.util.errors import UserError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3-7.5", (3, 7.5)),
        (" 1:05 \N{EN DASH} 1:20 ", (65, 80)),
        ("2,5 to 4s", (2.5, 4)),
        ("12-", (12, math.inf)),
        ("Last 2 s", (8, math.inf)),
        ("last 30", (0, math.inf)),
    ],
)
def test_ranges_as_people_type_them(text, expected):
    assert parse_range(text).placed(duration_s=10) == TimeRange(*expected)


@pytest.mark.parametrize("text", ["", "5", "7-3", "-2", "a-b", "last", "last 0", "1-2-3"])
def test_a_bad_range_is_named(text):
    with pytest.raises(UserError, match="is not a time range"):
        parse_range(text)
