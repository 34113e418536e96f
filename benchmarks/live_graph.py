"""Times the live ROS 2 graph from outside: this process is the camera driver and the subscriber.

    ./hoi exec python benchmarks/live_graph.py PERSON_CLIP EMPTY_ROOM_CLIP [--seconds 20]

Images are made 640x480 and sent at 30 Hz. The first clip plays forward and back; the second
gives its first frame, with sensor noise.
"""

import argparse
import itertools
import json
import tempfile
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from sensor_msgs.msg import Image

from hoi_perception.nodes.messages.images import encode_image
from hoi_perception.sources.open import open_source
from live_driver import SIZE, Camera, cpu_s, launched, memory_mb, play, spinning_node, warm_up

RATE_HZ = 30


def images(path: Path, count: int) -> list[Any]:
    with open_source(str(path)) as source:
        return [cv2.resize(frame.image, SIZE) for frame in itertools.islice(source, count)]


def measure(
    title: str,
    pid: int,
    cameras: list[Camera],
    images: list[Image],
    span_s: float,
    rate_hz: int = RATE_HZ,
) -> None:
    feeds = dict.fromkeys(cameras, images)
    warm_up(feeds, rate_hz)
    start_s, before_s = time.time(), cpu_s(pid)
    sent = play(feeds, rate_hz, span_s)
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
    parser.add_argument("--cameras", type=int, default=8, help="for the last row, at 15 Hz")
    options = parser.parse_args()
    forward = [encode_image(image) for image in images(options.person, 90)]
    moving = forward + forward[::-1]
    [room] = images(options.empty, 1)
    noises = np.random.default_rng(0).normal(0, 2, (8, *room.shape))
    still = [encode_image((room + noise).clip(0, 255).astype(np.uint8)) for noise in noises]

    with spinning_node() as node:
        one, *two = (Camera(node, name) for name in ("camera", "camera1", "camera2"))
        with launched("one_camera", f"source:={one.topic}") as pid:
            measure("One camera, one person", pid, [one], moving, options.seconds)
            measure("One camera, an empty, still room", pid, [one], still, options.seconds)
        sources = (f"source{number}:={camera.topic}" for number, camera in enumerate(two, 1))
        with launched("two_cameras", *sources, "processes:=host") as pid:
            measure("Two cameras, one set of models", pid, two, moving, options.seconds)
        many = [Camera(node, f"room{number}") for number in range(options.cameras)]
        with tempfile.TemporaryDirectory() as folder:
            site = Path(folder, "site.yaml")
            site.write_text(json.dumps({"cameras": {c.name: {"source": c.topic} for c in many}}))
            with launched("site", f"site:={site}", "processes:=host") as pid:
                measure(f"{len(many)} cameras", pid, many, moving[::2], options.seconds, 15)


if __name__ == "__main__":
    main()
