"""Cameras in the example office that show real people, from footage or from recordings of it.

The footage is uncalibrated, so intrinsics and poses are ASSUMED. A recording holds this product's
results on the footage, and no pixels. The demo's CREDITS.md and the one in system/nav2 name them.
"""

import json
import time
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from hoi_msgs import msg
from sensor_msgs.msg import CameraInfo, CompressedImage
from std_msgs.msg import Header

from hoi_bringup import demo
from hoi_bringup.demo.recording import read_recording
from hoi_perception.geometry.calibration.camera_info import load_intrinsics
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.messages.conversions import encode_interactions
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.messages.images import encode_intrinsics
from hoi_perception.records import Interactions

DEMO, NAV2 = Path(demo.__file__).parent, Path(__file__).parents[1] / "system" / "nav2"
RATE_HZ = 5


class Clip(NamedTuple):
    file: str
    span_s: tuple[float, float]
    size: tuple[int, int]
    recording: Path


CALL = Clip("clips/subject3_adl20.mp4", (2, 6), (640, 480), DEMO / "call.jsonl.gz")
READING = Clip("clips/subject3_adl15.mp4", (2, 6), (1280, 720), DEMO / "reading.jsonl.gz")
WORK = Clip("homes/BM3UJ.mp4", (24, 28), (320, 480), NAV2 / "working.jsonl.gz")
CAMERAS = {
    "corridor": (CALL, (5.8, 6.5)),
    "sofa": (READING, (1.2, 4.5)),
    "desk": (WORK, (3.0, 7.8)),
    "door": (CALL, (9.1, 7.9)),
    "kitchen": (READING, (9.3, 5.5)),
}
"""Webcams 1.2 m above the floor that look along -y and 9 degrees down."""


def site_entries(folder):
    entries = {}
    for name, (clip, xy) in CAMERAS.items():
        (width, height), focal_px = clip.size, 1.25 * clip.size[1]
        matrix = [focal_px, 0, width / 2, 0, focal_px, height / 2, 0, 0, 1]
        calibration = {"image_width": width, "image_height": height}
        calibration["camera_matrix"] = {"rows": 3, "cols": 3, "data": matrix}
        calibration["distortion_coefficients"] = {"rows": 1, "cols": 5, "data": [0] * 5}
        (folder / f"{name}.yaml").write_text(json.dumps(calibration))
        entries[name] = {
            "source": f"/robot1/{name}/image_raw/compressed",
            "calibration": str(folder / f"{name}.yaml"),
            "pose": {"xyz": [*xy, 1.2], "quaternion_xyzw": [0, 0.7604, -0.6494, 0]},
        }
    return entries


class _Cameras:
    """Those in `showing` play their clip forwards and backwards. The others see nobody."""

    def __init__(self, node, feeds):
        """`feeds` holds each camera's publisher, its messages, and its message for nobody."""
        self.showing, self._feeds, self._count = (), feeds, 0
        node.create_timer(1 / RATE_HZ, self._publish)

    def show(self, name):
        """A recorded person gets a new track each time, as from a tracker."""
        first_seen = stamp(time.time())
        for message in self._feeds[name][1]:
            for person in getattr(message, "people", ()):
                person.body.first_seen = first_seen
        self.showing += (name,)

    def _publish(self):
        self._count += 1
        for name, (publisher, messages, empty) in self._feeds.items():
            if name not in self.showing and self._count % 2:
                continue
            index = abs(self._count % (2 * len(messages) - 2) - len(messages) + 1)
            message = messages[index] if name in self.showing else empty
            message.header = Header(stamp=stamp(time.time()), frame_id=name)
            publisher.publish(message)


def recorded_cameras(node, folder):
    """They take the place of the camera nodes."""
    feeds = {}
    for name, (clip, _) in CAMERAS.items():
        results = list(read_recording(clip.recording))
        results = [each for each in results if any(who.interactions for who in each.people)]
        nobody = Interactions(0, clip.size, results[0].threshold, ())
        lens = node.create_publisher(CameraInfo, f"/robot1/hoi/{name}/lens", LATCHED)
        lens.publish(encode_intrinsics(load_intrinsics(folder / f"{name}.yaml")))
        feeds[name] = (
            node.create_publisher(msg.Interactions, f"/robot1/hoi/{name}/interactions", 10),
            [encode_interactions(each) for each in results],
            encode_interactions(nobody),
        )
    return _Cameras(node, feeds)


def footage_cameras(node, data, names):
    """They take the place of the cameras' drivers."""
    feeds = {}
    for name in names:
        clip, images = CAMERAS[name][0], []
        video = cv2.VideoCapture(str(data / clip.file))
        while video.grab() and (time_s := video.get(cv2.CAP_PROP_POS_MSEC) / 1000) < clip.span_s[1]:
            if time_s >= clip.span_s[0] + len(images) / RATE_HZ:
                images.append(video.retrieve()[1])
        feeds[name] = (
            node.create_publisher(CompressedImage, f"/robot1/{name}/image_raw/compressed", 1),
            [_jpeg(image) for image in images],
            _jpeg(np.zeros_like(images[0])),
        )
    return _Cameras(node, feeds)


def _jpeg(image):
    return CompressedImage(format="jpeg", data=cv2.imencode(".jpg", image)[1].tobytes())
