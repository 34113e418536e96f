"""Places cameras from their footage, in one frame where they saw the same walker.

Nothing here reads a camera, prints or writes a file.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hoi_bringup.calibration.from_people.alone import Placement, Scale, place_alone
from hoi_bringup.calibration.from_people.footage import Footage
from hoi_bringup.calibration.from_people.joining import Join, Observations, join
from hoi_bringup.calibration.tying import ONE_FRAME_M, FloorMove, require_inside, tie
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

NOT_ON_THE_MAP = (
    "the site has a map, so the camera must be tied to it:"
    " add two floor points that lie far apart, by clicking them or each as --point U,V=X,Y"
)


@dataclass
class Layout:
    placed: dict[str, Placement] = field(default_factory=dict)
    joins: dict[str, tuple[str, Join]] = field(default_factory=dict)
    """For a camera that took another's frame, that other."""
    set_aside: list[str] = field(default_factory=list)
    """Those that share no walker with the others, and so got an origin far from theirs."""
    refused: dict[str, str] = field(default_factory=dict)
    """With the reason."""


def place_cameras(
    footage: Mapping[str, Footage],
    names: Sequence[str],
    poses: Mapping[str, Transform] | None = None,
    scale: Scale | None = None,
    tie_points: Floats | None = None,
    has_map: bool = False,
) -> Layout:
    """Places `names`. `poses` are those of the site's other cameras, with or without footage.

    `tie_points`, as rows of u, v, x, y, put the first of `names` on the map.
    """
    layout, scale, poses = Layout(), scale or Scale(), dict(poses or {})
    may_scale = scale.camera_height_m is None
    waiting: dict[str, Placement] = {}
    for name in names:
        try:
            waiting[name] = _place_alone(footage[name], scale)
        except UserError as error:
            layout.refused[name] = str(error)
    anchors = {
        name: Observations.of(seen.samples, seen.segments_px, seen.intrinsics, poses[name])
        for name, seen in footage.items()
        if name in poses and seen.samples and seen.intrinsics
    }

    def observations(name: str, placement: Placement) -> Observations:
        seen = footage[name]
        return Observations.of(seen.samples, seen.segments_px, placement.intrinsics, placement.pose)

    def settle(name: str, move: FloorMove) -> None:
        alone = waiting.pop(name)
        poses[name] = move.apply_to_pose(alone.pose)
        layout.placed[name] = replace(alone, pose=poses[name])
        anchors[name] = observations(name, layout.placed[name])

    if tie_points is not None and (first := waiting.get(names[0])):
        require_inside(tie_points[:, :2], first.intrinsics.size)
        settle(names[0], tie(tie_points, first.intrinsics, first.pose, may_scale))
    while waiting:
        joins = [
            (name, other, found)
            for name, placement in waiting.items()
            for other, theirs in anchors.items()
            if (found := join(observations(name, placement), theirs, may_scale))
        ]
        if joins:
            name, other, found = max(joins, key=lambda each: each[2].quality)
            layout.joins[name] = other, found
            settle(name, found.move)
        elif has_map:
            layout.refused |= dict.fromkeys(waiting, NOT_ON_THE_MAP)
            break
        else:
            name = next(iter(waiting))
            layout.set_aside += [name] * bool(poses)
            clear_x_m = max(
                (p.translation[0] + 1.5 * ONE_FRAME_M for p in poses.values()), default=0
            )
            settle(name, FloorMove(0.0, np.array([round(clear_x_m), 0.0])))
    return layout


def _place_alone(footage: Footage, scale: Scale) -> Placement:
    if not footage.stills:
        raise UserError("it gave no images")
    if footage.has_moved:
        raise UserError("the camera moves in this footage; fix it in place, or let TF place it")
    return place_alone(
        footage.samples, footage.segments_px, footage.size, footage.intrinsics, scale
    )
