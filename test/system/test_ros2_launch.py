"""Every launch file under ROS 2's own `ros2 launch`, wherever that is installed."""

import json

import numpy as np
import pytest

from bag_writing import camera_messages, write_bag
from graph import wait_until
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
