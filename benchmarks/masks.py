"""Times how soon a keepout mask follows a person, over DDS, on a 100 x 100 m map at 5 cm.

The robot node runs in a process of its own. The clock runs from publishing the people to
receiving the mask that shows them.

    ./hoi exec python benchmarks/masks.py
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import cv2
import numpy as np
import rclpy
from hoi_msgs import msg
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from hoi_bringup.nodes.dds import choose_profile
from hoi_mapping.nodes.messages.conversions import encode_people, encode_transforms
from hoi_mapping.nodes.messages.rasters import decode_raster
from hoi_mapping.records import Activity, FusedPerson, People
from hoi_mapping.robot.masks import RIM
from hoi_perception.geometry.transforms import Transform
from hoi_perception.nodes.base.pubsub import LATCHED

CHANGES = 30
NAV2 = "/hoi_benchmark"
RULES = [{"do": "keep_away", "activity": "calling"}, {"do": "slow_down", "activity": "working"}]


def write_map(folder: Path) -> Path:
    """A hundred rooms with a door in each wall."""
    image = np.full((2000, 2000), 254, dtype=np.uint8)
    has_wall = np.arange(2000) % 200 > 30
    image[::200, has_wall] = image[has_wall, ::200] = 0
    cv2.imwrite(str(folder / "map.png"), image)
    entries = {"image": "map.png", "resolution": 0.05, "origin": [0, 0, 0], "negate": 0}
    (folder / "map.yaml").write_text(
        json.dumps(entries | {"occupied_thresh": 0.65, "free_thresh": 0.196})
    )
    return folder / "map.yaml"


def measure(count: int) -> list[float]:
    """Every other one of `count` people is calling, the rest work, and all move at each change."""
    node = rclpy.create_node("mask_benchmark")
    masks: list[OccupancyGrid] = []
    node.create_subscription(OccupancyGrid, f"{NAV2}/keepout_filter_mask", masks.append, LATCHED)
    node.create_subscription(OccupancyGrid, f"{NAV2}/speed_filter_mask", lambda _: None, LATCHED)
    robot = {"benchmark_robot": Transform(np.eye(3), np.array([95.0, 95, 0]))}
    node.create_publisher(TFMessage, "/tf_static", LATCHED).publish(encode_transforms(robot, 0))
    publisher = node.create_publisher(msg.People, f"{NAV2}/people", 10)
    spin_until(node, lambda: masks and publisher.get_subscription_count())

    random, delays_s = np.random.default_rng(0), []
    doing = [(Activity(verb, None, 0.9, 0.0),) for verb in ("calling", "working")]
    for _ in range(CHANGES + 1):
        time.sleep(random.uniform(0.2, 0.3))
        places = random.uniform((5, 5, 0), (85, 85, 0), (count, 3))
        crowd = [
            FusedPerson(index, ("a",), place, 0.1, None, None, doing[index % 2])
            for index, place in enumerate(places)
        ]
        start_s = time.perf_counter()
        publisher.publish(encode_people(People(time.time(), tuple(crowd), ("a",))))
        spin_until(node, partial(shows, masks, places[0]))
        delays_s.append(time.perf_counter() - start_s)
        del masks[:-1]
    node.destroy_node()
    return delays_s[1:]


def spin_until(node: Node, condition: Callable[[], object]) -> None:
    deadline_s = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline_s:
            sys.exit("the robot node does not answer")
        rclpy.spin_once(node, timeout_sec=0.1)


def shows(masks: list[OccupancyGrid], place: np.ndarray) -> bool:
    mask = decode_raster(masks[-1])
    window, distances_m = mask.grid.window(place[:2], 1.4)
    return bool((mask.cells[window][distances_m < 1.4] >= RIM).all())


def main() -> None:
    choose_profile()
    rclpy.init()
    for count in (1, 50):
        with tempfile.TemporaryDirectory() as folder:
            parameters = {"map": write_map(Path(folder)), "rules": f"'{json.dumps(RULES)}'"}
            parameters |= {"nav2_namespace": NAV2, "base_frame": "benchmark_robot"}
            command = [sys.executable, "-m", "hoi_bringup.nodes.main", "robot", "--ros-args"]
            command += ["--log-level", "error", "-r", f"people:={NAV2}/people"]
            command += [
                word for pair in parameters.items() for word in ("-p", "{}:={}".format(*pair))
            ]
            with subprocess.Popen(command) as robot_node:
                try:
                    delays_ms = [delay_s * 1e3 for delay_s in measure(count)]
                finally:
                    robot_node.terminate()
        print(f"{count} people: median {median(delays_ms):.0f} ms, worst {max(delays_ms):.0f} ms")


if __name__ == "__main__":
    main()
