"""Serves the browser page. It subscribes to most topics only while something reads them."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from hoi_msgs.msg import Readiness
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from hoi_bringup.doctor.checks import Finding
from hoi_bringup.launching.page import PageSettings
from hoi_bringup.nodes.doctor_nodes import finding_of, place_in_flow
from hoi_bringup.nodes.reconfiguration import reconfigure
from hoi_bringup.ui.access import Access
from hoi_bringup.ui.episodes import RecentEpisodes
from hoi_bringup.ui.feeds import STALE_S, CameraFeeds, Feed, Feeds, Json
from hoi_bringup.ui.live_site import LiveSite
from hoi_bringup.ui.server import Server
from hoi_mapping.floor.grid import Raster
from hoi_mapping.nodes.messages.rasters import follow_floor
from hoi_mapping.nodes.topics import EVENTS, PEOPLE
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.nodes import topics
from hoi_perception.nodes.base.diagnostics import DIAGNOSTICS, Problem
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import Topic
from hoi_perception.nodes.base.readiness import READY
from hoi_perception.nodes.base.worker import run_in_thread
from hoi_perception.nodes.namespaces import SITE_NAMESPACE, camera_namespace, outer_namespace

_TICK_S = 0.125


@dataclass
class _Input:
    feed: Feed[Any]
    topic: str
    message_type: Any
    decode: Callable[[Any], Any]
    subscription: Any = None

    @classmethod
    def of(cls, feed: Feed[Any], topic: Topic[Any]) -> "_Input":
        return cls(feed, topic.name, topic.message_type, topic.decode)

    def take(self, serialised: bytes) -> None:
        self.feed.put(lambda: self.decode(deserialize_message(serialised, self.message_type)))


class UiNode(ManagedNode[PageSettings]):
    kind, settings_type = "ui", PageSettings

    def activate(self) -> None:
        outer = outer_namespace(self.get_namespace())
        self._live = live = LiveSite(self.settings, outer, partial(reconfigure, self, {}))
        robots = live.site.robots_by_namespace()
        self._feeds = feeds = Feeds(live.site.cameras, robots)
        self._episodes = RecentEpisodes(feeds)
        self._namespaces = {key: f"{key}/{SITE_NAMESPACE}" for key in robots if key}
        self._inputs = list(self._on_demand())
        self._statuses: dict[str, tuple[float, DiagnosticStatus]] = {}
        feeds.health = self._health
        self.subscribe(EVENTS, lambda episode, _: self._episodes.add(episode), optional=True)
        for name, camera in feeds.cameras.items():
            topic = topics.INTRINSICS.under(camera_namespace(name))
            self.subscribe(topic, partial(self._on_intrinsics, camera), optional=True)
        follow_floor(self, live.site.map, self.settings.map_topic, self._on_floor)
        self.create_subscription(DiagnosticArray, DIAGNOSTICS, self._on_diagnostics, 100)
        self.create_subscription(Readiness, READY, self._on_ready, 100)
        self.every(_TICK_S, self._tick)
        access = Access(self.settings)
        self.until_deactivation.callback(access.socket.close)
        run_in_thread(self, live.keep_in_step)
        run_in_thread(self, partial(Server(live, feeds, self._episodes).serve, access))
        # Not through the logger: anybody in the graph can read /rosout.
        print(f"The page is at {access.url}", flush=True)

    def deactivate(self) -> None:
        for each in self._inputs:
            self._follow(each, is_wanted=False)

    def problems(self) -> Iterator[Problem]:
        if self._live.error:
            yield Problem(self._live.error)

    def _on_demand(self) -> Iterator[_Input]:
        yield _Input.of(self._feeds.people, PEOPLE)
        for name, feed in self._feeds.robots.items():
            topic = f"{self._namespaces.get(name, self.get_namespace())}/markers/goal"
            yield _Input(feed, topic, MarkerArray, _robot)
        for name, camera in self._feeds.cameras.items():
            under = camera_namespace(name)
            yield _Input.of(camera.still, topics.STILL.under(under))
            yield _Input.of(camera.features, topics.PAIR_FEATURES.under(under))
            yield _Input.of(camera.interactions, topics.INTERACTIONS.under(under))
            preview = topics.PREVIEW.under(under)
            yield _Input(camera.preview, preview.name, preview.message_type, _jpeg)

    def _tick(self) -> None:
        self._episodes.collect()
        for each in self._inputs:
            self._follow(each, each.feed.is_wanted)

    def _follow(self, each: _Input, is_wanted: bool) -> None:
        if is_wanted and not each.subscription:
            each.subscription = self.create_subscription(
                each.message_type, each.topic, each.take, 1, raw=True
            )
        elif each.subscription and not is_wanted:
            self.destroy_subscription(each.subscription)
            each.subscription = None
            each.feed.clear()

    def _on_intrinsics(self, camera: CameraFeeds, intrinsics: Intrinsics | None, _: Header) -> None:
        camera.intrinsics = intrinsics
        self._feeds.revision += 1

    def _on_floor(self, floor: Raster) -> None:
        self._feeds.floor = floor
        self._feeds.revision += 1

    def _on_ready(self, _: Readiness) -> None:
        self._live.is_due = True

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        ours = tuple(f"{each}/" for each in (self.get_namespace(), *self._namespaces.values()))
        news = {s.name: (time.monotonic(), s) for s in array.status if s.name.startswith(ours)}
        self._statuses = self._statuses | news

    def _health(self) -> list[Finding]:
        now_s = time.monotonic()
        return [
            finding_of(status if now_s - received_s < STALE_S else None)._replace(subject=name)
            for name, (received_s, status) in sorted(
                self._statuses.items(), key=lambda each: place_in_flow(each[0])
            )
        ]


def _jpeg(message: Any) -> bytes:
    return bytes(message.data)


def _robot(array: MarkerArray) -> Json:
    """What the robot node draws for rviz. Each area's marker is followed by its label's."""

    def xy(point: Any) -> list[float]:
        return [round(point.x, 2), round(point.y, 2)]

    def disc(marker: Any) -> Json:
        return {"position": xy(marker.pose.position), "radius_m": round(marker.scale.x / 2, 2)}

    def group(name: str) -> list[Any]:
        return [marker for marker in array.markers if marker.ns == name]

    areas = zip(group("areas"), group("area names"), strict=False)
    return {
        "robot": next(map(disc, group("robot")), None),
        "goal": next((list(map(xy, arrow.points)) for arrow in group("goal")), None),
        "areas": [disc(area) | {"rule": label.text} for area, label in areas],
    }
