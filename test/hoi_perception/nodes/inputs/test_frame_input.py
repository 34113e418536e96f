import itertools
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import Quaternion, Transform, TransformStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from graph import wait_until
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.inputs.frame_input import FrameInput
from hoi_perception.nodes.inputs.intrinsics_and_depth import IntrinsicsAndDepth
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.messages.images import encode_depth, encode_image, encode_intrinsics
from hoi_perception.settings import Settings
from namespaces import in_namespace
from video_writing import video_packets

RED = np.full((48, 64, 3), (0, 0, 255), np.uint8)
INTRINSICS = Intrinsics((64, 48), np.array([[50, 0, 32], [0, 50, 24], [0, 0, 1.0]]), np.zeros(5))
RELIABLE = QoSProfile(depth=1)
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
TOPICS = {"image": "/cam/image_raw", "camera_info": "/cam/camera_info"}
PROFILE = Path(__file__).parents[4] / "config" / "fastdds.xml"
LARGE_DRIVER = """
import array, signal, sys, rclpy
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Image
rclpy.init()
signal.signal(signal.SIGINT, signal.SIG_DFL)  # rclpy's own shutdown sometimes hangs.
node = rclpy.create_node("driver")
qos = QoSProfile(depth=1, reliability=int(sys.argv[1]))
images = node.create_publisher(Image, "/cam/image_raw", qos)
image = Image(width=1280, height=720, step=3840, encoding="bgr8")
image.data = array.array("B", bytes(3840 * 720))
def send(header):
    image.header = header
    images.publish(image)
node.create_subscription(type(image.header), "/shutter", send, 1)
rclpy.spin(node)
"""


class Eye(ManagedNode[Settings]):
    kind, settings_type = "eye", Settings

    def advertise(self):
        self.input, self.seen = FrameInput(self), []

    def activate(self):
        self.input.open(
            lambda *both: self.seen.append(both), lambda: IntrinsicsAndDepth(self, None)
        )

    def problems(self):
        return self.input.problems()

    def complaints(self):
        return "; ".join(problem.text for problem in self.problems())


def watching(graph, **topics):
    eye = Eye(context=graph.context, remappings=TOPICS | topics)
    graph.host(eye)
    return eye


def stamped(message, time_s=100.0):
    message.header = Header(stamp=stamp(time_s), frame_id="optical")
    return message


def send_until(condition, *pairs):
    def has_worked():
        for publisher, message in pairs:
            publisher.publish(message)
        return condition()

    return wait_until(has_worked, "the frames to have their effect")


@pytest.mark.parametrize("policies", [[RELIABLE], [BEST_EFFORT], [RELIABLE, BEST_EFFORT]])
def test_it_receives_from_every_driver_that_was_there_first(graph, policies):
    drivers = [graph.probe.create_publisher(Image, TOPICS["image"], qos) for qos in policies]
    eye = watching(graph)
    for time_s, driver in enumerate(drivers, 1):
        image = driver, stamped(encode_image(RED), time_s)
        send_until(lambda t=time_s: eye.seen and eye.seen[-1][0].time_s == t, image)
    [asked] = graph.probe.get_subscriptions_info_by_topic(TOPICS["image"])
    assert asked.qos_profile.reliability == policies[-1].reliability


def test_it_follows_a_driver_that_restarts_with_another_reliability(graph):
    eye = watching(graph)
    for time_s, qos in enumerate([RELIABLE, BEST_EFFORT, RELIABLE], 1):
        publisher = graph.probe.create_publisher(Image, TOPICS["image"], qos)

        def has_subscribers(time_s=time_s, qos=qos):
            asked = graph.probe.get_subscriptions_info_by_topic(TOPICS["image"])
            is_matched = [each.qos_profile.reliability for each in asked] == [qos.reliability]
            return is_matched and eye.seen and eye.seen[-1][0].time_s == time_s

        send_until(has_subscribers, (publisher, stamped(encode_image(RED), time_s)))
        graph.probe.destroy_publisher(publisher)
    frame, header = eye.seen[-1]
    assert (frame.image == RED).all()
    assert header.frame_id == "optical"


@pytest.mark.parametrize("reliability", ["RELIABLE", "BEST_EFFORT"])
def test_every_large_image_arrives_from_another_process(graph, reliability):
    eye, policy = watching(graph), ReliabilityPolicy[reliability]
    profile = {"FASTRTPS_DEFAULT_PROFILES_FILE": PROFILE} if reliability == "BEST_EFFORT" else {}
    graph.run(sys.executable, "-c", LARGE_DRIVER, int(policy), **profile)
    shutter = graph.probe.create_publisher(Header, "/shutter", 1)

    def is_adapted():
        asked = graph.probe.get_subscriptions_info_by_topic(TOPICS["image"])
        return [each.qos_profile.reliability for each in asked] == [policy]

    wait_until(is_adapted, "the subscription")
    eye.seen.clear()
    send_until(lambda: len(eye.seen) > 2, (shutter, Header(stamp=stamp(1))))
    for time_s in range(2, 22):
        shutter.publish(Header(stamp=stamp(time_s)))
        wait_until(lambda time_s=time_s: eye.seen[-1][0].time_s == time_s, f"image {time_s}")


@pytest.mark.usefixtures("short_timeout")
def test_a_driver_with_shared_memory_of_its_own_is_told_from_an_idle_one(graph):
    # With `exec`, the driver itself gets the signal that ends it.
    container = in_namespace("mount", 'mount -t tmpfs none /dev/shm && exec "$@"')
    graph.run(*container, sys.executable, "-c", LARGE_DRIVER, int(ReliabilityPolicy.RELIABLE))
    eye = watching(graph)
    cause = "(reliable) are listed, but not even their names arrive, so they probably use shared"
    wait_until(lambda: cause in eye.complaints(), "the diagnosis")


@pytest.mark.parametrize("named", ["/cam/image_raw", "/cam/image_raw/compressed"])
def test_it_finds_the_compressed_topic(graph, named):
    eye = watching(graph, image=named)
    publisher = graph.probe.create_publisher(CompressedImage, "/cam/image_raw/compressed", 1)
    message = CompressedImage(format="png", data=cv2.imencode(".png", RED)[1].tobytes())
    send_until(lambda: eye.seen, (publisher, stamped(message)))
    assert (eye.seen[0][0].image == RED).all()


def test_a_bad_frame_is_dropped_and_a_missing_stamp_is_replaced(graph, capfd):
    eye = watching(graph)
    publisher = graph.probe.create_publisher(Image, TOPICS["image"], 1)
    short = Image(width=64, height=48, encoding="bgr8", step=192, data=b"abc")
    send_until(lambda: "3 bytes" in eye.complaints(), (publisher, short))
    assert eye.input.unreadable
    send_until(lambda: eye.seen, (publisher, encode_image(RED)))
    frame, header = eye.seen[0]
    assert frame.time_s > 1e9
    assert header.stamp.sec == int(frame.time_s)
    statuses = graph.statuses()
    for _ in range(2):
        statuses.clear()
        send_until(lambda: statuses, (publisher, short), (publisher, encode_image(RED)))
    log = capfd.readouterr().err
    assert (log.count("3 bytes"), log.count("no stamps")) == (1, 1)


@pytest.mark.usefixtures("short_timeout")
def test_a_timeout_names_the_topic_its_publishers_and_the_alternatives(graph):
    eye = watching(graph)
    graph.probe.create_publisher(Image, "/usb_cam/image_raw", 1)
    wait_until(lambda: "image topics: /usb_cam/image_raw" in eye.complaints(), "the advice")
    assert "nothing on /cam/image_raw" in eye.complaints()
    assert "no publisher" in eye.complaints()
    graph.probe.create_publisher(Image, TOPICS["image"], BEST_EFFORT)
    wait_until(lambda: "probe (best_effort)" in eye.complaints(), "the publisher")
    assert "shared memory" in eye.complaints()


@pytest.mark.usefixtures("short_timeout")
def test_one_camera_info_is_enough_and_late_depth_costs_only_the_depth(graph):
    graph.probe.create_publisher(CameraInfo, TOPICS["camera_info"], LATCHED).publish(
        encode_intrinsics(INTRINSICS)
    )
    eye = watching(graph, depth_image="/cam/depth")
    images = graph.probe.create_publisher(Image, TOPICS["image"], 1)
    depths = graph.probe.create_publisher(Image, "/cam/depth", 1)
    depth = depths, stamped(encode_depth(np.full((48, 64), 2.5)))
    has_depth = lambda: eye.seen and eye.seen[-1][0].depth_m is not None  # noqa: E731
    send_until(has_depth, depth, (images, stamped(encode_image(RED))))
    frame = eye.seen[-1][0]
    assert (frame.depth_m == 2.5).all()
    assert (frame.intrinsics.matrix == INTRINSICS.matrix).all()

    later = images, stamped(encode_image(RED), 102.0)
    send_until(lambda: "2.0 s earlier" in eye.complaints(), depth, later)
    assert (eye.seen[-1][0].time_s, eye.seen[-1][0].depth_m) == (102, None)


def test_two_nodes_of_one_process_share_one_subscription_and_one_image(graph):
    class Other(Eye):
        kind = "other"

    eyes = [kind(context=graph.context, remappings=TOPICS) for kind in (Eye, Other)]
    graph.host(*eyes)
    publisher = graph.probe.create_publisher(Image, TOPICS["image"], 1)
    send_until(lambda: all(eye.seen for eye in eyes), (publisher, stamped(encode_image(RED))))
    assert eyes[0].seen[0][0] is eyes[1].seen[0][0]
    assert graph.probe.count_subscribers(TOPICS["image"]) <= 1


def test_an_image_waits_for_depth_that_comes_just_behind_it(graph):
    info = graph.probe.create_publisher(CameraInfo, TOPICS["camera_info"], LATCHED)
    info.publish(encode_intrinsics(INTRINSICS))
    eye = watching(graph, depth_image="/cam/depth")
    images = graph.probe.create_publisher(Image, TOPICS["image"], 1)
    depths = graph.probe.create_publisher(Image, "/cam/depth", 1)
    seconds = itertools.count(1)

    def has_its_own_depth():
        time_s = next(seconds)
        images.publish(stamped(encode_image(RED), time_s))
        time.sleep(0.05)
        depths.publish(stamped(encode_depth(np.full((48, 64), time_s)), time_s))
        paired = [frame for frame, _ in eye.seen if frame.depth_m is not None]
        assert all((frame.depth_m == frame.time_s).all() for frame in paired)
        return len(paired) > 5

    wait_until(has_its_own_depth, "images with depth")


@pytest.mark.usefixtures("short_timeout")
def test_stamps_that_stand_still_are_reported(graph):
    eye = watching(graph)
    images = graph.probe.create_publisher(Image, TOPICS["image"], 1)
    send_until(lambda: "one stamp" in eye.complaints(), (images, stamped(encode_image(RED))))
    send_until(lambda: "one stamp" not in eye.complaints(), (images, encode_image(RED)))


@pytest.mark.usefixtures("short_timeout")
def test_images_go_on_without_depth_or_with_a_wrong_calibration(graph):
    infos = graph.probe.create_publisher(CameraInfo, TOPICS["camera_info"], 1)
    images = graph.probe.create_publisher(Image, TOPICS["image"], 1)
    eye = watching(graph, depth_image="/cam/absent")

    def intrinsics_once_it_says(text, size=(64, 48)):
        image = images, encode_image(cv2.resize(RED, size))
        send_until(lambda: text in eye.complaints(), image)
        eye.seen.clear()
        send_until(lambda: eye.seen, image)
        assert eye.seen[-1][0].depth_m is None
        return eye.seen[-1][0].intrinsics

    infos.publish(CameraInfo(width=64, height=48))
    assert intrinsics_once_it_says("needs the colour camera's calibration") is None
    infos.publish(encode_intrinsics(INTRINSICS))  # Once, with no stamp, and not latched.
    assert intrinsics_once_it_says("no depth image has arrived").matrix[0, 0] == 50
    assert intrinsics_once_it_says("rescaled the calibration", (128, 96)).matrix[0, 0] == 100
    assert intrinsics_once_it_says("no position, because", (128, 48)) is None


def test_a_stamp_out_of_order_does_not_turn_time_back_but_a_new_lap_does(graph):
    images = graph.probe.create_publisher(Image, TOPICS["image"], 1)
    eye = watching(graph)
    for stamp_s, time_s in ((100, 100), (99.75, 100), (100.5, 100.5), (90, 90)):
        image = images, stamped(encode_image(RED), stamp_s)
        send_until(lambda p=image: eye.seen and eye.seen[-1][1] == p[1].header, image)
        assert eye.seen[-1][0].time_s == time_s


@pytest.mark.usefixtures("short_timeout")
def test_a_burst_of_video_packets_loses_no_frame(graph):
    publisher = graph.probe.create_publisher(CompressedImage, "/cam/image_raw/compressed", 30)
    eye = watching(graph)
    images = [np.full((48, 64, 3), 10 * number, np.uint8) for number in range(20)]
    packets = [
        stamped(CompressedImage(format="h264", data=data), 100 + number)
        for number, data in video_packets(images, keyframe_every=20)
    ]
    send_until(lambda: "has no keyframe" in eye.complaints(), (publisher, packets[1]))
    for packet in packets:
        publisher.publish(packet)
    wait_until(lambda: len(eye.seen) == 20, "every frame")
    shown = [(frame.time_s - 100, round(frame.image.mean() / 10)) for frame, _ in eye.seen]
    assert shown == [(number, number) for number in range(20)]


def test_each_resolution_keeps_its_own_camera_info(graph):
    infos = graph.probe.create_publisher(CameraInfo, TOPICS["camera_info"], 10)
    images = graph.probe.create_publisher(Image, TOPICS["image"], 1)
    eye, wide = watching(graph), INTRINSICS.resized((128, 48))

    def has_its_own(intrinsics):
        frame = eye.seen and eye.seen[-1][0]
        return frame and frame.intrinsics and frame.intrinsics.size == intrinsics.size

    for intrinsics, is_sent in ((INTRINSICS, True), (wide, True), (INTRINSICS, False)):
        image = images, stamped(encode_image(cv2.resize(RED, intrinsics.size)))
        info = [(infos, encode_intrinsics(intrinsics))] * is_sent
        send_until(lambda each=intrinsics: has_its_own(each), *info, image)


def test_static_tf_says_which_way_is_up(graph):
    mount = TransformStamped(
        header=Header(frame_id="base_link"),
        child_frame_id="optical",
        transform=Transform(rotation=Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)),
    )
    graph.probe.create_publisher(TFMessage, "/tf_static", LATCHED).publish(
        TFMessage(transforms=[mount])
    )
    images, eye = graph.probe.create_publisher(Image, TOPICS["image"], 1), watching(graph)
    image = images, stamped(encode_image(RED))
    send_until(lambda: eye.seen and eye.seen[-1][0].up_camera is not None, image)
    assert eye.seen[-1][0].up_camera.tolist() == [0, -1, 0]
