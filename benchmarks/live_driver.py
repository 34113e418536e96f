"""Acts as a live graph's camera drivers and subscriber, and measures its CPU and memory use."""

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

import rclpy
from hoi_msgs.msg import Interactions
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import Image

from hoi_bringup.nodes.dds import choose_profile
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.util.stamps import seconds

SIZE = (640, 480)
_ENVIRONMENT = dict(os.environ)
"""As it was before this process chose its own DDS profile."""


class Camera:
    """Sends images, and records each result's latency and number of people."""

    def __init__(self, node: Node, name: str) -> None:
        self.name, self.topic = name, f"/driver/{name}/image_raw"
        self.answers: list[tuple[float, float, int]] = []
        self._publisher = node.create_publisher(Image, self.topic, 1)
        node.create_subscription(Interactions, f"/hoi/{name}/interactions", self._note, 100)

    def send(self, image: Image) -> None:
        image.header.stamp = stamp(time.time())
        self._publisher.publish(image)

    def _note(self, message: Interactions) -> None:
        stamp_s = seconds(message.header.stamp)
        self.answers.append((stamp_s, time.time() - stamp_s, len(message.people)))


@contextmanager
def spinning_node() -> Iterator[Node]:
    choose_profile()
    rclpy.init()
    node, executor = Node("driver"), SingleThreadedExecutor()
    executor.add_node(node)
    spinner = threading.Thread(target=executor.spin)
    spinner.start()
    try:
        yield node
    finally:
        executor.shutdown()
        spinner.join()
        rclpy.try_shutdown()


@contextmanager
def launched(*arguments: str) -> Iterator[int]:
    """Gives the launcher's process id."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "hoi_bringup", "launch", *arguments]
        launcher = subprocess.Popen(command, cwd=folder, env=_ENVIRONMENT)
        try:
            yield launcher.pid
        finally:
            launcher.send_signal(signal.SIGINT)
            launcher.wait()


def family(pid: int) -> list[Path]:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [Path("/proc", str(each)) for each in (pid, *children)]


def cpu_s(pid: int) -> float:
    return used_s(family(pid))


def used_s(processes: list[Path]) -> float:
    fields = [(each / "stat").read_text().rpartition(")")[2].split() for each in processes]
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def memory_mb(pid: int) -> float:
    """Proportional set size, so that shared libraries count once."""
    texts = [(each / "smaps_rollup").read_text() for each in family(pid)]
    return sum(int(text.partition("\nPss:")[2].split()[0]) for text in texts) * 1024 / 1e6


def play(feeds: dict[Camera, list[Image]], rate_hz: float, duration_s: float) -> int:
    """Cameras take turns, evenly spaced, and loop. Returns how many images each sent."""
    count, start_s, turns = round(duration_s * rate_hz), time.monotonic(), list(feeds.items())
    for tick in range(count * len(turns)):
        time.sleep(max(0, start_s + tick / len(turns) / rate_hz - time.monotonic()))
        camera, images = turns[tick % len(turns)]
        camera.send(images[round(time.time() * rate_hz) % len(images)])
    return count


def warm_up(feeds: dict[Camera, list[Image]], rate_hz: float) -> None:
    deadline_s = time.monotonic() + 120
    while not all(camera.answers for camera in feeds):
        if time.monotonic() > deadline_s:
            sys.exit("the graph gives no answers: try it with `hoi launch`")
        play(feeds, rate_hz, 0.5)
    play(feeds, rate_hz, 3)
