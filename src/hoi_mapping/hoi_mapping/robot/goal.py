"""The goal rule: known-free floor, with clearance, at a polite distance, on the person's side of
any wall, facing them."""

from collections.abc import Collection
from dataclasses import dataclass
from math import atan2, cos, pi, sin

import numpy as np

from hoi_mapping.floor.grid import FREE, Raster
from hoi_mapping.records import FusedPerson
from hoi_mapping.robot.reachability import Disc, Reachability
from hoi_mapping.robot.rules import RuleActivation
from hoi_perception.util.arrays import Bools, Floats

BEARINGS = 72
FURTHER_M = np.array([0.0, 0.2, 0.4, 0.6])
"""Tried in turn when there is no room at the rule's distance. The robot never comes nearer."""
SEAT_REACH_M = 0.6
"""A person may seem to be this far inside what the map calls occupied: their chair or desk."""


@dataclass(frozen=True, slots=True)
class Goal:
    x_m: float
    y_m: float
    yaw_rad: float

    @property
    def xy_map(self) -> Floats:
        return np.array([self.x_m, self.y_m])


def choose_goal(
    activation: RuleActivation,
    reach: Reachability,
    clearance_m: float,
    avoid: Collection[Disc],
    robot_xy: Floats | None,
) -> Goal | None:
    """Prefers the nearest valid ring, then places in front of the person and near the robot."""
    bearings = np.linspace(-pi, pi, BEARINGS, endpoint=False)
    directions = np.tile(np.column_stack([np.cos(bearings), np.sin(bearings)]), (len(FURTHER_M), 1))
    further_m = np.repeat(FURTHER_M, BEARINGS)
    margin_m = reach.robot_radius_m + clearance_m
    around = [disc.radius_m + margin_m + 0.01 for disc in avoid if disc.covers(activation.xy_map)]
    distance_m = max([activation.rule.distance_m, *around])
    places = activation.xy_map + directions * (distance_m + further_m)[:, None]

    rows, columns, is_valid = reach.floor.grid.locate(places)
    # A cell's clearance is measured from its centre, and a place may lie anywhere in it.
    needed_m = margin_m + reach.floor.grid.resolution_m
    is_valid &= reach.clearance_m[rows, columns] >= needed_m
    is_valid &= _is_in_the_open_from(activation.xy_map, places, reach.floor)
    for disc in avoid:
        is_valid &= ~disc.covers(places, margin_m)
    penalty = 10 * further_m - directions @ _facing(activation.person)
    if robot_xy is not None:
        is_valid &= reach.can_reach(robot_xy, places)
        penalty += 0.3 * np.linalg.norm(places - robot_xy, axis=1)
    if not is_valid.any():
        return None
    best = np.where(is_valid, penalty, np.inf).argmin()
    x_m, y_m = places[best].tolist()
    return Goal(x_m, y_m, atan2(-directions[best, 1], -directions[best, 0]))


def _is_in_the_open_from(xy_map: Floats, places: Floats, floor: Raster) -> Bools:
    """Whether only free floor lies between each place and the free cell nearest the person."""
    window, distances_m = floor.grid.window(xy_map, SEAT_REACH_M)
    is_free = (floor.cells[window] == FREE) & (distances_m <= SEAT_REACH_M)
    if not is_free.any():
        return np.zeros(len(places), dtype=bool)
    nearest = np.mgrid[window][::-1, is_free][:, distances_m[is_free].argmin()]
    start = floor.grid.to_map(nearest + 0.5)
    steps = int(np.linalg.norm(places - start, axis=1).max() / floor.grid.resolution_m * 2) + 2
    rows, columns, _ = floor.grid.locate(np.linspace(start, places, steps))
    # Stepping row first and column second, a line cannot slip between two diagonal wall cells.
    crossed = np.vstack([floor.cells[rows, columns], floor.cells[rows[1:], columns[:-1]]])
    return np.asarray((crossed == FREE).all(axis=0))


def _facing(person: FusedPerson) -> Floats:
    """The direction of the chest on the floor; zero when it is not known."""
    heading_rad = person.heading_rad
    return np.zeros(2) if heading_rad is None else np.array([cos(heading_rad), sin(heading_rad)])
