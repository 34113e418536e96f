"""Words what self-calibration has found, with its errors."""

import math
from collections.abc import Iterator

from hoi_bringup.calibration.from_people.alone import ADULT_HEIGHT_M, Scale
from hoi_bringup.calibration.from_people.placing import Layout
from hoi_bringup.calibration.reporting import Result, pose_line


def result_of(layout: Layout, scale: Scale, is_tied: bool) -> Result:
    placed = layout.placed.items()
    return Result(
        {name: each.pose for name, each in placed},
        {name: each.intrinsics for name, each in placed if each.is_focal_fitted},
        [line for name, _ in placed for line in _lines(name, layout, scale, is_tied)],
    )


def _lines(name: str, layout: Layout, scale: Scale, is_tied: bool) -> Iterator[str]:
    placement = layout.placed[name]
    errors, intrinsics = placement.errors, placement.intrinsics
    yield pose_line(name, placement.pose)
    up_x, up_y, _ = placement.pose.rotation[2]
    roll_deg = round(math.degrees(math.atan2(-up_x, -up_y)))
    view_deg = math.degrees(2 * math.atan(intrinsics.size[0] / 2 / intrinsics.matrix[0, 0]))
    yield (
        f"  It is rolled {roll_deg}° and sees {view_deg:.0f}° across,"
        f" from {placement.people_s:.0f} s of people and {placement.lines} straight lines."
    )
    focal = f" {errors.focal:.0%} in focal length," * placement.is_focal_fitted
    yield (
        f"  Error: up to {errors.vertical_deg:.1f}° in the vertical, {errors.height:.0%} in height,"
        f"{focal} and {errors.floor_distances:.0%} in distances on the floor."
    )
    if name in layout.joins:
        other, found = layout.joins[name]
        yield (
            f"  It is in the frame of {other}: both saw a walker for {found.shared_s:.0f} s,"
            f" and agree on the joints to {100 * found.gap_m:.0f} cm."
        )
    elif name in layout.set_aside:
        yield "  It saw no walker in common with a placed camera, so it is put well away from them."
    if scale == Scale() and not is_tied and name not in layout.joins:
        yield (
            f"  People are taken to be {ADULT_HEIGHT_M:g} m tall;"
            " giving the walker's or the camera's height is more exact."
        )
