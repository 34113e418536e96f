"""The realsense launch file on real RealSense images, sent as realsense2_camera sends them."""

import time

import cv2
import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from hoi_msgs.msg import Interactions, People
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from graph import wait_until
from hoi_perception.geometry.calibration.camera_info import load_intrinsics
from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.messages.images import encode_intrinsics

FRAME = "camera_color_optical_frame"
CAMERA_X_M = 3.0


def image(pixels, encoding):
    height, width = pixels.shape[:2]
    step, content = pixels.nbytes // height, pixels.tobytes()
    return Image(height=height, width=width, encoding=encoding, step=step, data=content)


def test_people_are_placed_at_their_depth_once_tf_is_there(graph, data):
    rgbd = data / "rgbd"
    colour = cv2.imread(str(rgbd / "color" / "00020.jpg"))[..., ::-1]
    depth_mm = cv2.imread(str(rgbd / "depth" / "00020.png"), cv2.IMREAD_UNCHANGED)
    info = encode_intrinsics(load_intrinsics(rgbd / "calibration.yaml"))
    messages = {
        "color/camera_info": (CameraInfo, info),
        "aligned_depth_to_color/camera_info": (CameraInfo, info),
        "aligned_depth_to_color/image_raw": (Image, image(depth_mm, "16UC1")),
        "color/image_raw": (Image, image(colour, "rgb8")),
    }
    outputs = [
        (graph.probe.create_publisher(kind, f"/camera/camera/{topic}", 1), message)
        for topic, (kind, message) in messages.items()
    ]

    def stream_until(condition, what):
        def is_done():
            header = Header(stamp=stamp(time.time()), frame_id=FRAME)
            for publisher, message in outputs:
                message.header = header
                publisher.publish(message)
            time.sleep(0.05)
            return condition()

        wait_until(is_done, what)

    seen = graph.collect(Interactions, "/hoi/camera/interactions")
    fused = graph.collect(People, "/hoi/people")
    launch = graph.launch("realsense")
    stream_until(lambda: f"no transform from 'map' to '{FRAME}'" in launch.output, "the reason")

    level_along_x = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)
    mount = Transform(translation=Vector3(x=CAMERA_X_M, z=1.0), rotation=level_along_x)
    link = TransformStamped(header=Header(frame_id="map"), child_frame_id=FRAME, transform=mount)
    graph.probe.create_publisher(TFMessage, "/tf_static", LATCHED).publish(
        TFMessage(transforms=[link])
    )

    def has_settled():
        counts = [sum(bool(p.position_map) for p in message.people) for message in fused[-15:]]
        return counts == [2] * 15 and all(p.body.landmarks_camera_m for p in seen[-1].people)

    stream_until(has_settled, "two placed people")
    bodies = {person.body.id: person.body for person in seen[-1].people}
    for person in fused[-1].people:
        points = np.reshape(bodies[person.track_ids[0]].landmarks_px, (33, 2))
        column, row = points[[Landmark.LEFT_HIP, Landmark.RIGHT_HIP]].mean(axis=0).astype(int)
        patch_mm = depth_mm[row - 8 : row + 8, column - 8 : column + 8]
        measured_m = np.median(patch_mm[patch_mm > 0]) / 1000
        assert abs(person.position_map[0] - CAMERA_X_M - measured_m) < 0.15
