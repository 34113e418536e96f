"""Real clips -> the whole graph over DDS -> a simulated robot that plans on the published masks.

The clips are uncalibrated. Each camera's intrinsics and pose in the example office are ASSUMED.
"""

import json

import pytest

pytest.importorskip("rclpy")

import numpy as np
from tf2_msgs.msg import TFMessage

from fusion_feed import OFFICE_MAP
from graph import wait_until
from hoi_mapping.store.queries import usual_places
from hoi_mapping.store.reader import ALWAYS, read_store
from hoi_perception.geometry.transforms import Transform

START = (11.0, 3.7)
KEEP_AWAY_M = 1.2


def assumed_camera(folder, clip, size, xy):
    """A webcam 1.2 m above the floor that looks along -y and 9 degrees down."""
    focal_px, (width, height) = 1.25 * size[1], size
    calibration = folder / f"{clip.stem}.yaml"
    matrix = [focal_px, 0, width / 2, 0, focal_px, height / 2, 0, 0, 1]
    entries = {"image_width": width, "image_height": height}
    entries["camera_matrix"] = {"rows": 3, "cols": 3, "data": matrix}
    entries["distortion_coefficients"] = {"rows": 1, "cols": 5, "data": [0] * 5}
    calibration.write_text(json.dumps(entries))
    right, forward = np.array([-1, 0, 0]), np.array([0, -np.cos(0.157), -np.sin(0.157)])
    turn = Transform(np.column_stack([right, np.cross(forward, right), forward]), np.zeros(3))
    pose = {"xyz": [*xy, 1.2], "quaternion_xyzw": turn.quaternion_xyzw.tolist()}
    return {"source": str(clip), "calibration": str(calibration), "pose": pose}


def write_site(folder, data):
    clips = data / "clips"
    site = {
        "cameras": {
            "call": assumed_camera(folder, clips / "subject3_adl20.mp4", (640, 480), (6.5, 6.5)),
            "sofa": assumed_camera(folder, clips / "subject3_adl15.mp4", (1280, 720), (1.2, 5)),
        },
        "map": str(OFFICE_MAP),
        "zones": {"Lounge": [[0, 0], [4, 0], [4, 3.25], [0, 3.25]]},
        # The clips show two scenes. A slow machine is not a timed-out camera.
        "fusion": {"same_scene": False, "camera_timeout_s": 60},
        "robot": {
            "stale_s": 60,
            "rules": [
                {"do": "keep_away", "activity": "calling", "radius_m": KEEP_AWAY_M, "pause_s": 60},
                {"do": "approach", "activity": "reading", "for_s": 2, "pause_s": 60},
            ],
        },
    }
    (folder / "site.yaml").write_text(json.dumps(site))
    return folder / "site.yaml"


def robot_poses(messages):
    """People are on /tf too."""
    transforms = (each for message in messages for each in message.transforms)
    return [each.transform for each in transforms if each.child_frame_id == "base_link"]


def test_the_robot_goes_around_a_caller_and_reaches_a_reader(graph, data, tmp_path):
    frames = graph.collect(TFMessage, "/tf")
    site = write_site(tmp_path, data)
    space = graph.launch("site", site=site, out=tmp_path / "out", loop=True)
    space.wait_for_text("away from person")
    graph.nodes("simulated_robot", map=OFFICE_MAP, start=list(START), speed_m_s=1.5)
    space.wait_for_text("(reading) reached")
    seen = len(robot_poses(frames))
    wait_until(lambda: len(robot_poses(frames)) > seen + 1, "the robot's last pose")
    space.stop()

    with read_store(tmp_path / "out") as store:
        caller, reader = (
            np.array(usual_places(store, ALWAYS, activity=verb)[0][:2])
            for verb in ("calling", "reading")
        )
    poses = robot_poses(frames)
    track = np.array([(pose.translation.x, pose.translation.y) for pose in poses])

    def nearest_m(points):
        return np.linalg.norm(points - caller, axis=1).min()

    assert nearest_m(np.linspace(START, track[-1], 100)) < KEEP_AWAY_M / 2, "it was in the way"
    assert nearest_m(track) > KEEP_AWAY_M
    offset = reader - track[-1]
    assert np.linalg.norm(offset) == pytest.approx(1.2, abs=0.5)
    yaw = 2 * np.arctan2(poses[-1].rotation.z, poses[-1].rotation.w)
    assert np.cos(yaw - np.arctan2(offset[1], offset[0])) > 0.9
