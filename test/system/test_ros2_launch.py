"""Every launch file under ROS 2's own `ros2 launch`, wherever that is installed."""

import json
import os
import signal
import time

import numpy as np
import pytest
from hoi_msgs.msg import People

from bag_writing import camera_messages, write_bag
from graph import is_running, wait_until
from hoi_bringup.launching.processes import RESTART_DELAY_S
from hoi_perception.sources.open import open_source
from video_writing import write_video

pytest.importorskip("launch_ros", reason="needs a ROS 2 installation with launch_ros")


def ros2_launch(graph, name, *arguments):
    return graph.run("ros2", "launch", "hoi_bringup", f"{name}.launch.py", *arguments)


@pytest.fixture
def clip(tmp_path):
    write_video(tmp_path / "clip.mp4", [np.full((240, 320, 3), 128, np.uint8)] * 25)
    return tmp_path / "clip.mp4"


@pytest.mark.parametrize("name", ["one_camera", "two_cameras", "site", "replay"])
def test_a_recording_plays_through_and_the_launch_ends(graph, clip, name):
    site = graph.folder / "site.yaml"
    site.write_text(json.dumps({"cameras": {"a": {"source": clip.name}}}))
    bag = write_bag(graph.folder / "bag", camera_messages(open_source(str(clip))))
    sources = {
        "one_camera": [f"source:={clip}"],
        "two_cameras": [f"source1:={clip}", f"source2:={clip}"],
        "site": [f"site:={site}", "cameras:=a", "central:=fusion,recorder"],
        "replay": [f"bag:={bag}"],
    }
    launch = ros2_launch(graph, name, *sources[name], "out:=out", "lossless:=true", "rate:=2")
    assert launch.wait() == 0
    frames = (graph.folder / "out" / "frames.jsonl").read_text().splitlines()
    assert len(frames) == (50 if name == "two_cameras" else 25)
    assert "process has died" not in launch.output


def test_realsense_waits_for_its_driver_until_ctrl_c(graph):
    launch = ros2_launch(graph, "realsense")
    depth = "/camera/camera/aligned_depth_to_color/image_raw"
    wait_until(lambda: graph.probe.count_subscribers(depth), "the depth subscription")
    launch.wait_for_text("nothing on /camera/camera/color/image_raw")
    assert launch.stop() == 0
    assert launch.output.count("process has finished cleanly") == 2


def test_a_missing_source_fails_the_launch(graph):
    launch = ros2_launch(graph, "one_camera", "source:=gone.mp4")
    assert launch.wait() != 0
    assert "gone.mp4: no such file" in launch.output
    assert "Traceback" not in launch.output


@pytest.mark.parametrize(("name", "key"), [("one_camera", "source"), ("replay", "bag")])
def test_a_failed_launch_shows_no_password(graph, name, key):
    launch = ros2_launch(graph, name, f"{key}:=rtps:/admin:hunter2@127.0.0.1/live")
    assert launch.wait() != 0
    assert "***@127.0.0.1" in launch.output
    logs = [file.read_text() for file in graph.folder.rglob("*.log")]
    assert "hunter2" not in "".join([launch.output, *logs])


PARENT = """
from ament_index_python import get_package_share_path
from launch import LaunchDescription, actions
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushROSNamespace, SetParameter, SetRemap

def hoi(**arguments):
    path = get_package_share_path("hoi_bringup") / "launch" / "one_camera.launch.py"
    return actions.IncludeLaunchDescription(str(path), launch_arguments=arguments.items())

def generate_launch_description():
    later = [LaunchConfiguration(name, default="unset") for name in ("autostart", "use_sim_time")]
    return LaunchDescription([
        actions.DeclareLaunchArgument("model", default_value="robot.urdf"),
        actions.DeclareLaunchArgument("namespace", default_value="robot1"),
        PushROSNamespace(LaunchConfiguration("namespace")),
        SetParameter("use_sim_time", True),
        SetRemap("people", "/everybody"),
        {},
        actions.LogInfo(msg=["later files get ", later[0], " and ", later[1]]),
        actions.ExecuteProcess(cmd=["sleep", "600"], name="robot"),
    ])
"""


def include(graph, *actions):
    parent = graph.folder / "parent.launch.py"
    parent.write_text(PARENT.format(", ".join(actions)))
    return graph.run("ros2", "launch", "--noninteractive", parent)


def test_a_robots_own_launch_file_includes_ours(graph):
    (graph.folder / "p.yaml").write_text("hoi/camera/detection: {ros__parameters: {max_people: 3}}")
    people = graph.collect(People, "/everybody")
    launch = include(graph, "hoi(source='usb/image_raw', params_file='p.yaml', appearance='none')")
    wait_until(lambda: graph.probe.count_subscribers("/robot1/usb/image_raw"), "the camera's nodes")
    wait_until(lambda: people, "fusion")
    assert graph.probe.count_publishers("/robot1/hoi/events") == 1
    assert graph.probe.count_subscribers("/robot1/hoi/camera/interactions") == 1
    assert "later files get unset and unset" in launch.output
    assert graph.parameter("/robot1/hoi/camera/detection", "max_people") == 3
    assert graph.parameter("/robot1/hoi/fusion", "use_sim_time") is True
    assert graph.parameter("/robot1/hoi/camera/classifier", "model") is None

    os.kill(killed := launch.process_of("fusion"), signal.SIGKILL)
    wait_until(lambda: launch.process_of("fusion") not in (None, killed), "the restart")
    people.clear()
    wait_until(lambda: people, "the new fusion")

    # ros2 launch dies at once of SIGHUP, and tells nobody.
    ours = [launch.process_of(kind) for kind in ("pose", "fusion")]
    [robot] = set(launch.children()) - set(ours)
    launch.stop(signal.SIGHUP)
    os.kill(robot, signal.SIGTERM)
    wait_until(lambda: not any(map(is_running, ours)), "our processes to end")


def test_our_failure_leaves_the_parent_running(graph):
    failures = (
        "hoi(rate='fast')",
        "hoi(rate='1', source='gone.mp4')",
        "hoi(source='/dev/video99', namespace='b')",
    )
    launch = include(graph, *failures)
    wait_until(lambda: launch.output.count("goes on without hoi") == 3, "three failures")
    wait_until(lambda: len(launch.children()) == 1, "our processes to end")
    time.sleep(RESTART_DELAY_S * 1.5)
    assert len(launch.children()) == 1
    assert "rate: Input should be a valid number" in launch.output
    assert "gone.mp4: no such file" in launch.output
    assert launch.stop() == 0
    assert "Traceback" not in launch.output
