import numpy as np
import pytest

from fused_people import person
from robot_scene import APPROACH, CALLER, KEEP_AWAY, WORKER, Scene, doing

CALL = {"do": "approach", "activity": "waving"}


@pytest.mark.parametrize("outcome", ["reached", "aborted", "cancelled"])
def test_one_episode_gets_one_visit(outcome):
    scene = Scene(APPROACH, APPROACH | {"for_s": 2}).see(WORKER, for_s=3)
    scene.end(outcome, "")
    scene.see(WORKER, for_s=8)
    assert (len(scene.goals), scene.told[-1]) == (1, f"Goal by person 1 (working) {outcome}")
    assert list(scene.controller.problems()) == ([] if outcome == "reached" else scene.told[-1:])
    scene.see(for_s=3).see(doing(1, (2, 3), "working", "next"))
    assert len(scene.goals) == 2


def test_a_goal_that_a_starting_nav2_rejects_is_sent_again():
    scene = Scene(APPROACH).see(WORKER)
    scene.end("rejected", "")
    assert [len(scene.see(WORKER, for_s=3).goals) for _ in range(2)] == [1, 2]


def test_two_people_are_approached_in_turn():
    both = WORKER, person(3, (7, 1), "working")
    scene = Scene(APPROACH).see(*both, for_s=2)
    assert len(scene.goals) == 1
    scene.end("reached", "")
    assert len(scene.see(*both).goals) == 2


def test_a_busy_robot_is_reported_once_and_waited_for():
    scene = Scene(APPROACH)
    scene.waits_for = "it is busy"
    scene.see(WORKER).see(person(1, (2, 3)))
    assert scene.see(WORKER, for_s=3).told == ["Cannot approach person 1 (working): it is busy"]
    scene.waits_for = ""
    assert len(scene.see(WORKER).goals) == 1


def test_a_rule_may_interrupt_but_does_not_fight_for_the_robot():
    scene = Scene(APPROACH | {"when_busy": "interrupt"})
    scene.waits_for = "it is busy"
    scene.see(WORKER).end("interrupted", "")
    assert len(scene.see(WORKER, for_s=3).goals) == 1
    scene.waits_for = ""
    assert len(scene.see(WORKER).goals) == 2


@pytest.mark.parametrize(
    ("then", "reason", "goals"),
    [
        (lambda scene: scene.see(for_s=2.5, is_blind=True), "stale", 2),
        (lambda scene: scene.see(for_s=3), "left", 2),
        (lambda scene: scene.see(WORKER, person(2, (4, 3), "calling")), "keep-away", 2),
        (lambda scene: scene.see(person(1, (2, 3), "calling")), "keep-away", 2),
        (lambda scene: scene.see(doing(1, (3.5, 3), "working")), "left their place", 1),
    ],
)
def test_a_cancelled_visit_is_taken_up_again_unless_the_person_walked_off(then, reason, goals):
    scene = Scene(APPROACH | {"pause_s": 60}, KEEP_AWAY).see(WORKER)
    then(scene)
    assert any("cancelled" in line and reason in line for line in scene.told)
    assert (len(scene.see(WORKER, for_s=5).goals), scene.cancels) == (goals, 1)


def test_a_stall_does_not_restart_the_count():
    scene = Scene(APPROACH | {"zone": "desks", "for_s": 20}).see(WORKER, for_s=21)
    scene.see(for_s=4, is_blind=True).see(WORKER)
    assert (len(scene.goals), scene.cancels) == (2, 1)


def test_keeping_away_from_everyone_only_makes_the_robot_stop_further_off():
    [goal] = Scene(APPROACH, {"do": "keep_away"}).see(WORKER, for_s=3).goals
    assert 1.5 + 0.22 < np.linalg.norm(goal.xy_map - (2, 3)) < 2


def test_a_keep_away_area_that_bars_a_visit_is_named():
    scene = Scene(APPROACH, KEEP_AWAY).see(doing(1, (4, 3), "working"), CALLER)
    assert scene.goals == []
    assert list(scene.controller.problems()) == [
        "Cannot approach person 1 (working): they are in the keep-away area of person 2 (calling)"
    ]


def test_a_wave_calls_the_robot_until_it_arrives_and_each_later_wave_calls_it_again():
    scene, idle = Scene(CALL), person(1, (2, 3))
    scene.waits_for = "it is busy"
    scene.see(doing(1, (2, 3), "waving", "first")).see(idle, for_s=30)
    scene.waits_for = ""
    scene.see(idle, for_s=20).see(doing(1, (2, 3), "waving", "impatient"))
    assert (len(scene.goals), scene.cancels) == (1, 0)
    scene.see(person(1, (5, 3)))
    assert np.linalg.norm(scene.goals[1].xy_map - (5, 3)) == pytest.approx(1.2)
    scene.end("reached", "")
    assert len(scene.see(idle, for_s=5).goals) == 2
    assert len(scene.see(doing(1, (2, 3), "waving", "later")).goals) == 3


def run_together(scenes, *present, for_s=3):
    for _ in range(2 * for_s):
        claims = {each.name: each.see(*present).controller.approach.claims for each in scenes}
        for scene in scenes:
            for name, own in claims.items():
                scene.controller.others.observe(name, own, scene.time_s)
    return [len(scene.goals) for scene in scenes]


@pytest.fixture
def robots():
    scenes = [Scene(APPROACH, robot=(x, 3), name=f"at {x}") for x in (9, 5)]
    run_together(scenes)
    return scenes


def test_only_the_nearest_robot_makes_a_visit(robots):
    assert run_together(robots, WORKER) == [0, 1]
    robots[1].end("reached", "")
    run_together(robots, WORKER)
    assert run_together(robots[:1], WORKER, for_s=10) == [0]


def test_another_robot_goes_when_the_nearest_is_busy(robots):
    robots[1].waits_for = "it is busy"
    assert run_together(robots, WORKER) == [1, 0]
    robots[1].waits_for = ""
    assert run_together(robots, WORKER) == [1, 0]


def test_another_robot_takes_over_from_one_that_dies(robots):
    both = WORKER, doing(3, (8, 1), "working")
    assert run_together(robots, *both) == [1, 1]
    robots[0].end("reached", "")
    run_together(robots, *both)
    assert run_together(robots[:1], *both, for_s=6) == [2]


def test_of_two_robots_that_set_off_unaware_of_each_other_one_gives_way():
    scenes = [Scene(APPROACH, robot=(x, 3), name=f"at {x}") for x in (9, 5)]
    assert run_together(scenes, WORKER) == [1, 1]
    assert [scene.cancels for scene in scenes] == [1, 0]
