import time
from dataclasses import replace
from datetime import UTC, datetime
from math import isnan

import numpy as np
import pytest

from fused_people import NINE_S, ZONES, people, person, record_morning, room, stay, view
from hoi_mapping.floor.grid import Raster
from hoi_mapping.floor.zones import WHOLE_SITE
from hoi_mapping.store.occupancy import past_visits, zone_occupancy, zone_use
from hoi_mapping.store.queries import past_episodes, usual_places
from hoi_mapping.store.reader import ALWAYS, Period, read_store
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.recordings import Recording
from hoi_mapping.store.summaries import catch_up
from hoi_mapping.store.unseen import unseen

MIDNIGHT_S = datetime(2026, 3, 10, tzinfo=UTC).timestamp()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "space.db"


def totals(path):
    with read_store(path) as store:
        return {row.zone: row for row in zone_occupancy(store, ALWAYS, by="total")}


def visits(path, zone, period=ALWAYS, origin_s=NINE_S):
    with read_store(path) as store:
        found = past_visits(store, period, zone)
        return [(v.person, round(v.start_s - origin_s, 3), round(v.duration_s, 3)) for v in found]


def test_two_visitors_give_every_figure(path):
    with Recorder(path, zones=ZONES) as recorder:
        for second in range(101):
            first, second_one = person(1, (1, 1)), person(2, (3, 3))
            present = [first] * (10 < second <= 40) + [second_one] * (30 < second <= 50)
            recorder.record(people(NINE_S + second, *present))
    desks, lounge, site = totals(path).values()
    assert desks[3:] == (2, 0.5, 40, 100, 0.4, 1, 2, 25)
    assert lounge[3:-1] == (0, 0, 0, 100, 0, 1, 0)
    assert site[3:8] == desks[3:8]
    assert visits(path, "desks") == [(1, 10, 30), (2, 30, 20)]


def test_a_zone_is_unwatched_behind_a_wall_or_once_its_camera_dies(path):
    zones = ZONES | {"office": ((4.2, 0), (5.8, 0), (5.8, 6), (4.2, 6))}
    floor = room((4, 0, 4.1, 6), (5.9, 0, 6, 6), (1, 4, 2.5, 4.8))  # Two walls and a desk.
    left, right = view("a", -1, 0, 5.9, 6), view("b", 6, 0, 10, 6)
    with Recorder(path, zones=zones, floor=floor) as recorder:
        stay(recorder, NINE_S, NINE_S + 20, views=(left, right))
        stay(recorder, NINE_S + 20, NINE_S + 60, views=(left,))
    desks, lounge, office, site = totals(path).values()
    assert [each.watched_s for each in (desks, lounge, office, site)] == [60, 20, 0, 60]
    assert desks.coverage > 0.9
    assert (office.peak, isnan(office.mean), isnan(office.occupied_s)) == (None, True, True)
    with read_store(path) as store:
        assert {row.zone for row in zone_use(store, ALWAYS)} == {"desks", "lounge"}
        assert unseen(store, ALWAYS) == (
            "no camera saw 'office'; 'lounge' was in view for 33% of the time that cameras ran"
        )
        assert unseen(store, ALWAYS, "desks") == ""
        assert unseen(store, Period(1, 2)) == "nothing was recorded in this period"


def test_people_with_no_position_count_for_the_site_and_leave_its_zones_unknown(path):
    desks, _, site = totals(record_morning(path, placed=False)).values()
    assert (desks.peak, desks.watched_s, site.peak, site.visits) == (None, 0, 2, 3)


def test_a_border_or_a_moments_double_changes_no_count(path):
    random = np.random.default_rng(0)
    with Recorder(path, zones=ZONES) as recorder:
        for frame in range(901):
            sitter = person(1, (4 + random.normal(0, 0.15), 3))
            recorder.record(
                people(NINE_S + frame / 15, sitter, *[person(2, (1, 1))] * (frame == 99))
            )
    desks, _, site = totals(path).values()
    assert (desks.visits, desks.peak, site.visits, site.peak) == (1, 1, 1, 1)


def test_leaving_and_coming_back_is_a_second_visit(path):
    with Recorder(path, zones=ZONES) as recorder:
        for start_s, xy in ((0, (1, 1)), (10, (8, 1)), (20, (1, 1))):
            stay(recorder, NINE_S + start_s, NINE_S + start_s + 10, person(1, xy))
    assert visits(path, "desks") == [(1, 0, 10), (1, 20, 10)]
    assert visits(path, WHOLE_SITE) == [(1, 0, 30)]


def test_a_visit_over_midnight_is_one_even_if_its_first_day_was_summarised(path):
    with Recorder(path, zones=ZONES) as recorder:
        for first_s, last_s in ((-100, 100), (100, 8000)):
            for second in range(first_s, last_s + 1, 4):
                recorder.record(people(MIDNIGHT_S + second, person(1, (1, 1))))
            deadline_s = time.monotonic() + 30
            while visits(path, "desks", origin_s=MIDNIGHT_S) != [(1, -100, last_s + 100)]:
                assert time.monotonic() < deadline_s
                time.sleep(0.2)
            catch_up(path)
    after = Period(MIDNIGHT_S + 7000, MIDNIGHT_S + 7001)
    assert visits(path, "desks", after, MIDNIGHT_S) == [(1, -100, 8100)]
    assert totals(path)["desks"][3:7] == (1, 1, 8100, 8100)


@pytest.mark.parametrize(("is_dated", "peak", "watched_s"), [(True, 2, 10), (False, 1, 20)])
def test_recordings_are_simultaneous_only_if_they_say_so(path, is_dated, peak, watched_s):
    for name in "ab":
        with Recorder(path, Recording(name, NINE_S, is_dated)) as recorder:
            stay(recorder, 0, 10, person(1, (1, 1)))
    assert (totals(path)[WHOLE_SITE].peak, totals(path)[WHOLE_SITE].watched_s) == (peak, watched_s)


def test_periods_follow_the_local_clock_and_none_is_left_out(path, time_zone):
    time_zone("CET-1CEST,M3.5.0,M10.5.0/3")
    sunday_s = datetime(2025, 10, 26).timestamp()
    with Recorder(path) as recorder:
        for start_s in (sunday_s - 60, sunday_s + 3 * 86400):
            stay(recorder, start_s, start_s + 10, person(1, (1, 1)))
    with read_store(path) as store:
        days, weeks = (list(zone_occupancy(store, ALWAYS, by=by)) for by in ("day", "week"))
        hours = list(zone_occupancy(store, Period(sunday_s, sunday_s + 25 * 3600)))
    assert [(row.end_s - row.start_s) / 3600 for row in days] == [24, 25, 24, 24]
    assert [(row.peak, row.watched_s) for row in days] == [(1, 10), (None, 0), (None, 0), (1, 10)]
    assert [datetime.fromtimestamp(row.start_s).day for row in weeks] == [20, 27]
    assert [datetime.fromtimestamp(row.start_s).hour for row in hours[:5]] == [0, 1, 2, 2, 3]


@pytest.mark.parametrize("zone", ["UTC", "IST-5:30"])
def test_the_sql_views_give_the_same_as_the_queries(path, time_zone, zone):
    time_zone(zone)
    with Recorder(path, zones=ZONES | {"yard": ((20, 0), (24, 0), (24, 4))}) as recorder:
        stay(
            recorder,
            MIDNIGHT_S - 60,
            MIDNIGHT_S + 60,
            person(1, (1, 1), "calling", MIDNIGHT_S - 60),
        )
    with read_store(path) as store:
        for name, rows in (
            ("occupancy", zone_occupancy(store, ALWAYS)),
            ("zone_use", zone_use(store, ALWAYS)),
            ("zone_use", zone_use(store, ALWAYS, "desks", "calling")),
            ("visits", past_visits(store, ALWAYS)),
        ):
            for row in rows:
                expected = {
                    k: v if v == v else None for k, v in row._asdict().items() if k != "end_s"
                }
                assert tuple(expected.values()) in store.select(
                    f"SELECT {', '.join(expected)} FROM {name}"
                )
        assert store.select("SELECT camera, sum(duration_s) FROM camera_uptime") == [("a", 120)]
        assert store.select("SELECT verb, duration_s FROM counted_episodes") == [("calling", 120)]


def test_an_edited_zone_covers_the_past_and_a_removed_one_goes(path):
    record_morning(path)
    Recorder(path, zones={"corner": ((7, 0), (10, 0), (10, 2), (7, 2))}).close()
    assert {name: row.visits for name, row in totals(path).items()} == {"corner": 1, WHOLE_SITE: 3}
    Recorder(path, zones={}).close()  # A plain video says nothing about zones.
    assert list(totals(path)) == ["corner", WHOLE_SITE]
    Recorder(path, zones={}, floor=room()).close()
    assert list(totals(path)) == [WHOLE_SITE]


@pytest.mark.parametrize("from_topic", [False, True])
def test_the_past_stays_in_its_zones_when_the_map_is_remade(path, from_topic):
    record_morning(path)
    moved = Raster(replace(room().grid, origin_map=(-6, 0)), room((2, 2, 3, 3)).cells)
    zones = {name: tuple((x - 6, y) for x, y in corners) for name, corners in ZONES.items()}
    later_s = NINE_S + 7200
    with Recorder(path, zones=zones, floor=None if from_topic else moved) as recorder:
        stay(recorder, later_s, later_s + 10, person(1, (2, 3), "reading", later_s))
        recorder.record_floor(moved)
    assert [row.occupied_s for row in totals(path).values()] == [5400, 611, 5410]
    with read_store(path) as store:
        assert [row.duration_s for row in zone_use(store, ALWAYS, by="total")] == [5400, 611]
        assert [e.verb for e in past_episodes(store, ALWAYS, "lounge")] == ["calling", "reading"]
        assert [place.duration_s for place in usual_places(store, ALWAYS)] == [10]
        assert usual_places(store, Period(until_s=later_s))[0].zones == ("desks",)


def test_heat_maps_of_many_months_are_the_same_from_their_blocks(path):
    with Recorder(path) as recorder:
        for week in range(15):
            start_s = NINE_S + week * 7 * 86400
            stay(recorder, start_s, start_s + 5, person(1, (week / 2, 1)))
    catch_up(path)
    with read_store(path) as store:
        assert len(store.select("SELECT * FROM dwell_blocks")) >= 3
        assert store.layer("presence").seconds.sum() == 75
        assert store.layer("presence", Period(NINE_S + 86400, NINE_S + 97 * 86400)).total_s == 65
