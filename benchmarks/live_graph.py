"""Times the live ROS 2 graph from outside: this process is the camera driver and the listener.

    ./hoi exec python benchmarks/live_graph.py PERSON_CLIP EMPTY_ROOM_CLIP [--seconds 20]

Pictures are made 640x480 and sent at 30 Hz. The first clip plays forward and back; the second
gives its first frame, with sensor noise.
"""

import argparse
import itertools
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rclpy
from hoi_msgs.msg import Interactions
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import Image

from hoi_bringup.nodes.dds import choose_profile
from hoi_perception.nodes.fields import seconds, stamp
from hoi_perception.nodes.image_messages import encode_image
from hoi_perception.sources.open import open_source

RATE_HZ, SIZE, WARM_UP_S = 30, (640, 480), 3.0


class Camera:
    """Sends pictures, and notes the delay and the head count of each answer."""

    def __init__(self, node: Node, name: str) -> None:
        self.topic = f"/driver/{name}/image_raw"
        self.answers: list[tuple[float, float, int]] = []
        self._publisher = node.create_publisher(Image, self.topic, 1)
        node.create_subscription(Interactions, f"/hoi/{name}/interactions", self._note, 100)

    def send(self, image: Image) -> None:
        image.header.stamp = stamp(time.time())
        self._publisher.publish(image)

    def _note(self, message: Interactions) -> None:
        stamp_s = seconds(message.header.stamp)
        self.answers.append((stamp_s, time.time() - stamp_s, len(message.people)))


def pictures(path: Path, count: int) -> list[Any]:
    with open_source(str(path)) as source:
        return [cv2.resize(frame.image, SIZE) for frame in itertools.islice(source, count)]


@contextmanager
def launched(*arguments: str, environment: dict[str, str]) -> Iterator[int]:
    """Gives the launcher's process id."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "hoi_bringup", "launch", *arguments]
        launcher = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        try:
            yield launcher.pid
        finally:
            launcher.send_signal(signal.SIGINT)
            launcher.wait()


def family(pid: int) -> list[Path]:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [Path("/proc", str(each)) for each in (pid, *children)]


def cpu_s(pid: int) -> float:
    fields = [(each / "stat").read_text().rpartition(")")[2].split() for each in family(pid)]
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def memory_mb(pid: int) -> float:
    """Proportional set size, so that shared libraries count once."""
    texts = [(each / "smaps_rollup").read_text() for each in family(pid)]
    return sum(int(text.partition("\nPss:")[2].split()[0]) for text in texts) * 1024 / 1e6


def play(cameras: list[Camera], images: list[Image], duration_s: float) -> int:
    """Cameras take turns, evenly spaced. Returns how many pictures each sent."""
    count, start_s = round(duration_s * RATE_HZ), time.monotonic()
    for tick in range(count * len(cameras)):
        time.sleep(max(0, start_s + tick / len(cameras) / RATE_HZ - time.monotonic()))
        cameras[tick % len(cameras)].send(images[round(time.time() * RATE_HZ) % len(images)])
    return count


def measure(
    title: str, pid: int, cameras: list[Camera], images: list[Image], span_s: float
) -> None:
    deadline_s = time.monotonic() + 120
    while not all(camera.answers for camera in cameras):
        if time.monotonic() > deadline_s:
            sys.exit("the graph gives no answers: try it with `hoi launch`")
        play(cameras, images, 0.5)
    play(cameras, images, WARM_UP_S)
    start_s, before_s = time.time(), cpu_s(pid)
    sent = play(cameras, images, span_s)
    share = (cpu_s(pid) - before_s) / (time.time() - start_s)
    time.sleep(0.3)
    print(f"{title}: {share:.1%} of one core, {memory_mb(pid):.0f} MB")
    for camera in cameras:
        _, delays_s, people = np.array([each for each in camera.answers if each[0] >= start_s]).T
        median_ms, p95_ms = np.percentile(delays_s * 1000, [50, 95])
        print(
            f"  {len(delays_s) / span_s:.1f} fps, {len(delays_s) / sent:.1%} answered,"
            f" median {median_ms:.1f} ms, p95 {p95_ms:.1f} ms, {people.mean():.2f} people"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("person", type=Path)
    parser.add_argument("empty", type=Path)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    forward = [encode_image(picture) for picture in pictures(options.person, 90)]
    moving = forward + forward[::-1]
    [room] = pictures(options.empty, 1)
    noises = np.random.default_rng(0).normal(0, 2, (8, *room.shape))
    still = [encode_image((room + noise).clip(0, 255).astype(np.uint8)) for noise in noises]

    environment = dict(os.environ)
    choose_profile()
    rclpy.init()
    node, executor = Node("driver"), SingleThreadedExecutor()
    one, *two = (Camera(node, name) for name in ("camera", "camera1", "camera2"))
    executor.add_node(node)
    spinner = threading.Thread(target=executor.spin)
    spinner.start()
    try:
        with launched("one_camera", f"source:={one.topic}", environment=environment) as pid:
            measure("One camera, one person", pid, [one], moving, options.seconds)
            measure("One camera, an empty, still room", pid, [one], still, options.seconds)
        sources = (f"source{number}:={camera.topic}" for number, camera in enumerate(two, 1))
        with launched("two_cameras", *sources, "processes:=host", environment=environment) as pid:
            measure("Two cameras, one set of models", pid, two, moving, options.seconds)
    finally:
        executor.shutdown()
        spinner.join()
        rclpy.try_shutdown()


if __name__ == "__main__":
    main()
