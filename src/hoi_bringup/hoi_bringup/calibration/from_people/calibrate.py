"""`hoi calibrate --from-people`: watches, places, and writes the site file."""

from pathlib import Path

import numpy as np

from hoi_bringup.calibration import files, reporting
from hoi_bringup.calibration.from_people.alone import Scale
from hoi_bringup.calibration.from_people.placing import NOT_ON_THE_MAP, place_cameras
from hoi_bringup.calibration.from_people.result import result_of
from hoi_bringup.calibration.from_people.watching import LIVE_S, watch
from hoi_bringup.site import Camera, Site, load_site
from hoi_perception.util.addresses import is_path
from hoi_perception.util.errors import UserError


def calibrate_from_people(
    path: Path,
    name: str | None,
    scale: Scale,
    points: list[list[float]],
    image_file: Path | None,
    seconds: float | None,
    out: Path,
    overwrite: bool,
) -> None:
    """With no `name`, places every camera that has no pose, from one walk."""
    site = load_site(path)
    if name or points or image_file or scale.camera_height_m or len(site.cameras) == 1:
        names = [files.chosen_camera(path, site, name)]
    else:
        names = [key for key, each in site.cameras.items() if overwrite or not each.pose]
    if not names:
        raise UserError(f"every camera in {path} has a pose; add --overwrite to replace them")
    cameras = {
        key: files.with_image(files.unplaced(path, key, site.cameras[key], overwrite), image_file)
        for key in names
    }
    poses = {k: c.pose.transform() for k, c in site.cameras.items() if c.pose and k not in names}
    if site.map and not (points or poses):
        raise UserError(NOT_ON_THE_MAP)
    is_live = not is_path(cameras[names[0]].source)
    if not (points or image_file):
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
    if layout.placed:
        reporting.save_and_print(path, result_of(layout, scale, is_tied=bool(points)))
    for key, each in layout.placed.items():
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
