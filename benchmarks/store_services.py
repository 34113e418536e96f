"""How long the map node's services hold up its process, on the store that store.py keeps.

./hoi exec python benchmarks/store_services.py FOLDER
"""

import resource
import sys
import time
from pathlib import Path

import rclpy
from hoi_msgs import srv
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from hoi_mapping.nodes.map_node import MapNode
from hoi_perception.nodes.messages.fields import stamp
from simulated_building import FIRST_DAY

TICK_S = 0.01
CALLS = (
    ("zone_use", srv.ZoneUse, 31, ""),
    ("zone_use", srv.ZoneUse, 365, ""),
    ("zone_use", srv.ZoneUse, 3650, ""),
    ("zone_use", srv.ZoneUse, 3650, "week"),
    ("occupancy", srv.Occupancy, 31, ""),
    ("past_episodes", srv.PastEpisodes, 3650, ""),
    ("usual_places", srv.UsualPlaces, 3650, ""),
)


def main(store: Path) -> None:
    node, caller = MapNode({"store": store}), Node("caller")
    executor, own = SingleThreadedExecutor(), SingleThreadedExecutor()
    executor.add_node(node)
    own.add_node(caller)
    node.trigger_configure()
    node.trigger_activate()
    for name, kind, days, by in CALLS:
        client = caller.create_client(kind, f"/hoi/{name}")
        client.wait_for_service()
        request = kind.Request(
            until=stamp(FIRST_DAY.timestamp() + days * 86400), **({"by": by} if by else {})
        )
        start_s, answer, steps_s = time.perf_counter(), client.call_async(request), []
        while not answer.done():
            before_s = time.perf_counter(), time.thread_time()
            executor.spin_once(TICK_S)
            steps_s.append((time.perf_counter() - before_s[0], time.thread_time() - before_s[1]))
            own.spin_once(0)
        wall_ms, cpu_ms = (max(each) * 1e3 for each in zip(*steps_s, strict=True))
        print(
            f"{name}, {days} days{by and f' by {by}'}: {time.perf_counter() - start_s:.2f} s,"
            f" {len(answer.result().rows) or answer.result().message} rows; the node's longest"
            f" step took {wall_ms:.0f} ms, {cpu_ms:.0f} ms of CPU",
            flush=True,
        )
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB, with the caller")
    node.trigger_deactivate()
    node.trigger_cleanup()


if __name__ == "__main__":
    rclpy.init()
    main(Path(sys.argv[1], "space.db"))
