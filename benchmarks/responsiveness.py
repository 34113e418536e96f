"""Times what must stay quick while inference is slow, and how soon Ctrl-C ends a launch.

    ROS_PYTHON_CHECK_FIELDS=1 ./hoi exec python benchmarks/responsiveness.py [--seconds 60]

The pose node runs in this process, with a stage that only sleeps. The launches are the real ones.
"""

import argparse
import os
import signal
import threading
import time
import timeit
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from hoi_msgs.msg import Bodies
from rcl_interfaces.srv import GetParameters
from rclpy.node import Node

from hoi_perception import records
from hoi_perception.nodes import pose_node
from hoi_perception.nodes.base.node_host import NodeHost
from hoi_perception.nodes.messages.images import encode_image
from hoi_perception.util.stamps import seconds
from live_driver import SIZE, Camera, launched, memory_mb, play, spinning_node, warm_up

RATE_HZ = 30
IMAGES = [encode_image(np.full((*SIZE[::-1], 3), grey, np.uint8)) for grey in (60, 180)]


@contextmanager
def slow_pose(camera: Camera, inference_s: float) -> Iterator[None]:
    def process(frame: records.Frame) -> records.Bodies:
        time.sleep(inference_s)
        return records.Bodies(frame.time_s, frame.size, (), np.empty((0, 0)), "", ())

    with patch.object(pose_node, "TrackingStage") as stage:
        stage.return_value.process = process
        host = NodeHost([pose_node.PoseNode(remappings={"image": camera.topic})])
        host.start()
    stopped = threading.Event()

    def spin() -> None:
        while not stopped.is_set():
            host.executor.spin_once(0.1)

    spinner = threading.Thread(target=spin)
    spinner.start()
    try:
        yield
    finally:
        stopped.set()
        spinner.join()
        host.stop()


def time_results(node: Node, camera: Camera, span_s: float) -> None:
    ages_s, figures = [], {}
    node.create_subscription(
        Bodies, "/hoi/bodies", lambda m: ages_s.append(time.time() - seconds(m.header.stamp)), 10
    )
    node.create_subscription(
        DiagnosticArray,
        "/diagnostics",
        lambda array: figures.update({each.key: each.value for each in array.status[0].values}),
        10,
    )
    with slow_pose(camera, 0.2):
        sent = play({camera: IMAGES}, RATE_HZ, 2)
        before_mb = memory_mb(os.getpid())
        sent += play({camera: IMAGES}, RATE_HZ, span_s)
        growth_mb = memory_mb(os.getpid()) - before_mb
        time.sleep(1.5)
    print(
        f"200 ms inference at {RATE_HZ} Hz: results are at most {max(ages_s) * 1000:.0f} ms old;"
        f" {sent} frames sent, {len(ages_s)} answered, {figures['frames_dropped']} counted as"
        f" dropped; memory {growth_mb:+.1f} MB"
    )


def time_answers(node: Node, camera: Camera) -> None:
    reports_s, calls_s = [], []
    node.create_subscription(
        DiagnosticArray, "/diagnostics", lambda _: reports_s.append(time.monotonic()), 10
    )
    client = node.create_client(GetParameters, "/hoi/pose/get_parameters")
    with slow_pose(camera, 2):
        client.wait_for_service(10)
        for _ in range(30):
            play({camera: IMAGES}, RATE_HZ, 0.2)
            start_s = time.monotonic()
            client.call(GetParameters.Request(names=["device"]), 10)
            calls_s.append(time.monotonic() - start_s)
    print(
        f"2 s inference: a parameter call takes at most {max(calls_s) * 1000:.0f} ms;"
        f" diagnostics are at most {(np.diff(reports_s).max() - 1) * 1000:.0f} ms late"
    )


def time_message() -> None:
    image = np.ones((1080, 1920, 3), np.uint8)
    took_s = np.median(timeit.repeat(lambda: encode_image(image), number=1, repeat=50))
    checks = "on" if os.environ.get("ROS_PYTHON_CHECK_FIELDS") == "1" else "off"
    print(f"A 1080p message, with field checks {checks}: {took_s * 1000:.1f} ms")


def time_exits(camera: Camera) -> None:
    for numbers in ([signal.SIGINT], [signal.SIGINT] * 2, [signal.SIGTERM]):
        took_s = {}
        for moment in ("load", "inference"):
            with launched("one_camera", f"source:={camera.topic}", "every_frame:=true") as pid:
                camera.answers.clear()
                if moment == "load":
                    time.sleep(2)
                else:
                    warm_up({camera: IMAGES}, RATE_HZ)
                start_s = time.monotonic()
                for number in numbers:
                    os.kill(pid, number)
                    time.sleep(0.05)
                os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
                took_s[moment] = time.monotonic() - start_s
        times = ", ".join(f"{each:.1f} s during {moment}" for moment, each in took_s.items())
        print(f"Exit after {' and '.join(number.name for number in numbers)}: {times}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    span_s = parser.parse_args().seconds
    time_message()
    with spinning_node() as node:
        camera = Camera(node, "camera")
        time_results(node, camera, span_s)
        time_answers(node, camera)
        time_exits(camera)


if __name__ == "__main__":
    main()
