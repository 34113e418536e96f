import pytest

from hoi_perception.learning.labels.numbers import parse_time_s


@pytest.mark.parametrize(
    "text",
    ["65.5", "65,5", "1:05.5", "01:05,500", "0:01:05.5", "65.5 S", "1m 5.5s", "65500ms", "6.55E+1"],
)
def test_times_as_people_type_them(text):
    assert parse_time_s(text) == pytest.approx(65.5)


@pytest.mark.parametrize(
    "text", ["", "-1", "nan", "inf", "1:75", "1:05:00 AM", "1.2.3", "5 frames", "1m 5", "1,234"]
)
def test_what_is_not_plainly_a_time_is_refused(text):
    with pytest.raises(ValueError, match=r"not a time|ambiguous"):
        parse_time_s(text)


@pytest.mark.parametrize("text", ["1,200.25", "1.200,25", "1 200,25", "1\xa0200.25", "1'200.25"])
def test_thousands_as_spreadsheets_group_them(text):
    assert parse_time_s(text) == 1200.25
