"""`hoi calibrate --from-people`: watches, places, and writes the site file."""

import math
from pathlib import Path

import numpy as np

from hoi_bringup.calibration import files, reporting
from hoi_bringup.calibration.from_people.alone import ADULT_HEIGHT_M, Scale
from hoi_bringup.calibration.from_people.placing import NOT_ON_THE_MAP, Layout, place_cameras
from hoi_bringup.calibration.from_people.watching import LIVE_S, watch
from hoi_bringup.site import Camera, Site, load_site
from hoi_perception.util.addresses import is_path
from hoi_perception.util.errors import UserError


def calibrate_from_people(
    path: Path,
    name: str | None,
    scale: Scale,
    points: list[list[float]],
    picture: Path | None,
    seconds: float | None,
    out: Path,
    overwrite: bool,
) -> None:
    """With no `name`, places every camera that has no pose, from one walk."""
    site = load_site(path)
    if name or points or picture or scale.camera_height_m or len(site.cameras) == 1:
        names = [files.chosen_camera(path, site, name)]
    else:
        names = [key for key, each in site.cameras.items() if overwrite or not each.pose]
    if not names:
        raise UserError(f"every camera in {path} has a pose; add --overwrite to replace them")
    cameras = {
        key: files.with_picture(files.unplaced(path, key, site.cameras[key], overwrite), picture)
        for key in names
    }
    poses = {k: c.pose.transform() for k, c in site.cameras.items() if c.pose and k not in names}
    if site.map and not (points or poses):
        raise UserError(NOT_ON_THE_MAP)
    is_live = not is_path(cameras[names[0]].source)
    if not (points or picture):
        cameras |= _placed_and_watchable(site, names, is_live)
    if is_live:
        print(f"Walk all over the floor in view for {seconds or LIVE_S:g} s.", flush=True)
    footage = watch(site.model_copy(update={"cameras": cameras}), seconds)
    for key in names:
        if footage[key].stills:
            files.require_fitting_calibration(cameras[key], footage[key].intrinsics)

    tie_points = np.reshape(points, (-1, 4))
    layout = place_cameras(
        footage, names, poses, scale, tie_points if points else None, has_map=bool(site.map)
    )
    for key in layout.placed:
        _report(key, layout, scale, is_tied=bool(points))
    if placed := layout.placed:
        lenses = {key: each.intrinsics for key, each in placed.items() if each.is_focal_fitted}
        reporting.save_and_print(path, {key: each.pose for key, each in placed.items()}, lenses)
    for key, each in placed.items():
        image = footage[key].emptiest
        reporting.draw_floor(out, key, image, each.intrinsics, each.pose, tie_points[:, :2])
    if layout.refused:
        raise UserError(
            "\n".join(f"{key} is not placed: {why}" for key, why in layout.refused.items())
        )


def _placed_and_watchable(site: Site, names: list[str], is_live: bool) -> dict[str, Camera]:
    """The other cameras that may see the same walker."""
    return {
        name: camera
        for name, camera in site.cameras.items()
        if name not in names and camera.pose and not camera.is_topic
        if is_path(camera.source) != is_live
    }


def _report(name: str, layout: Layout, scale: Scale, is_tied: bool) -> None:
    placement = layout.placed[name]
    errors, intrinsics = placement.errors, placement.intrinsics
    reporting.print_pose(name, placement.pose)
    up_x, up_y, _ = placement.pose.rotation[2]
    roll_deg = math.degrees(math.atan2(-up_x, -up_y))
    view_deg = math.degrees(2 * math.atan(intrinsics.size[0] / 2 / intrinsics.matrix[0, 0]))
    print(
        f"  It is rolled {roll_deg:.0f}° and sees {view_deg:.0f}° across,"
        f" from {placement.people_s:.0f} s of people and {placement.lines} straight lines."
    )
    focal = f" {errors.focal:.0%} in focal length," * placement.is_focal_fitted
    print(
        f"  Error: up to {errors.vertical_deg:.1f}° in the vertical, {errors.height:.0%} in height,"
        f"{focal} and {errors.floor_distances:.0%} in distances on the floor."
    )
    if name in layout.joins:
        other, found = layout.joins[name]
        print(
            f"  It is in the frame of {other}: both saw a walker for {found.shared_s:.0f} s,"
            f" and agree on the joints to {100 * found.gap_m:.0f} cm."
        )
    elif name in layout.set_aside:
        print(
            "  It saw no walker in common with a placed camera, so it is put well away from them."
        )
    if scale == Scale() and not is_tied and name not in layout.joins:
        print(
            f"  People are taken to be {ADULT_HEIGHT_M:g} m tall;"
            " --person-height or --camera-height is more exact."
        )
