"""Runs the live ROS 2 graph for a long time, and watches its memory, delay, drops and store.

    ./hoi exec python benchmarks/soak.py CLIP [CLIP...] [--minutes 30]

Two cameras share one set of models. Each loops through the clips, half a round apart, at 640x480
and 15 Hz. Their lenses and poses are made up, so that people get positions and the map fills.
"""

import argparse
import os
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import yaml
from hoi_msgs.msg import InteractionEvent, People
from rclpy.node import Node
from sensor_msgs.msg import Image

from hoi_bringup import demo
from hoi_mapping.store.reader import read_store
from hoi_mapping.store.schema import PRESENCE
from hoi_perception.nodes.messages.images import encode_image
from hoi_perception.sources.open import open_source
from hoi_perception.util.stamps import seconds
from live_driver import (
    SIZE,
    Camera,
    cpu_s,
    family,
    launched,
    memory_mb,
    play,
    spinning_node,
    warm_up,
)

RATE_HZ, ROWS = 15, 10
HEADINGS = "Minute|MB|Files|Threads|Cores used|Load|Dropped|Median ms|p95 ms|Worst ms|People"


class Witness:
    """Keeps its own record of what the store should hold."""

    def __init__(self, node: Node) -> None:
        self.episodes: set[tuple[int, str, float]] = set()
        self.head_counts: list[tuple[float, int]] = []
        node.create_subscription(InteractionEvent, "/hoi/events", self._on_event, 1000)
        node.create_subscription(People, "/hoi/people", self._on_people, 1000)

    def _on_event(self, event: InteractionEvent) -> None:
        self.episodes.add((event.person, event.verb, seconds(event.start)))

    def _on_people(self, people: People) -> None:
        self.head_counts.append((seconds(people.header.stamp), len(people.people)))


def footage(clip: Path) -> list[Image]:
    with open_source(str(clip)) as source:
        by_tick = {
            int(each.time_s * RATE_HZ + 0.25): cv2.resize(each.image, SIZE) for each in source
        }
    return [encode_image(image) for image in by_tick.values()]


def write_site(folder: Path, topics: dict[str, str]) -> Path:
    examples = Path(demo.__file__).parent
    cameras = {
        name: {
            "source": topic,
            "calibration": str(examples / "call_intrinsics.yaml"),
            "pose": {"xyz": [x_m, 6.5, 1.2], "quaternion_xyzw": [0, 0.7604, -0.6494, 0]},
        }
        for (name, topic), x_m in zip(topics.items(), (2, 8), strict=True)
    }
    site = {"cameras": cameras, "map": str(examples / "map.yaml"), "store": {"path": "space.db"}}
    (folder / "site.yaml").write_text(yaml.safe_dump(site))
    return folder / "site.yaml"


def entries(pid: int, folder: str) -> int:
    return sum(len(list((process / folder).iterdir())) for process in family(pid))


def soak(pid: int, feeds: dict[Camera, list[Image]], minutes: float) -> None:
    print(f"| {HEADINGS.replace('|', ' | ')} |\n{'|---' * len(HEADINGS.split('|'))}|")
    for row in range(1, ROWS + 1):
        start_s, before_s = time.time(), cpu_s(pid)
        sent = play(feeds, RATE_HZ, minutes * 60 / ROWS) * len(feeds)
        end_s, used_s = time.time(), cpu_s(pid) - before_s
        play(feeds, RATE_HZ, 1)  # The last answers arrive meanwhile.
        answers = [each for one in feeds for each in one.answers if start_s <= each[0] <= end_s]
        if not answers:
            sys.exit("the graph has stopped answering")
        _, delays_s, people = np.array(answers).T
        cells = [
            f"{minutes * row / ROWS:.3g}",
            f"{memory_mb(pid):.0f}",
            f"{entries(pid, 'fd')} | {entries(pid, 'task')}",
            f"{used_s / (end_s - start_s):.2f} | {os.getloadavg()[0]:.0f}",
            f"{1 - len(answers) / sent:.1%}",
            *(f"{delay_ms:.0f}" for delay_ms in np.percentile(delays_s * 1000, [50, 95, 100])),
            f"{people.mean():.2f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def check_store(path: Path, witness: Witness) -> bool:
    with closing(sqlite3.connect(path)) as connection:
        [integrity] = connection.execute("PRAGMA integrity_check").fetchone()
        [stored_s] = connection.execute(
            "SELECT total(seconds) FROM dwell WHERE layer = ?", [PRESENCE]
        ).fetchone()
    with read_store(path) as store:
        stored = [(person, verb, start_s) for _, person, verb, _, start_s, *_ in store.episodes()]
    found = sum(
        any(heard[:2] == each[:2] and abs(heard[2] - each[2]) < 0.01 for each in stored)
        for heard in witness.episodes
    )
    times_s, counts = np.array(witness.head_counts).T
    heard_s = counts[1:] @ np.diff(times_s)
    print(
        f"Store: {path.stat().st_size / 1000:.0f} kB, integrity {integrity};"
        f" {len(stored)} episodes, with {found} of the {len(witness.episodes)} that were published;"
        f" {stored_s:.0f} person-seconds, against {heard_s:.0f} published"
    )
    is_whole = found == len(witness.episodes) and abs(stored_s - heard_s) <= 0.01 * heard_s + 2
    return integrity == "ok" and is_whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--minutes", type=float, default=30)
    options = parser.parse_args()
    images = [image for clip in options.clips for image in footage(clip)]
    half = len(images) // 2
    with tempfile.TemporaryDirectory() as folder, spinning_node() as node:
        left, right, witness = Camera(node, "left"), Camera(node, "right"), Witness(node)
        feeds = {left: images, right: images[half:] + images[:half]}
        site = write_site(Path(folder), {"left": left.topic, "right": right.topic})
        with launched("site", f"site:={site}", "processes:=host") as pid:
            warm_up(feeds, RATE_HZ)
            processes = family(pid)
            soak(pid, feeds, options.minutes)
            if family(pid) != processes:
                sys.exit("a process was restarted")
        if not check_store(site.with_name("space.db"), witness):
            sys.exit("the store differs from what was published")


if __name__ == "__main__":
    main()
