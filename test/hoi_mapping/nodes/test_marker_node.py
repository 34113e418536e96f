"""rviz2's rules for markers, frames and config files."""

from dataclasses import replace

import pytest

pytest.importorskip("rclpy")

import numpy as np
import yaml
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from fused_people import ZONES, person, record_morning
from fusion_feed import CONFIG, Feed
from graph import wait_until
from hoi_bringup.site import load_site
from hoi_mapping.nodes.map_node import MapNode
from hoi_mapping.nodes.marker_node import MarkerNode
from hoi_mapping.nodes.robot_node import RobotNode
from hoi_mapping.records import Activity
from hoi_perception.classes import POSTURES, VERBS
from hoi_perception.nodes.base.pubsub import LATCHED
from simulated_room import FIGURE_M

OFFICE = load_site(CONFIG / "office" / "site.yaml")
TYPES = {
    "rviz_default_plugins/Map": "nav_msgs/msg/OccupancyGrid",
    "rviz_default_plugins/MarkerArray": "visualization_msgs/msg/MarkerArray",
}


def check_rules(array, frames):
    clear, *drawn = array.markers
    assert (clear.action, clear.ns) == (Marker.DELETEALL, "")
    assert len({(each.ns, each.id) for each in array.markers}) == len(array.markers)
    assert {each.header.frame_id for each in array.markers} <= frames
    for each in drawn:
        scale, at = [each.scale.x, each.scale.y, each.scale.z], each.pose.position
        assert each.action == Marker.ADD and each.lifetime.sec > 0 and each.color.a > 0
        assert each.pose.orientation.w == 1
        assert np.isfinite([(point.x, point.y, point.z) for point in [at, *each.points]]).all()
        if each.type == Marker.TEXT_VIEW_FACING:
            assert each.text.strip() and np.flatnonzero(scale).tolist() == [0, 2]
        elif each.type == Marker.SPHERE:
            assert min(scale) > 0
        else:
            assert len(each.points) >= 2 and np.flatnonzero(scale).tolist() == [0]
            assert each.type == Marker.LINE_STRIP or len(each.points) % 2 == 0


def test_markers_keep_the_rules_and_an_empty_scene_clears_them(graph):
    landmarks = FIGURE_M + np.array([2, 3, 0])
    landmarks[25:] = np.nan
    book = Activity("reading", "book", 0.9, 0, np.array([2.4, 3, 1.1]))
    reader = replace(person(1, (2, 3), landmarks=landmarks), interactions=(book,))
    cameras = {name: camera.pose for name, camera in OFFICE.cameras.items()} | {"loose": None}
    assert graph.host(MarkerNode({"zones": ZONES, "cameras": cameras}, context=graph.context))
    feed = Feed(graph, reader, person(2, (5, 1), "calling"), person(3, None))
    statics = graph.collect(TFMessage, "/tf_static", LATCHED)
    people, site = (graph.collect(MarkerArray, f"/hoi/markers/{n}") for n in ("people", "site"))
    wait_until(lambda: statics and people and site, "markers")

    assert {each.header.frame_id for each in statics[0].transforms} == {"map"}
    placed = {each.child_frame_id: each.transform.translation for each in statics[0].transforms}
    assert placed["hoi/desks/optical_frame"].z == 2.5
    for array in (people[0], site[0]):
        check_rules(array, {"map", *placed})
    groups = [each.ns for each in people[0].markers + site[0].markers]
    counts = {"skeletons": 2, "objects": 1, "links": 1, "zones": 2, "cameras": 2}
    assert {group: groups.count(group) for group in counts} == counts
    assert {"reading: book", "calling: cell phone"} < {each.text for each in people[0].markers}
    feed.present = ()
    wait_until(lambda: len(people[-1].markers) == 1, "only the clearing marker")


def test_every_display_of_the_config_has_a_publisher_that_it_matches(graph, tmp_path):
    store = record_morning(tmp_path / "space.db")
    floor = {"map": OFFICE.map, "zones": OFFICE.zones, "store": store}
    assert graph.host(
        MapNode(floor, context=graph.context),
        MarkerNode(context=graph.context),
        RobotNode(floor | OFFICE.robot.model_dump(), context=graph.context),
    )
    manager = yaml.safe_load((CONFIG / "hoi.rviz").read_text())["Visualization Manager"]
    assert manager["Global Options"]["Fixed Frame"] == "map"
    displays = [each for top in manager["Displays"] for each in top.get("Displays", [top])]
    layers = {
        each["Topic"]["Value"] for top in manager["Displays"] for each in top.get("Displays", ())
    }
    assert layers == {f"hoi/layers/{name}" for name in ("presence", *VERBS, *POSTURES)}
    unrecorded = {name.title() for name in (*VERBS, *POSTURES)} | {"Nav2's plan"}
    unrecorded -= {"Calling", "Working", "Sitting", "Standing"}
    displays = [each for each in displays if "Topic" in each and each["Name"] not in unrecorded]
    assert len(displays) == 11
    for display in displays:
        topic = display["Topic"]
        [publisher] = wait_until(
            lambda name=f"/{topic['Value']}": graph.probe.get_publishers_info_by_topic(name), topic
        )
        assert publisher.topic_type == TYPES[display["Class"]]
        for policy in ("Durability", "Reliability"):
            offered = getattr(publisher.qos_profile, policy.lower()).name
            assert offered.replace("_", " ").title() == topic[f"{policy} Policy"]
