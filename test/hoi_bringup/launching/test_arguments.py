import json
from pathlib import Path

import pytest

from hoi_bringup.launching.arguments import LAUNCHES, plan_launch
from hoi_bringup.launching.processes import ExitAction, ProcessPlan
from hoi_perception.nodes.namespaces import ros_name
from hoi_perception.util.errors import USER_ERROR_EXIT_CODE, UserError

ROOT = Path(__file__).parents[3]
OFFICE = str(ROOT / "config" / "office" / "site.yaml")


def nodes(name, **arguments):
    """As the processes receive them."""
    texts = (
        text
        for each in plan_launch(name, arguments).processes
        for text in each.environment.values()
    )
    return {node.full_name: node for text in texts for node in ProcessPlan.from_text(text).nodes}


def test_every_launch_has_its_file():
    assert {path.name for path in (ROOT / "launch").glob("*.py")} == {
        f"{name}.launch.py" for name in LAUNCHES
    }


@pytest.mark.parametrize(("processes", "count"), [("host", 1), ("camera", 3), ("node", 13)])
def test_nodes_are_grouped_into_processes(processes, count):
    assert len(plan_launch("two_cameras", {"processes": processes}).processes) == count


@pytest.mark.parametrize(
    ("name", "given", "source"),
    [
        ("one_camera", "0", "0"),
        ("one_camera", "realsense:012345670123", "realsense:012345670123"),
        ("realsense", "012345670123", "realsense:012345670123"),
        ("one_camera", "rtsp://me:0123@localhost/a", "rtsp://me:0123@localhost/a"),
    ],
)
def test_arguments_reach_the_node_as_they_were_meant(graph, monkeypatch, name, given, source):
    from hoi_perception.nodes.camera_node import CameraNode

    monkeypatch.setattr(CameraNode, "configure", lambda _: None)
    values = nodes(name, source=given, rate="10", autostart="false")[
        "/hoi/camera/camera"
    ].parameters
    graph.host(camera := CameraNode(values, context=graph.context))
    camera.trigger_configure()
    assert (camera.settings.source, camera.settings.rate) == (source, 10)


def test_a_drivers_topic_needs_no_camera_node():
    planned = nodes("one_camera", source="/usb/image_raw/compressed")
    assert "/hoi/camera/camera" not in planned
    assert planned["/hoi/camera/pose"].remappings["camera_info"] == "/usb/camera_info"


def test_realsense_takes_the_drivers_aligned_depth():
    assert nodes("realsense")["/hoi/camera/pose"].remappings == {
        "image": "/camera/camera/color/image_raw",
        "camera_info": "/camera/camera/color/camera_info",
        "depth_image": "/camera/camera/aligned_depth_to_color/image_raw",
        "depth_info": "/camera/camera/aligned_depth_to_color/camera_info",
    }


def test_a_host_runs_its_share_of_a_site():
    edge = nodes("site", site=OFFICE, cameras="desks", central="none")
    assert {node.namespace for node in edge.values()} == {"/hoi/desks"}
    central = nodes("site", site=OFFICE, cameras="none")
    assert list(central) == ["/hoi/fusion", "/hoi/map", "/hoi/markers", "/hoi/robot"]
    assert list(central["/hoi/fusion"].parameters["cameras"]) == ["desks", "kitchen"]


def test_no_robot_node_runs_without_a_rule_and_no_recorder_without_out():
    assert not {"/hoi/robot", "/hoi/recorder"} & set(nodes("one_camera"))


def test_an_argument_goes_before_the_sites_setting(tmp_path):
    site = tmp_path / "site.yaml"
    site.write_text("cameras: {a: {source: 0, perception: {max_people: 2, every_frame: true}}}")
    given = nodes("site", site=str(site), max_people="32")["/hoi/a/detection"].parameters
    assert (given["max_people"], given["every_frame"]) == (32, True)


def test_rviz_opens_the_shipped_config():
    pytest.importorskip("ament_index_python")
    flag, config, *_ = plan_launch("one_camera", {"rviz": "true"}).rviz_arguments
    assert (flag, Path(config).read_text()) == ("-d", (ROOT / "config" / "hoi.rviz").read_text())


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("one_camra", {}, "did you mean 'one_camera'"),
        ("one_camera", {"sorce": "0"}, "did you mean 'source'"),
        ("one_camera", {"rate": "fast"}, "rate: .* number"),
        ("site", {}, "site:=.* is needed"),
        ("site", {"site": OFFICE, "cameras": "desk"}, "did you mean 'desks'"),
        ("site", {"site": OFFICE, "cameras": "none", "central": "none"}, "nothing to run"),
        ("replay", {"bag": "gone"}, "gone: no such file"),
    ],
)
def test_a_mistake_is_named(name, arguments, message):
    with pytest.raises(UserError, match=message):
        plan_launch(name, arguments)


def test_cameras_may_have_any_names_that_ros_can_tell_apart(tmp_path):
    assert [ros_name(text) for text in ("front door", "1", "机")] == ["front_door", "n1", "ue69cba"]
    site = tmp_path / "site.yaml"
    site.write_text(json.dumps({"cameras": {"a b": {"source": "0"}, "a-b": {"source": "1"}}}))
    with pytest.raises(UserError, match="same ROS name"):
        plan_launch("site", {"site": str(site)})


@pytest.mark.parametrize(
    ("source", "code", "was_restarted", "action"),
    [
        ("clip.mp4", 0, False, ExitAction.FINISH),
        ("clip.mp4", -9, False, ExitAction.FAIL),
        ("0", -9, False, ExitAction.RESTART),
        ("0", USER_ERROR_EXIT_CODE, False, ExitAction.FAIL),
        ("0", USER_ERROR_EXIT_CODE, True, ExitAction.RESTART),
    ],
)
def test_what_follows_an_exit(source, code, was_restarted, action):
    assert plan_launch("one_camera", {"source": source}).after_exit(code, was_restarted) is action
