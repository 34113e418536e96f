"""docs/nodes.md and docs/parameters.md against the running nodes, asked over DDS."""

import json
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
from rcl_interfaces.srv import DescribeParameters, ListParameters
from rclpy.qos import DurabilityPolicy
from sensor_msgs.msg import Image

from fused_people import record_morning
from graph import wait_until
from hoi_bringup.nodes.kinds import KINDS
from video_writing import write_video

DOCS = Path(__file__).parents[2] / "docs"
OF_ROS = re.compile("(rcl_interfaces|lifecycle_msgs|type_description_interfaces)/")
"""The types of what every lifecycle node has."""
OF_ALL = {"/diagnostics", "/hoi/ready", "/hoi/finished"}
EXTRAS = ("bag", "replay", "simulated_robot", "narrator", "ui")


def rows(page, heading):
    """Of the tables under a heading: each name in the first column, with the other cells."""
    section = (DOCS / page).read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]
    table = (line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `"))
    return {name: list(map(str.strip, rest)) for first, *rest in table for name in quoted(first)}


def quoted(cell):
    return re.findall("`(.+?)`", cell)


def as_in_the_manual(ends):
    """Types by name. An action counts once, by the service that takes its goals."""
    types = {}
    for name, [kind] in ends:
        name = name.removesuffix("/_action/send_goal")
        if not (OF_ROS.match(kind) or "/_action/" in name):
            name = name if name in OF_ALL else re.sub("^/hoi/(camera/)?", "", name)
            short = re.sub("/(msg|srv|action)/", "/", kind.removesuffix("_SendGoal"))
            types[re.sub("^layers/.*", "layers/NAME", name)] = short
    return types


def observed(probe):
    """What each node takes and gives, and the type of each of those."""
    flows, types = {}, {}
    for node in probe.get_node_names_and_namespaces():
        if node[0] not in ("probe", *EXTRAS):
            takes = as_in_the_manual(probe.get_subscriber_names_and_types_by_node(*node))
            gives = as_in_the_manual(
                probe.get_publisher_names_and_types_by_node(*node)
                + probe.get_service_names_and_types_by_node(*node)
                + probe.get_client_names_and_types_by_node(*node)
            )
            flows[node[0]] = [takes.keys() - OF_ALL, gives.keys() - OF_ALL]
            types |= takes | gives
    return flows, types


def test_the_running_nodes_are_those_of_the_manual(graph):
    clip, site = graph.folder / "clip.mp4", graph.folder / "site.yaml"
    write_video(clip, [np.full((48, 64, 3), 128, np.uint8)] * 5)
    record_morning(graph.folder / "space.db")
    robot = {"rules": [{"do": "keep_away", "activity": "calling"}, {"do": "slow_down"}]}
    site.write_text(json.dumps({"cameras": {"camera": {"source": clip.name}}, "robot": robot}))
    playing = {"loop": True, "lossless": True, "rate": 0.1, "detector_pixels": 49152}
    graph.launch("site", site=site, out=graph.folder, processes="node", **playing)
    graph.nodes(*EXTRAS, autostart="false")
    graph.collect(Image, "/hoi/camera/annotated", 1)

    nodes, topics = rows("nodes.md", "Nodes"), rows("nodes.md", "Topics")
    flows = {name: [set(quoted(cell)) for cell in cells[:2]] for name, cells in nodes.items()}
    manual = flows, {name: quoted(cells[0])[0] for name, cells in topics.items()}
    with suppress(AssertionError):  # The comparison below says what differs.
        wait_until(lambda: observed(graph.probe) == manual, "discovery")
    assert observed(graph.probe) == manual

    for name, kinds in graph.probe.get_topic_names_and_types():
        for shown in as_in_the_manual([(name, kinds)]).keys() - {"/tf_static", "/clock"}:
            for publisher in graph.probe.get_publishers_info_by_topic(name):
                is_latched = publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
                assert is_latched == topics[shown][-1].startswith("Transient local"), name

    wait_until(lambda: set(KINDS) < set(graph.probe.get_node_names()), "every kind of node")
    for kind, namespace in graph.probe.get_node_names_and_namespaces():
        if kind != "probe":
            node = f"{namespace}/{kind}"
            names = set(graph.call(ListParameters, f"{node}/list_parameters").result.names)
            names -= {"autostart", "use_sim_time", "start_type_description_service"}
            answer = graph.call(DescribeParameters, f"{node}/describe_parameters", names=[*names])
            listed = rows("parameters.md", f"Parameters of `{kind}`")
            meanings = {each.name: each.description for each in answer.descriptors}
            assert meanings == {name: cells[1] for name, cells in listed.items()}, kind
            assert f"`{kind}`" in (DOCS / "nodes.md").read_text()
