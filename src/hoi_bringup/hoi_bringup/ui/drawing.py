"""Saves the zones and the ignored regions that the user draws."""

from typing import Any

import numpy as np

from hoi_bringup.calibration.site_editing import Changes, Keys, save_site
from hoi_bringup.site import Camera
from hoi_bringup.ui import requests
from hoi_bringup.ui.feeds import Feeds, Json
from hoi_bringup.ui.live_site import LiveSite
from hoi_bringup.ui.views import CameraView, are_fractions
from hoi_perception.util.errors import UserError, unknown_name


class Drawing:
    def __init__(self, live: LiveSite, feeds: Feeds) -> None:
        self._live, self._feeds = live, feeds

    def add_zone(self, request: requests.NewZone) -> Json:
        corners = np.array(request.corners)
        if request.camera is not None:
            corners = view_of(self._live, self._feeds, request.camera).to_floor(corners)
        changes: Changes = {("zones", request.name): (corners.round(2) + 0.0).tolist()}
        return self._save(changes, f"Saved the zone “{request.name}”.")

    def remove_zone(self, request: requests.OldZone) -> Json:
        if request.name not in self._live.site.zones:
            raise UserError(unknown_name("zone", request.name, self._live.site.zones))
        return self._save({("zones", request.name): None}, f"Removed the zone “{request.name}”.")

    def add_region(self, request: requests.NewRegion) -> Json:
        camera, polygons = self._regions(request.camera)
        turn = view_of(self._live, self._feeds, request.camera).turn
        new = np.round(request.corners, 4)
        if not are_fractions(camera):
            new = np.rint(new * turn.size).astype(int)
        entry = "cameras", request.camera
        polygons.append(new.tolist())
        changes: dict[Keys, Any] = {
            (*entry, "ignore", index): polygons[index]
            for index in range(len(camera.ignore), len(polygons))
        }
        # Also with no turn, or a later pose could turn the mask off what it covers.
        if camera.perception.rotate is None:
            changes[*entry, "rotate"] = 90 * turn.quarters
        return self._save(changes, "Nothing in that region is analysed or shown any more.")

    def remove_region(self, request: requests.OldRegion) -> Json:
        camera, polygons = self._regions(request.camera)
        if request.index >= len(polygons):
            raise UserError(f"{request.camera} has {len(polygons)} ignored regions")
        del polygons[request.index]
        key = "cameras", request.camera, "ignore"
        is_own = camera.ignore and (polygons or not self._live.site.perception.ignore)
        changes: Changes = {(*key, request.index): None} if is_own else {key: polygons}
        return self._save(changes, "That region is watched again.")

    def _regions(self, name: str) -> tuple[Camera, list[Any]]:
        """With those that the camera inherits from the site."""
        self._feeds.camera(name)
        if self._live.settings.perception.ignore:
            raise UserError("the launch's `ignore` overrides the site file: move it there")
        camera = self._live.site.cameras[name]
        # Regions go by their index, so the file must hold those that the page shows.
        if self._live.read().cameras[name].perception.ignore != camera.perception.ignore:
            raise UserError("the site file's regions have just changed: check them, and try again")
        return camera, [np.array(each).tolist() for each in camera.perception.ignore]

    def _save(self, changes: Changes, message: str) -> Json:
        save_site(self._live.path, changes)
        self._live.apply()
        return {"message": message}


def view_of(live: LiveSite, feeds: Feeds, name: str) -> CameraView:
    """Waits for one of the camera's results, which say how large its image is and which way up."""
    camera = feeds.camera(name)
    result = camera.interactions.wait(name)
    return CameraView.of(live.site.cameras[name], result, camera.intrinsics)
