import itertools

import pytest

from hoi_perception.util.read_ahead import read_ahead


def test_items_come_in_order_and_then_the_error():
    def items():
        yield from range(50)
        raise OSError("unplugged")

    taken = []
    with pytest.raises(OSError, match="unplugged"):
        for item in read_ahead(items(), lambda _: 0.1):
            taken.append(item)
    assert taken == list(range(50))


def test_reading_is_bounded_and_stops_with_its_consumer():
    endless = itertools.count()
    items = read_ahead(endless, lambda _: 0.25)
    assert next(items) == 0
    items.close()
    assert next(endless) <= 5
