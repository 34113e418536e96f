from dataclasses import replace
from math import cos, sin

import numpy as np
import pytest

from fused_people import ZONES, cell_at, people, person, record_morning, room
from hoi_mapping.floor.grid import UNKNOWN, Grid, Raster
from hoi_mapping.robot.masks import quiet_cost
from hoi_mapping.robot.simulator import speed_share
from hoi_mapping.settings.robot import Rule
from hoi_mapping.store.reader import read_store
from robot_scene import APPROACH, CALLER, KEEP_AWAY, SLOW_DOWN, WORKER, Scene


def nearest_m(path, xy):
    return np.linalg.norm(path - xy, axis=1).min()


def test_with_no_rule_the_robot_is_told_nothing():
    scene = Scene().see(WORKER, CALLER, for_s=5)
    assert scene.is_clear()
    assert scene.goals == scene.told == []


def test_the_robot_goes_around_a_call_until_it_ends():
    scene = Scene(KEEP_AWAY | {"for_s": 2}).see(CALLER, for_s=1.5)
    assert scene.is_clear()
    scene.see(CALLER)
    assert scene.masks.keepout.grid == room().grid
    assert [cell_at(scene.masks.keepout, (x, 3)) for x in (5, 6.4, 7.5)] == [100, 100, UNKNOWN]
    assert nearest_m(scene.path_to((1, 3)), (5, 3)) > 1.5
    assert scene.see(person(2, (5, 3)), for_s=3).is_clear()
    assert scene.told == [
        "Keep 1.5 m away from person 2 (calling) at (5.0, 3.0)",
        "Lifted: keep 1.5 m away from person 2 (calling)",
    ]


def test_a_mask_is_new_only_when_the_person_really_moves():
    scene = Scene(KEEP_AWAY, SLOW_DOWN).see(CALLER)
    keepout, speed = scene.masks.keepout, scene.masks.speed
    assert scene.see(person(2, (5.1, 3), "calling")).masks.keepout is keepout
    assert scene.see(person(2, (5.5, 3), "calling")).masks.keepout is not keepout
    assert scene.masks.speed is speed


def test_a_rule_with_no_activity_is_about_everyone():
    scene = Scene({"do": "keep_away", "zone": "desks"}).see(person(1, (2, 3)), person(2, (7, 3)))
    assert scene.told == ["Keep 1.5 m away from person 1 (present in desks) at (2.0, 3.0)"]


def test_the_slowest_limit_holds_and_is_padded_for_braking():
    crawl = {"do": "slow_down", "posture": "walking", "speed_percent": 1}
    scene = Scene(crawl, SLOW_DOWN).see(WORKER, person(3, (1, 1), posture="walking"))
    places = [(3.7, 3), (3.9, 3), (1.5, 2)]
    assert [speed_share(scene.masks.speed, np.array(xy)) for xy in places] == [0.3, 1, 0.01]


@pytest.mark.parametrize(
    ("floor", "robot", "exit_xy"),
    [
        (room(), (5.5, 3), (9, 3)),
        (room((4, 0, 4.1, 2.5), (4, 3.5, 4.1, 6)), (1, 3), (9, 3)),
        (room((0, 0, 10, 2.4), (0, 3.6, 10, 6)), (1, 3), (9, 3)),
    ],
    ids=["robot inside the disc", "caller in the only door", "caller in a corridor"],
)
def test_a_mask_never_traps_the_robot(floor, robot, exit_xy):
    scene = Scene(KEEP_AWAY, floor=floor, robot=robot).see(CALLER)
    assert scene.masks.keepout.cells.max() == 99
    assert scene.path_to(exit_xy) is not None


def test_a_ring_of_callers_opens_and_a_distant_one_stays_closed():
    ring = [person(n, (5 + 2.2 * cos(n), 5 + 2.2 * sin(n)), "calling") for n in range(6)]
    scene = Scene(KEEP_AWAY, floor=room(size_m=(20, 10)), robot=(5, 5))
    scene.see(*ring, person(9, (16, 5), "calling"))
    assert scene.path_to((11, 5)) is not None
    assert cell_at(scene.masks.keepout, (16, 5)) == 100


def test_a_disc_closes_only_while_the_robot_is_known_to_be_outside():
    scene = Scene(KEEP_AWAY)
    for scene.robot, highest in [((5, 3.5), 99), ((9, 3), 100), (None, 99), ((50, 50), 99)]:
        assert scene.see(CALLER).masks.keepout.cells.max() == highest


def test_the_robot_still_goes_around_a_disc_that_is_only_costly():
    scene = Scene(KEEP_AWAY, robot=None).see(CALLER)
    scene.robot = (9, 3)
    assert nearest_m(scene.path_to((1, 3)), (5, 3)) > 1.5


def test_with_no_map_masks_follow_people_anywhere_but_no_goal_is_sent():
    scene = Scene(KEEP_AWAY, APPROACH, floor=None).see(person(2, (-40, 25), "calling"), WORKER)
    assert cell_at(scene.masks.keepout, (-40, 25)) == 100
    assert scene.goals == []
    assert "no map" in next(scene.controller.problems())


def test_masks_are_drawn_as_nav2_reads_a_rotated_map():
    turned = Raster(Grid(0.05, (0, 0), room().grid.shape, 0.5), room().cells)
    assert Scene(KEEP_AWAY, floor=turned).see(CALLER).masks.keepout.cells[60, 100] == 100


def test_when_cameras_time_out_masks_are_held_then_cleared():
    scene = Scene(KEEP_AWAY, SLOW_DOWN).see(CALLER, WORKER).see(for_s=11, is_blind=True)
    assert cell_at(scene.masks.keepout, (5, 3)) == 100
    assert cell_at(scene.masks.speed, (2, 3)) == 30
    assert "stale" in next(scene.controller.problems())
    assert scene.see(for_s=2, is_blind=True).is_clear()
    assert not scene.see(CALLER).is_clear()


def test_a_dead_cameras_people_have_not_left():
    scene = Scene(KEEP_AWAY, APPROACH).see(
        CALLER, WORKER, replace(person(3, (8, 1)), cameras=("b",))
    )
    scene.cameras = ("b",)
    assert cell_at(scene.see(for_s=10).masks.keepout, (5, 3)) == 100
    assert "camera of person 2 (calling) has stopped" in next(scene.controller.problems())
    assert scene.cancels == 1
    assert scene.see(for_s=3).is_clear()
    assert any(line.endswith("who is no longer watched") for line in scene.told)


def test_someone_who_leaves_a_live_cameras_view_has_left():
    scene = Scene(KEEP_AWAY).see(CALLER)
    scene.cameras = ("a",)
    assert scene.see(for_s=2.5).is_clear()


def test_soft_costs_leave_unknown_floor_unknown():
    floor = room()
    floor.cells[:, :90] = UNKNOWN
    scene = Scene(KEEP_AWAY, floor=floor).see(CALLER)
    assert [cell_at(scene.masks.keepout, (x, 3)) for x in (3.3, 4)] == [UNKNOWN, 100]
    scene.robot = None
    scene.masks.set_quiet(np.full(floor.grid.shape, 50, np.int8))
    cells = scene.see(CALLER).masks.keepout.cells
    assert ((cells == UNKNOWN) == (floor.cells == UNKNOWN)).all()


def test_an_order_is_logged_only_once_nav2_gets_it():
    scene = Scene(SLOW_DOWN)
    scene.controller.undelivered = {"slow_down": "no filter"}
    assert scene.see(WORKER, for_s=2).told == [
        "Cannot slow to 30% near person 1 (working): no filter"
    ]
    scene.controller.undelivered = {}
    assert scene.see(WORKER).told[1:] == ["Slow to 30% near person 1 (working) at (2.0, 3.0)"]


def test_people_with_no_position_are_reported_and_change_nothing():
    scene = Scene(KEEP_AWAY).see(person(2, None, "calling"))
    assert scene.is_clear()
    assert "no position" in next(scene.controller.problems())


def test_quiet_routes_avoid_where_people_were_without_closing_it(tmp_path):
    scene = Scene(robot=(2, 0.6))

    def learn(**keys):
        rule = Rule(**{"do": "prefer_quiet", "history_days": 36500} | keys)
        with read_store(tmp_path) as store:
            scene.masks.set_quiet(quiet_cost(store, [rule], ZONES, scene.masks.grid))
        return [cell_at(scene.masks.keepout, xy) for xy in [(2.1, 3.1), (8.1, 1.1), (5, 2)]]

    record_morning(tmp_path / "space.db")
    assert nearest_m(scene.path_to((2, 5.4)), (2.1, 3.1)) < 0.2
    assert learn() == [50, 15, UNKNOWN]
    assert nearest_m(scene.path_to((2, 5.4)), (2.1, 3.1)) > 0.7
    assert learn(activity="calling") == learn(zone="lounge") == [UNKNOWN, 50, UNKNOWN]
    assert learn(for_s=1000) == [50, UNKNOWN, UNKNOWN]
    assert learn(history_days=0.001) == [UNKNOWN] * 3
    learn()
    scene.controller.stop()
    assert scene.is_clear()


def test_an_instant_that_fusion_only_repeats_is_not_news():
    scene = Scene(APPROACH).see(WORKER)
    scene.controller.observe(people(scene.time_s, WORKER), scene.time_s + 3)
    scene.controller.step(scene.time_s + 3, None)
    assert scene.cancels == 1
