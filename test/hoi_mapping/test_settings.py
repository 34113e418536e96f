import pytest

from hoi_mapping.settings.space import SpaceSettings
from hoi_perception.util.errors import UserError
from hoi_perception.util.user_yaml import read_yaml

DESKS = "zones: {desks: [[0, 0], [1, 0], [1, 1]]}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("zones: {a: [[0, 0], [1, 1]]}", "at least 3"),
        ("zones: {a: [[0, 0], [1, 1], [2, 2]]}", "on one line"),
        ("zones: {a: [[0, 0], [1, 1], [1, 0], [0, 1]]}", "edges cross"),
        ("zones: {a: [[0, 0], [4000, 0], [0, 3000]]}", "in metres"),
        ("zones: {a: [[0, 0], [1, nan], [0, 1]]}", "finite"),
        (DESKS + "robot: {rules: [{do: keep_away, activity: a, zone: desk}]}", "mean 'desks'"),
        ("robot: {rules: [{do: approach}]}", "needs an `activity` or a `posture`"),
        ("robot: {rules: [{do: approach, activity: sitting}]}", "posture: sitting"),
        ("robot: {rules: [{do: approach, activity: a, radius_m: 2}]}", "no effect"),
        ("robot: {rules: [{do: slow_down, activity: a, speed_percent: 0}]}", "speed_percent"),
        ("robot: {rules: [{do: keep_away, activty: a}]}", "did you mean activity"),
        ("robot: {rules: [{do: keep_away, activity: }]}", "`activity` is empty"),
        ("robot: {rules: [{do: keep_away, zone: ' '}]}", "`zone` is empty"),
        (DESKS + "robots: {a: {rules: [{do: approach, enters: desk}]}}", "mean 'desks'"),
        ("robots: {my robot: {}}", "pattern"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "site.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        read_yaml(tmp_path / "site.yaml", SpaceSettings)


def test_each_of_several_robots_overrides_the_shared_entry(tmp_path):
    (tmp_path / "site.yaml").write_text(
        "robot: {radius_m: 0.3, rules: [{do: keep_away}]}\n"
        "robots:\n  /small:\n  big: {radius_m: 0.5}\n  idle: {rules: []}\n"
    )
    robots = read_yaml(tmp_path / "site.yaml", SpaceSettings).robots_by_namespace()
    assert {name: (each.nav2_namespace, each.radius_m) for name, each in robots.items()} == {
        "/small": ("/small", 0.3),
        "/big": ("/big", 0.5),
    }
    assert type(robots["/big"])(**robots["/big"].model_dump()) == robots["/big"]


def test_by_default_no_robot_moves_and_nothing_is_deleted():
    assert SpaceSettings().robot.rules == ()
    assert SpaceSettings().store.retention_days is None
