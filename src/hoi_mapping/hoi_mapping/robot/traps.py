"""Which keep-away discs may be lethal. One that could trap the robot is only very costly."""

from hoi_mapping.robot.reach import Disc, Reach
from hoi_perception.arrays import Floats

LEAST_FLOOR_LEFT = 0.5
"""A robot that is cut off from more than half of its floor is trapped."""


def lethal_discs(
    discs: tuple[Disc, ...], reach: Reach, robot_xy: Floats | None
) -> tuple[Disc, ...]:
    """None at all unless the robot is known to stand on drivable floor."""
    if robot_xy is None or not discs:
        return ()
    floor_cells = reach.area_cells(robot_xy)
    if floor_cells == 0:
        return ()
    lethal = tuple(disc for disc in discs if not disc.covers(robot_xy, reach.robot_radius_m))
    while reach.area_cells(robot_xy, lethal) < LEAST_FLOOR_LEFT * floor_cells:
        beyond = tuple(disc for disc in lethal if not reach.borders(robot_xy, lethal, disc))
        lethal = beyond if len(beyond) < len(lethal) else ()
    return lethal
