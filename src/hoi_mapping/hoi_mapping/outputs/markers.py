"""What rviz is to draw, with no ROS: people, zones, cameras, and what the robot is told."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import cos, sin
from typing import Literal

import numpy as np

from hoi_mapping.floor.zones import Zones
from hoi_mapping.outputs.palette import rgb
from hoi_mapping.records import Activity, FusedPerson, People
from hoi_mapping.robot.goal import Goal
from hoi_mapping.robot.reachability import Disc
from hoi_mapping.store.schema import PRESENCE
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.landmarks import BONES, WRISTS
from hoi_perception.util.arrays import Floats

INK, GREY, BLUE = (25, 30, 40), (95, 105, 120), (60, 110, 170)
RED, AMBER, GREEN = (215, 50, 45), (230, 150, 0), (20, 140, 70)
"""For a light floor, as rviz draws a map."""
UP = np.array([0.0, 0.0, 1.0])
FRUSTUM_M = 0.5
TEXT_M = 0.28


@dataclass(frozen=True, slots=True)
class Shape:
    group: str
    kind: Literal["LINE_LIST", "LINE_STRIP", "ARROW", "SPHERE", "CYLINDER", "TEXT_VIEW_FACING"]
    """As `visualization_msgs/Marker` names it."""
    points: Floats
    """(N, 3); the centre alone for a sphere, text, or a cylinder that stands on the floor."""
    size_m: float
    colour: tuple[int, ...]
    text: str = ""
    frame: str | None = None
    """None for the map's."""
    opacity: float = 1.0


def people_shapes(people: People) -> Iterator[Shape]:
    """Someone with no position cannot be drawn."""
    for person in people.people:
        if person.position_map is None:
            continue
        colour = rgb(person.interactions[0].verb if person.interactions else PRESENCE)
        skeleton = _skeleton(person, person.position_map)
        yield Shape("skeletons", "LINE_LIST", skeleton, 0.045, colour)
        above = np.append(person.position_map[:2], skeleton[:, 2].max() + 0.45)
        yield _label("people", above, f"#{person.id} {person.posture or ''}".strip(), INK)
        for index, activity in enumerate(person.interactions):
            yield from _interaction(
                person, activity, skeleton, above + UP * 1.5 * TEXT_M * (index + 1)
            )


def zone_shapes(zones: Zones) -> Iterator[Shape]:
    for name, corners in zones.items():
        points = np.array([(x, y, 0.02) for x, y in (*corners, corners[0])])
        yield Shape("zones", "LINE_STRIP", points, 0.03, BLUE)
        # Off the centre, where people and their labels tend to be.
        nearest = points[points.sum(axis=1).argmin()]
        yield _label("zone names", 0.7 * nearest + 0.3 * points[1:].mean(axis=0), name, BLUE)


def camera_shapes(name: str, frame: str, intrinsics: Intrinsics | None) -> Iterator[Shape]:
    """In the camera's optical frame. With no intrinsics, a typical field of view."""
    square = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    typical = np.column_stack([(square - 0.5) * (1.2, 0.9), np.ones(4)])
    rays = typical if intrinsics is None else intrinsics.rays(square * intrinsics.size)
    corners = FRUSTUM_M * rays / np.linalg.norm(rays, axis=1, keepdims=True)
    edges = np.stack([np.zeros((4, 3)), corners, corners, np.roll(corners, 1, axis=0)], axis=1)
    yield Shape("cameras", "LINE_LIST", edges.reshape(-1, 3), 0.015, GREY, frame=frame)
    yield _label("camera names", np.array([0, -0.25, 0]), name, GREY, frame)


def goal_shapes(goal: Goal | None) -> Iterator[Shape]:
    if goal:
        tail = np.array([goal.x_m, goal.y_m, 0.1])
        tip = tail + 0.6 * np.array([cos(goal.yaw_rad), sin(goal.yaw_rad), 0])
        yield Shape("goal", "ARROW", np.array([tail, tip]), 0.08, GREEN)


def area_shapes(keep_away: Iterable[Disc], limits: Iterable[tuple[Disc, int]]) -> Iterator[Shape]:
    """rviz would tint the whole floor if it drew the masks themselves."""
    areas = [(disc, f"slow to {percent}%", AMBER, 0.005) for disc, percent in limits]
    areas += [(disc, "keep away", RED, 0.01) for disc in keep_away]
    for disc, text, colour, height_m in areas:
        centre = np.append(disc.xy_map, height_m)
        yield Shape("areas", "CYLINDER", centre[None], 2 * disc.radius_m, colour, opacity=0.25)
        yield _label("area names", centre + np.array([0, -0.7 * disc.radius_m, 0.1]), text, INK)


def robot_shapes(xy_map: Floats, radius_m: float) -> Iterator[Shape]:
    """Where the rules take the robot to be."""
    yield Shape("robot", "CYLINDER", np.append(xy_map, 0.15)[None], 2 * radius_m, GREEN)


def _label(
    group: str, at: Floats, text: str, colour: tuple[int, ...], frame: str | None = None
) -> Shape:
    return Shape(group, "TEXT_VIEW_FACING", at[None], TEXT_M, colour, text, frame)


def _skeleton(person: FusedPerson, position_map: Floats) -> Floats:
    """The ends of each known bone, or an upright line."""
    if person.landmarks_map is not None:
        bones = person.landmarks_map[np.array(BONES)]
        if (is_known := np.isfinite(bones).all(axis=(1, 2))).any():
            return np.asarray(bones[is_known].reshape(-1, 3))
    return np.array([position_map, position_map + 1.5 * UP])


def _interaction(
    person: FusedPerson, activity: Activity, skeleton: Floats, label_at: Floats
) -> Iterator[Shape]:
    """An object that is inferred but not seen has a label only."""
    colour = rgb(activity.verb)
    text = activity.verb + (f": {activity.object}" if activity.object else "")
    thing = activity.object_position_map
    if thing is not None:
        wrists = skeleton[:0] if person.landmarks_map is None else person.landmarks_map[WRISTS]
        wrists = wrists[np.isfinite(wrists).all(axis=1)]
        starts = wrists if len(wrists) else skeleton
        start = starts[np.linalg.norm(starts - thing, axis=1).argmin()]
        yield Shape("objects", "SPHERE", thing[None], 0.12, colour)
        yield Shape("links", "LINE_LIST", np.array([start, thing]), 0.015, INK)
    yield _label("interactions", label_at, text, colour)
