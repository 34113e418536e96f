from dataclasses import replace

import pytest

from fused_people import person
from hoi_mapping.records import Stay
from hoi_mapping.robot.rules import unknown_class_warnings
from hoi_mapping.settings.robot import Rule
from robot_scene import APPROACH, KEEP_AWAY, WORKER, Scene, doing

IDLE = person(1, (2, 3))


def staying(*zones, posture=None):
    stays = tuple(Stay(name, 0) for name in zones)
    return replace(IDLE, zones=stays, held_posture=posture and Stay(posture, 0))


def test_time_counts_in_the_zone_and_survives_short_pauses_without_counting_them():
    scene = Scene(APPROACH | {"zone": "desks", "for_s": 10, "pause_s": 4})
    scene.see(doing(1, (7, 3), "working"), for_s=20).see(WORKER, for_s=5.5)
    assert scene.see(IDLE, for_s=3).see(WORKER, for_s=5).goals == []
    assert len(scene.see(WORKER).goals) == 1


def test_a_long_pause_or_another_object_does_not_count():
    scene = Scene(APPROACH | {"zone": "desks", "for_s": 10}, APPROACH | {"object": "keyboard"})
    assert scene.see(WORKER, for_s=8).see(IDLE, for_s=3).see(WORKER, for_s=8).goals == []


def test_a_minute_of_work_in_bursts_is_not_an_hour():
    scene = Scene(APPROACH | {"for_s": 3600, "pause_s": 120})
    for burst in range(35):
        scene.see(doing(1, (2, 3), "working", start_s=scene.time_s), for_s=2).see(IDLE, for_s=110)
        assert scene.goals == [], burst


def test_an_episode_counts_for_as_long_as_fusion_saw_it():
    scene = Scene(APPROACH | {"for_s": 3600})
    assert scene.see(doing(1, (2, 3), "working", "a", 3599), for_s=5).goals == []
    assert len(scene.see(doing(1, (2, 3), "working", "a", 3600)).goals) == 1


@pytest.mark.parametrize("jump_s", [7200, -7200])
def test_a_jump_of_the_clock_neither_adds_to_the_count_nor_loses_it(jump_s):
    scene = Scene(APPROACH | {"for_s": 10}).see(WORKER, for_s=5)
    scene.clock_error_s = jump_s
    assert scene.see(WORKER, doing(2, (7, 3), "working"), for_s=4).goals == []
    assert len(scene.see(WORKER, for_s=2).goals) == 1


def test_a_newcomer_with_an_old_id_inherits_nothing():
    scene = Scene(APPROACH | {"for_s": 3600, "pause_s": 120})
    scene.see(doing(1, (2, 3), "working", "a", 3599))
    scene.session = "second"
    assert scene.see(doing(1, (2, 3), "working", start_s=scene.time_s), for_s=10).goals == []


def test_entering_a_zone_is_not_being_found_in_it():
    scene = Scene({"do": "approach", "enters": "desks"})
    assert scene.see(staying("desks"), for_s=5).goals == []
    scene.see(staying(), for_s=3).see(staying("desks"), for_s=5)
    assert scene.told[0].startswith("Approach person 1 (entered desks)")
    assert (len(scene.goals), scene.cancels) == (1, 0)


def test_a_rule_on_leaving_holds_for_a_while():
    scene = Scene({"do": "slow_down", "leaves": "desks", "lasts_s": 5})
    assert scene.see().see(staying(), for_s=3).see(staying("desks")).is_clear()
    assert not scene.see(staying(), for_s=5).is_clear()
    assert scene.see(staying(), for_s=2).is_clear()


def test_a_change_of_posture_holds_while_the_posture_does():
    scene = Scene({"do": "keep_away", "becomes": "sitting", "for_s": 2})
    flicker = replace(staying(posture="standing"), posture="sitting")
    assert scene.see(flicker, for_s=5).see(staying(posture="sitting"), for_s=2).is_clear()
    assert not scene.see(staying(posture="sitting"), for_s=200).is_clear()
    assert scene.see(staying(posture="standing"), for_s=3).is_clear()


@pytest.mark.parametrize("who", [doing(1, (2, 3), "lying"), staying(posture="lying")])
def test_lying_as_an_activity_is_a_taught_class_or_the_posture(who):
    rule = KEEP_AWAY | {"activity": "lying"}
    assert not Scene(rule).see(who).is_clear()
    assert list(unknown_class_warnings((Rule(**rule),))) == []


def test_a_rule_that_could_never_fire_gets_a_suggestion():
    rules = (
        Rule(do="keep_away", activity="calling", object="cell phone"),
        Rule(do="keep_away", activity="caling"),
        Rule(do="keep_away", activity="calling", object="phone"),
        Rule(do="prefer_quiet"),
    )
    verb, thing = unknown_class_warnings(rules)
    assert "rule 2" in verb and "did you mean 'calling'?" in verb
    assert "rule 3" in thing and "did you mean 'cell phone'?" in thing


def test_a_class_may_be_named_in_any_case():
    assert len(Scene(APPROACH | {"activity": "Working"}).see(WORKER).goals) == 1
    assert Rule(do="keep_away", activity="calling", object="Cell_Phone").object == "cell phone"
