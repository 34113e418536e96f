"""The plans that the launch files give. Nothing here needs launch_ros."""

import json
from pathlib import Path

import numpy as np
import pytest

from bag_writing import camera_messages, write_bag
from hoi_bringup.launching.launch_file import LaunchFile
from hoi_bringup.launching.overrides import Overrides
from hoi_bringup.launching.processes import ExitAction
from hoi_perception.nodes.base.parameter_values import as_setting
from hoi_perception.records import Frame
from hoi_perception.util.errors import USER_ERROR_EXIT_CODE, UserError

pytest.importorskip("ament_index_python")

ROOT = Path(__file__).parents[3]
OFFICE = str(ROOT / "config" / "office" / "site.yaml")
RULES = {"rules": [{"do": "keep_away", "activity": "calling"}]}


def plan(name, inherited=None, **arguments):
    return LaunchFile.named(name).plan({k: str(v) for k, v in arguments.items()}, inherited)


def nodes(name, **arguments):
    """Each node's parameters, from the files that the processes receive."""
    files = (json.loads(Path(p.params_file).read_text()) for p in plan(name, **arguments).processes)
    return {node: entry["ros__parameters"] for file in files for node, entry in file.items()}


def remappings(name, node, **arguments):
    processes = plan(name, processes="node", **arguments).processes
    return next(dict(each.remappings) for each in processes if node in each.parameters)


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return write


@pytest.mark.parametrize(("processes", "count"), [("host", 1), ("camera", 3), ("node", 13)])
def test_nodes_are_grouped_into_processes(processes, count):
    assert len(plan("two_cameras", processes=processes).processes) == count


@pytest.mark.parametrize(
    ("name", "given", "source"),
    [
        ("one_camera", "0", "0"),
        ("one_camera", "realsense:012345670123", "realsense:012345670123"),
        ("realsense", "012345670123", "realsense:012345670123"),
        ("one_camera", 'rtsp://me:01"é@localhost/a', 'rtsp://me:01"é@localhost/a'),
    ],
)
def test_arguments_reach_the_node_as_they_were_meant(graph, monkeypatch, name, given, source):
    from rclpy import Context

    from hoi_perception.nodes.camera_node import CameraNode

    monkeypatch.setattr(CameraNode, "configure", lambda _: None)
    process = plan(name, source=given, rate="10", ignore="[[[0,0],[1,0],[1,1]]]").processes[0]
    context = Context()
    context.init(["--ros-args", "--params-file", process.params_file], domain_id=graph.domain)
    camera = CameraNode(namespace="/hoi/camera", context=context)
    camera.trigger_configure()
    camera.destroy_node()
    context.shutdown()
    assert (camera.settings.source, camera.settings.rate) == (source, 10)
    assert camera.settings.ignore == (((0, 0), (1, 0), (1, 1)),)


@pytest.mark.parametrize("way", ["site", "params_file", "arguments", "ros2 run"])
def test_a_list_and_a_mapping_reach_the_classifier(graph, write, way):
    from rclpy import Context

    from hoi_perception.nodes.classifier_node import ClassifierNode

    values = {"classes": ["calling", "holding cup"], "thresholds": {"holding cup": 0.7}}
    site = {"cameras": {"a": {"source": "0"}}, "perception": values if way == "site" else {}}
    file = write("p.yaml", {"/hoi/a/classifier": {"ros__parameters": values}})
    arguments = {"params_file": {"params_file": file}, "arguments": values}.get(way, {})
    if way != "ros2 run":
        file = plan("site", site=write("site.yaml", site), **arguments).processes[0].params_file
    context = Context()
    context.init(["--ros-args", "--params-file", str(file)], domain_id=graph.domain)
    classifier = ClassifierNode(namespace="/hoi/a", context=context)
    classifier.trigger_configure()
    classifier.destroy_node()
    context.shutdown()
    assert classifier.failure is None
    assert classifier.settings.model_dump(mode="json", include=set(values)) == values


@pytest.mark.parametrize("name", ["one_camera", "two_cameras", "realsense", "site"])
def test_every_parameter_is_one_that_its_node_has_and_accepts(name):
    from hoi_bringup.nodes.kinds import node_class

    for node, values in nodes(
        name, out="out", **{"site": OFFICE} if name == "site" else {}
    ).items():
        model = node_class(node.rpartition("/")[2]).settings_type
        del values["autostart"], values["use_sim_time"]
        model.model_validate({key: as_setting(model, key, each) for key, each in values.items()})


def test_a_drivers_topic_needs_no_camera_node():
    source = "/usb/image_raw/compressed"
    assert "/hoi/camera/camera" not in nodes("one_camera", source=source)
    topics = remappings("one_camera", "/hoi/camera/pose", source=source)
    assert topics["camera_info"] == "/usb/camera_info"


@pytest.mark.parametrize("outer", ["", "/robot1"])
def test_realsense_takes_the_drivers_aligned_depth(outer):
    assert remappings("realsense", f"{outer}/hoi/camera/pose", namespace=outer) == {
        "image": f"{outer}/camera/camera/color/image_raw",
        "camera_info": f"{outer}/camera/camera/color/camera_info",
        "depth_image": f"{outer}/camera/camera/aligned_depth_to_color/image_raw",
        "depth_info": f"{outer}/camera/camera/aligned_depth_to_color/camera_info",
    }


def test_only_two_cameras_tells_fusion_that_it_is_one_scene():
    assert nodes("two_cameras")["/hoi/fusion"]["same_scene"] is True
    assert "same_scene" not in nodes("site", site=OFFICE)["/hoi/fusion"]


def test_a_host_runs_its_share_of_a_site():
    edge = nodes("site", site=OFFICE, cameras="desks", central="none")
    assert {node.rpartition("/")[0] for node in edge} == {"/hoi/desks"}
    central = nodes("site", site=OFFICE, cameras="none")
    assert list(central) == ["/hoi/fusion", "/hoi/map", "/hoi/markers", "/hoi/robot"]
    assert list(json.loads(central["/hoi/fusion"]["cameras"])) == ["desks", "kitchen"]


def test_each_robot_of_a_site_gets_a_node_in_its_own_namespace(write):
    site = {"cameras": {"a": {"source": "0"}}, "robot": RULES, "robots": {"/r1": {}, "/r2": {}}}
    planned = nodes("site", site=write("site.yaml", site), namespace="floor2", central="robot")
    for robot in ("/r1/hoi/robot", "/r2/hoi/robot"):
        assert planned[robot]["site_namespace"] == "/floor2/hoi"


def test_no_robot_node_runs_without_a_rule_and_no_recorder_without_out():
    assert not {"/hoi/robot", "/hoi/recorder"} & set(nodes("one_camera"))


def test_a_namespace_moves_the_nodes_the_map_the_store_and_a_relative_source():
    arguments = {"namespace": "robot1", "source": "usb/image_raw"}
    planned = nodes("one_camera", **arguments)
    assert all(node.startswith("/robot1/hoi/") for node in planned)
    assert planned["/robot1/hoi/map"]["map_topic"] == "/robot1/map"
    assert planned["/robot1/hoi/map"]["store"] == "hoi_out/robot1/space.db"
    topics = remappings("one_camera", "/robot1/hoi/camera/pose", **arguments)
    assert topics["image"] == "/robot1/usb/image_raw"


def test_the_site_yields_to_the_parent_then_the_file_then_an_argument(write):
    names = "max_people", "keyframe_interval_s", "detector_pixels", "device"
    own = dict(zip(names, (1, 1, 100_001, "site"), strict=True))
    site = write("site.yaml", {"cameras": {"a": {"source": "0", "perception": own}}})
    parent = Overrides()
    for name, value in zip(names[:3], (2, 2, 100_002), strict=True):
        parent.add(name, value)
    file = write("p.yaml", "/**: {ros__parameters: {max_people: 3, keyframe_interval_s: 3}}")
    planned = nodes("site", inherited=parent, site=site, params_file=file, max_people=32)
    assert [planned["/hoi/a/detection"][name] for name in names] == [32, 3, 100_002, "site"]


@pytest.mark.parametrize(
    "entry",
    [
        "/robot1/hoi/camera/detection: {ros__parameters: {max_people: 3}}",
        "/hoi/camera/detection: {ros__parameters: {max_people: 3}}",
        "hoi: {camera: {detection: {ros__parameters: {max_people: 3}}}}",
        "/**/detection: {ros__parameters: {max_people: 3}}",
        "hoi/*/detection: {ros__parameters: {max_people: 3}}",
    ],
)
def test_a_parameter_file_names_a_node_in_any_of_ros_ways(write, entry):
    others = "\namcl: {ros__parameters: {max_people: 5}}"
    planned = nodes("one_camera", namespace="robot1", params_file=write("p.yaml", entry + others))
    assert {node: p["max_people"] for node, p in planned.items() if "max_people" in p} == {
        "/robot1/hoi/camera/detection": 3
    }


def test_a_parameter_file_can_change_which_nodes_run(write):
    values = {"camera/camera": {"source": "clip.mp4"}, "recorder": {"out": "day"}, "robot": RULES}
    file = write("p.yaml", {f"hoi/{k}": {"ros__parameters": v} for k, v in values.items()})
    planned = nodes("one_camera", params_file=file)
    assert json.loads(planned["/hoi/robot"]["rules"]) == RULES["rules"]
    assert planned["/hoi/recorder"]["from_zero"]
    assert planned["/hoi/map"]["store"] == "day/space.db"
    assert plan("one_camera", params_file=file).is_finite


def test_an_entry_that_misses_its_node_is_named(write, caplog):
    plan("one_camera", params_file=write("p.yaml", "pose: {ros__parameters: {device: GPU}}"))
    assert "did you mean `/hoi/camera/pose`?" in caplog.text


def test_a_replay_reaches_a_robot_only_when_told(tmp_path, write):
    frames = [Frame("door", 0, 0, np.zeros((48, 64, 3), np.uint8))]
    bag = write_bag(tmp_path / "bag", camera_messages(frames))
    site = write("site.yaml", {"cameras": {"a": {"source": "bag"}}, "robot": RULES})
    assert "/hoi/robot" not in nodes("replay", bag=bag, site=site)
    topics = remappings("replay", "/hoi/a/pose", bag=bag, site=site)
    assert {"image", "/tf", "/tf_static"} <= topics.keys()
    assert all(topic.startswith("/hoi/bag/") for topic in topics.values())
    assert "/hoi/robot" in nodes("replay", bag=bag, site=site, drive_robot="true")
    assert "/tf" not in remappings("replay", "/hoi/a/pose", bag=bag, site=site, drive_robot="true")


def test_rviz_opens_the_shipped_config_in_the_robots_namespace():
    rviz = plan("one_camera", rviz="true", namespace="robot1", map_frame="odom").processes[-1]
    _, config, *frame = rviz.arguments
    assert Path(config).read_text() == (ROOT / "config" / "hoi.rviz").read_text()
    assert (rviz.executable, rviz.namespace, frame) == ("rviz2", "/robot1", ["-f", "odom"])


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("one_camra", {}, "did you mean 'one_camera'"),
        ("one_camera", {"sorce": "0"}, "did you mean 'source'"),
        ("one_camera", {"rate": "fast"}, "rate: .* number"),
        ("one_camera", {"namespace": "robot-1"}, "namespace: should be a ROS name"),
        ("one_camera", {"params_file": "gone.yaml"}, "gone.yaml: No such file"),
        ("one_camera", {"params_file": OFFICE}, "a site file goes after site:="),
        ("site", {}, "site:=.* is needed"),
        ("site", {"site": OFFICE, "cameras": "desk"}, "did you mean 'desks'"),
        ("site", {"site": OFFICE, "cameras": "none", "central": "none"}, "nothing to run"),
        ("replay", {"bag": "gone"}, "gone: no such file"),
    ],
)
def test_a_mistake_is_named(name, arguments, message):
    with pytest.raises(UserError, match=message):
        plan(name, **arguments)


def test_cameras_need_names_that_ros_can_tell_apart(write):
    site = write("site.yaml", {"cameras": {"a b": {"source": "0"}, "a-b": {"source": "1"}}})
    with pytest.raises(UserError, match="same ROS name"):
        plan("site", site=site)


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
    assert plan("one_camera", source=source).after_exit(code, was_restarted) is action


@pytest.mark.parametrize(("central", "is_finite"), [("none", True), ("all", False)])
def test_a_host_that_fuses_other_hosts_cameras_outlasts_its_recording(write, central, is_finite):
    site = write("site.yaml", {"cameras": {"a": {"source": "a.mp4"}, "b": {"source": "b.mp4"}}})
    assert plan("site", site=site, cameras="a", central=central).is_finite is is_finite


def test_the_log_level_reaches_the_nodes(graph):
    launch = graph.launch("site", site=OFFICE, cameras="none", central="markers", log_level="debug")
    launch.wait_for_text("rcl: ")
