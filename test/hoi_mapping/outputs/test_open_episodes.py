from dataclasses import replace

import pytest

from fused_people import ended, people, person
from hoi_mapping.outputs.open_episodes import OpenEpisodes
from hoi_mapping.records import People

CALLER = person(1, (2, 3), "calling", 10.0)


@pytest.fixture
def calls(monkeypatch):
    """One, from 10 to 12 s."""
    monkeypatch.setattr("hoi_mapping.outputs.open_episodes._GRACE_S", -1)
    calls = OpenEpisodes(end_after_s=2.5)
    calls.add_event(ended(CALLER, None))
    calls.add_people(people(12.0, CALLER))
    return calls


@pytest.mark.parametrize("later", [people(15.0), people(1.0), People(12.0, (), ())])
def test_it_is_abandoned_only_once_fusion_should_have_ended_it(calls, later):
    calls.add_people(people(14.0))
    assert calls.take_abandoned() == []
    calls.add_people(later)
    assert [(each.start_s, each.end_s) for each in calls.take_abandoned()] == [(10, 12)]
    assert calls.take_all() == []


def test_people_that_come_after_its_end_do_not_open_it_again(calls):
    calls.add_event(ended(CALLER, 12.0))
    calls.add_people(people(12.1, CALLER))
    assert calls.take_all() == []


def test_the_next_recorder_takes_it_over_from_a_damaged_file(calls, tmp_path, caplog):
    file, heir = tmp_path / "saved.jsonl", OpenEpisodes(2.5)
    calls.save(file)
    file.write_bytes(file.read_bytes() + b'{"person": \xff')
    heir.load(file)
    [episode] = heir.take_all()
    assert replace(episode, position_map=None) == replace(*calls.take_all(), position_map=None)
    assert episode.position_map.tolist() == [2, 3, 0]
    assert "damaged line" in caplog.text


def test_an_end_from_a_restarted_fusion_is_written_once(calls):
    late = replace(ended(CALLER, 12.0), recovered=True)
    assert [calls.add_event(late), calls.add_event(late)] == [True, False]


def test_a_step_of_the_clock_neither_abandons_nor_stretches_it(calls):
    moved = replace(CALLER, interactions=(replace(CALLER.interactions[0], start_s=3610.0),))
    calls.add_people(replace(people(3613.0, moved), steady_s=13.0))
    assert calls.take_abandoned() == []
    assert [(each.start_s, each.end_s) for each in calls.take_all()] == [(10, 13)]
