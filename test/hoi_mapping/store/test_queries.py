import csv
import io
import json
import os
import subprocess
import sys
import time

import pytest

from fused_people import NINE_S, ZONES, people, person, record_morning, view
from hoi_mapping.outputs.tables import write_csv
from hoi_mapping.records import People
from hoi_mapping.store import queries
from hoi_mapping.store.now import happening_now, unseen_now
from hoi_mapping.store.occupancy import zone_use
from hoi_mapping.store.reader import ALWAYS, Period, read_store
from hoi_mapping.store.recorder import Recorder
from hoi_perception.util.errors import UserError


@pytest.fixture(scope="module")
def morning(tmp_path_factory):
    return record_morning(tmp_path_factory.mktemp("morning") / "space.db")


@pytest.fixture
def store(morning):
    with read_store(morning) as opened:
        yield opened


def hoi(*arguments, **environment):
    command = [sys.executable, "-m", "hoi_bringup", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_episodes_by_zone_period_and_activity(store):
    def found(*arguments, **options):
        return [(e.verb, e.zones) for e in queries.past_episodes(store, *arguments, **options)]

    work, first, second = ("working", ("desks",)), ("calling", ("lounge",)), ("calling", ())
    assert found(ALWAYS) == [work, first, second]
    assert found(ALWAYS, "lounge") == [first]
    assert found(ALWAYS, activity="calling") == [first, second]
    assert found(Period(NINE_S + 5000, NINE_S + 5001)) == [work]
    assert found(Period(NINE_S - 100, NINE_S)) == []
    assert found(ALWAYS, "LOUNGE", "CALLING") == [first]


def test_usual_places_come_busiest_first(store):
    first, second = queries.usual_places(store, ALWAYS, activity="calling")
    assert first[:2] == pytest.approx((8, 1), abs=0.13)
    assert first[2:] == (("lounge",), 600, pytest.approx(2 / 3))
    assert second[2:] == ((), 300, pytest.approx(1 / 3))
    assert queries.usual_places(store, ALWAYS, "desks", "calling") == []


def test_zone_use_by_hour(store):
    assert list(zone_use(store, ALWAYS)) == [
        ("desks", NINE_S, 3600, "presence", 3600),
        ("desks", NINE_S + 3600, 1800, "presence", 1800),
        ("lounge", NINE_S, 601, "presence", 3600),
        ("lounge", NINE_S + 3600, 0, "presence", 1800),
    ]
    sitting = zone_use(store, Period(NINE_S + 3600, NINE_S + 7200), activity="sitting")
    assert [row.duration_s for row in sitting] == [1800, 0]
    every = zone_use(store, ALWAYS, "lounge", "all", "total")
    used = {row.activity: row.duration_s for row in every if row.duration_s}
    assert used == {"presence": 601, "calling": 600, "standing": 601}


def test_misspelt_names_get_a_suggestion(store):
    with pytest.raises(UserError, match="did you mean 'desks'"):
        list(zone_use(store, ALWAYS, "desk"))
    with pytest.raises(UserError, match="did you mean 'calling'"):
        queries.usual_places(store, ALWAYS, activity="caling")
    with pytest.raises(UserError, match="did you mean 'drinking'"):  # Which nobody has done here.
        queries.usual_places(store, ALWAYS, activity="drinkng")


def test_a_posture_is_not_answered_with_no_episodes(store):
    with pytest.raises(UserError, match="sitting is a posture"):
        list(queries.past_episodes(store, ALWAYS, activity="sitting"))


def test_now_tells_an_empty_room_from_an_unseen_one(tmp_path):
    def becomes(expected):
        deadline_s = time.monotonic() + 30
        while time.monotonic() < deadline_s:
            try:
                with read_store(tmp_path) as store:
                    found = [(o.person, o.verb, o.zones) for o in happening_now(store)]
            except UserError:
                found = "unseen"
            if found == expected:
                return True
            time.sleep(0.05)
        return False

    with Recorder(tmp_path / "space.db", zones=ZONES) as recorder:
        recorder.record(people(NINE_S, person(1, (8, 1), "calling", NINE_S), person(2, None)))
        assert becomes([(1, "calling", ("lounge",)), (2, "", ())])
        recorder.record(People(NINE_S, (), ()))
        assert becomes("unseen")
        recorder.record(people(NINE_S + 1))
        assert becomes([])
    assert becomes("unseen")


def test_now_does_not_call_a_zone_empty_that_it_cannot_see(tmp_path):
    def answer(zone, instant):
        with Recorder(tmp_path / "space.db", zones=ZONES) as recorder:
            recorder.record(instant)
            while True:
                with read_store(tmp_path) as store:
                    if store.document("now"):
                        return len(happening_now(store, zone)), unseen_now(store, zone)
                time.sleep(0.05)

    only_lounge = people(NINE_S, person(1, (8, 1)), views=(view("a", 5, 0, 10, 3),))
    assert answer("", only_lounge) == (
        1,
        "no live camera sees 'desks'; cameras see 50% of 'lounge'",
    )
    with pytest.raises(UserError, match="no live camera sees the zone 'desks'"):
        answer("desks", only_lounge)
    with pytest.raises(UserError, match="1 person has no position"):
        answer("desks", people(NINE_S, person(1, None)))
    assert answer("desks", people(NINE_S, person(1, (8, 1)))) == (0, "")


def test_one_call_gives_a_sheet_for_edited_zones(morning, tmp_path):
    zones = {"window": [[7, 0], [10, 0], [10, 2], [7, 2]], "yard": [[20, 0], [24, 0], [24, 4]]}
    (site := tmp_path / "site.yaml").write_text(
        json.dumps({"cameras": {"a": {"source": "0"}}, "zones": zones})
    )
    result = hoi("query", "use", morning, "--sheet", "--site", site)
    window, yard = csv.DictReader(io.StringIO(result.stdout))
    assert (window["zone"], window["calling (s)"], window["working (s)"]) == (
        "window",
        "600.0",
        "0.0",
    )
    assert (yard["watched_s"], yard["calling (s)"]) == ("0.0", "")
    assert result.stderr == "hoi: no camera saw 'yard'\n"
    with read_store(morning) as store:
        assert store.zones() == ZONES


def test_the_command_writes_the_same_rows_as_csv_and_json(morning):
    arguments = ("query", "episodes", morning, "--zone", "lounge", "--day", "2026-03-09")
    [row] = csv.DictReader(io.StringIO(hoi(*arguments).stdout))
    [record] = json.loads(hoi(*arguments, "--json").stdout)
    assert list(row) == list(record)
    assert row["start"] == record["start"]
    assert record["start"].startswith("2026-03-09T09:10:00")
    assert (record["object"], record["x_m"], record["zones"]) == ("cell phone", 8, ["lounge"])


def test_hours_are_local_in_a_half_hour_time_zone(morning):
    hours = json.loads(hoi("query", "use", morning, "--json", TZ="IST-5:30").stdout)
    assert {hour["start"][13:] for hour in hours} == {":00:00.000+05:30"}
    assert sum(hour["duration_s"] for hour in hours) == pytest.approx(6000, abs=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["now"], "no camera"), (["use", "--day", "01/02/2026"], "write 2026-03-09")],
)
def test_the_command_fails_with_one_line(morning, arguments, message):
    result = hoi("query", arguments[0], morning, *arguments[1:])
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize("name", ["=1+1", "+1", "-2", "@SUM(A1)", "\t=1", '=A1,"b"\nc'])
def test_names_stay_text_in_csv(name):
    out = io.StringIO()
    write_csv(["zone", "zones", "x_m"], [(name, ("a", name), -1.5)], out)
    assert list(csv.reader(io.StringIO(out.getvalue())))[1] == [f"'{name}", f"a; '{name}", "-1.5"]


def test_what_never_happened_has_no_rows_but_having_no_positions_is_an_error(store, tmp_path):
    assert queries.usual_places(store, ALWAYS, activity="drinking") == []
    with (
        read_store(record_morning(tmp_path / "space.db", placed=False)) as unplaced,
        pytest.raises(UserError, match="hoi calibrate"),
    ):
        list(zone_use(unplaced, ALWAYS))
