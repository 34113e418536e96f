"""Each cause of an input timeout, as the log, /diagnostics and `hoi doctor` explain it."""

import re
import sys

import cv2
import numpy as np
import yaml
from hoi_msgs.msg import People
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
from std_msgs.msg import Header

from graph import wait_until
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.messages.images import encode_depth, encode_image, encode_intrinsics

GREY = np.full((48, 64, 3), 128, np.uint8)
INTRINSICS = Intrinsics((64, 48), np.array([[50, 0, 32], [0, 50, 24], [0, 0, 1.0]]), np.zeros(5))
CAMERAS = {
    "misspelt": {"source": "/plain/imgae"},
    "cloud": {"source": "/lidar/points"},
    "idle": {"source": "/idle/image"},
    "plain": {"source": "/plain/image"},
    "deep": {"source": "/deep/image", "depth": "/raw/depth"},
}
OF_CAMERAS = [
    r"/plain/imgae .* no publisher: start one, or name another .*image topics: .*/plain/image",
    r"/plain/imgae .* ROS_DOMAIN_ID is \d+, and traffic is kept on this host: .*=SUBNET",
    r"/lidar/points .* carries sensor_msgs/msg/PointCloud2: name a topic of sensor_msgs/msg/Image",
    r"/idle/image .* probe \(best_effort\).*--ipc=host; best-effort QoS .* make it reliable",
    r"plain: no position, because the camera has no calibration: run `hoi calibrate`",
    r"deep: .* no transform from 'map' to 'optical'.* run `hoi calibrate`",
    r"no depth from /raw/depth: .* is not aligned with colour .*align_depth.enable:=true",
]
OF_THE_GRAPH = [
    r"/clock stands still: play the bag with --clock",
    r"probe receives nothing on /hoi/people: .*transient local.* change that node's QoS",
]


def doctor(graph, *arguments):
    program = graph.run(sys.executable, "-m", "hoi_bringup", "doctor", *arguments)
    return program.wait(), program.output


def unsaid(patterns, text):
    return [pattern for pattern in patterns if not re.search(pattern, text)]


def drive(graph):
    """Drivers that go with `CAMERAS`."""
    probe = graph.probe
    probe.create_publisher(PointCloud2, "/lidar/points", 1)
    probe.create_publisher(Image, "/idle/image", qos_profile_sensor_data)
    probe.create_publisher(CameraInfo, "/deep/camera_info", LATCHED).publish(
        encode_intrinsics(INTRINSICS)
    )
    streams = [
        (probe.create_publisher(Image, "/raw/depth", 1), encode_depth(np.ones((48, 64))), "depth"),
        (probe.create_publisher(Image, "/plain/image", 1), encode_image(GREY), "optical"),
        (probe.create_publisher(Image, "/deep/image", 1), encode_image(GREY), "optical"),
    ]

    def send():
        now = stamp(probe.get_clock().now().nanoseconds * 1e-9)
        for publisher, message, frame in streams:
            message.header = Header(stamp=now, frame_id=frame)
            publisher.publish(message)

    probe.create_timer(0.3, send)


def test_all_three_say_why_nothing_comes_out_and_what_to_do(graph):
    drive(graph)
    site = graph.folder / "site.yaml"
    site.write_text(yaml.safe_dump({"cameras": CAMERAS}))
    code, without_graph = doctor(graph, "--site", site)
    assert (code, unsaid([*OF_CAMERAS, "graph: none is running"], without_graph)) == (1, [])

    statuses, every = graph.statuses(), OF_CAMERAS + OF_THE_GRAPH
    graph.collect(People, "/hoi/people", LATCHED)
    launch = graph.launch("site", site=site, central="fusion", processes="host", use_sim_time=True)
    messages = lambda: "\n".join(each.message for each in list(statuses.values()))  # noqa: E731
    wait_until(lambda: not unsaid(every, messages()), "every cause in /diagnostics")
    assert unsaid(every, launch.output) == []
    code, with_graph = doctor(graph)
    assert (code, unsaid(every, with_graph)) == (1, [])
    assert not [name for name in statuses if "doctor" in name]


def test_all_three_name_a_missing_model(graph):
    cause = ["gone is not a model: that is a folder with a model.json, as `hoi train`"]
    statuses, photo = graph.statuses(), graph.folder / "grey.png"
    cv2.imwrite(str(photo), GREY)
    code, findings = doctor(graph, photo, "--model", "gone")
    assert (code, unsaid([*cause, "ok +grey.png: gives 64x48 images"], findings)) == (1, [])

    def last_words():
        """The node waits only briefly to be discovered, which on a busy machine can fall short."""
        node = graph.nodes("classifier", model="gone")
        assert (node.wait(), unsaid(cause, node.output)) == (2, [])
        return statuses.get("/hoi/camera/classifier")

    status = wait_until(last_words, "its last words")
    assert (status.level, unsaid(cause, status.message)) == (status.ERROR, [])
