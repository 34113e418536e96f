"""Whether a site's entries agree: its rules with its models, and its cameras with its map."""

from collections.abc import Collection, Iterator

import numpy as np

from hoi_bringup.site import Site
from hoi_mapping.floor.grid import UNKNOWN, Raster
from hoi_mapping.settings.robot import LYING
from hoi_perception.geometry.transforms import Transform
from hoi_perception.records import ScoredClass
from hoi_perception.util.errors import unknown_name

_BESIDE_M = 1.0
"""A camera on an outer wall may hang this far outside the mapped cells."""
_RANGE_M = 8.0
_VIEW_COSINE = 0.8
"""Of the angle from the optical axis within which an ordinary lens sees: 37 degrees."""
_HIPS_M = 0.9
_MOSTLY = 0.5


def idle_rules(site: Site, classes: Collection[ScoredClass]) -> Iterator[str]:
    """Why each rule that names a class outside `classes` can never apply."""
    objects: dict[str, set[str]] = {LYING: set()}
    for each in classes:
        objects.setdefault(each.verb, set()).update(each.objects)
    for namespace, robot in site.robots_by_namespace().items():
        for number, rule in enumerate(robot.rules, 1):
            name = f"rule {number} of {namespace}" if namespace else f"rule {number}"
            if rule.activity and rule.activity not in objects:
                yield f"{name} can never apply: {unknown_name('activity', rule.activity, objects)}"
            elif rule.activity and rule.object and rule.object not in objects[rule.activity]:
                cause = unknown_name(f"{rule.activity} object", rule.object, objects[rule.activity])
                yield f"{name} can never apply: {cause}"


def off_the_map(pose: Transform, floor: Raster) -> str | None:
    """Why the people whom a camera sees would not be on the map. None if they would."""
    steps_m = np.linspace(-_RANGE_M, _RANGE_M, 65)
    offsets = np.stack(np.meshgrid(steps_m, steps_m, _HIPS_M - pose.translation[2]), -1)
    offsets = offsets.reshape(-1, 3)
    rows, columns, is_on_grid = floor.grid.locate(pose.translation[:2] + offsets[:, :2])
    is_mapped = is_on_grid & (floor.cells[rows, columns] != UNKNOWN)
    distances_m = np.linalg.norm(offsets, axis=1)
    in_view = is_mapped[
        (offsets @ pose.rotation[:, 2] > _VIEW_COSINE * distances_m) & (distances_m < _RANGE_M)
    ]
    is_beside = is_mapped[np.linalg.norm(offsets[:, :2], axis=1) <= _BESIDE_M].any()
    place = "({:.1f}, {:.1f})".format(*pose.translation)
    if not is_beside and in_view.sum() <= _MOSTLY * in_view.size:
        cause = f"its position {place} is off the map"
    elif in_view.size and not in_view.any():
        cause = f"from {place} it looks off the map"
    else:
        return None
    return f"{cause}: run `hoi calibrate` with points in the map's frame, or check the map's origin"
