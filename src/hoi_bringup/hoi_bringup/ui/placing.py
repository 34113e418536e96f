"""Places cameras from a walk or from clicked points. A draft is shown before it is saved."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hoi_bringup.calibration import files
from hoi_bringup.calibration.from_people.alone import Scale
from hoi_bringup.calibration.from_people.footage import SAMPLE_S, Footage
from hoi_bringup.calibration.from_people.placing import NOT_ON_THE_MAP, place_cameras
from hoi_bringup.calibration.from_people.result import result_of
from hoi_bringup.calibration.from_points import place_by_points
from hoi_bringup.calibration.reporting import Result
from hoi_bringup.ui import requests
from hoi_bringup.ui.drawing import view_of
from hoi_bringup.ui.feeds import Feeds, Json
from hoi_bringup.ui.jobs import Jobs
from hoi_bringup.ui.live_site import LiveSite
from hoi_bringup.ui.views import CameraView
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.records import Frame
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError


class Placing:
    def __init__(self, live: LiveSite, feeds: Feeds, jobs: Jobs) -> None:
        self._live, self._feeds, self._jobs = live, feeds, jobs
        self._draft: tuple[str, Result] | None = None

    def from_points(self, request: requests.Points) -> Json:
        name, site = request.camera, self._live.site
        view = view_of(self._live, self._feeds, name)
        points = _rows(request.points, view)
        is_tying = len(points) == 2 and view.pose
        intrinsics = view.intrinsics if is_tying else self._trusted_intrinsics(name)
        size = view.turn.size_before
        result = place_by_points(site, name, points, size, intrinsics, request.is_squeezed)
        return self._drafted(name, view, result)

    def from_walk(self, request: requests.Walk) -> Json:
        """Also places the other cameras that have no pose, unless this one's height is given."""
        name, site = request.camera, self._live.site
        view = view_of(self._live, self._feeds, name)
        others = {key: each.pose for key, each in site.cameras.items() if key != name}
        poses = {key: pose.transform() for key, pose in others.items() if pose}
        if site.map and not (request.points or poses):
            raise UserError(NOT_ON_THE_MAP)
        people = self._feeds.people.wait("fusion")
        on_tf = {each.camera for each in people.coverage}
        unplaced = [key for key in others if key not in poses and key not in on_tf]
        names = [name, *([] if request.camera_height_m else unplaced)]
        intrinsics_by_camera = {key: self._feeds.cameras[key].intrinsics for key in poses}
        intrinsics_by_camera |= {key: self._trusted_intrinsics(key) for key in names}
        footage = self._watch(name, intrinsics_by_camera, request.seconds)
        self._jobs.say("Working out where the camera is")
        scale = Scale(request.person_height_m, request.camera_height_m)
        points = _rows(request.points, view) if request.points else None
        layout = place_cameras(footage, names, poses, scale, points, has_map=bool(site.map))
        if name in layout.refused:
            raise UserError(layout.refused[name])
        result = result_of(layout, scale, is_tied=points is not None)
        result.warnings.extend(f"{key} is not placed: {why}" for key, why in layout.refused.items())
        return self._drafted(name, view, result)

    def save(self, request: requests.Draft) -> Json:
        if not self._draft or self._draft[0] != request.id:
            raise UserError("that placement is no longer the latest: place the camera again")
        result = self._draft[1]
        files.save_cameras(self._live.path, result.poses, result.fitted_intrinsics)
        self._draft = None
        self._live.apply()
        return {"message": f"Saved the pose of {', '.join(result.poses)}."}

    def _trusted_intrinsics(self, name: str) -> Intrinsics | None:
        """Not a focal length that was fitted earlier, since that may be what was wrong."""
        camera, intrinsics = self._live.site.cameras[name], self._feeds.cameras[name].intrinsics
        unplaced = files.unplaced(self._live.path, name, camera, overwrite=True)
        files.require_fitting_calibration(unplaced, intrinsics)
        return intrinsics if unplaced.calibration == camera.calibration else None

    def _watch(
        self, name: str, intrinsics_by_camera: dict[str, Intrinsics | None], seconds: float
    ) -> dict[str, Footage]:
        footage = {key: Footage() for key in intrinsics_by_camera}
        self._feeds.cameras[name].still.wait(name)
        for left_s in self._jobs.countdown(seconds):
            for key, intrinsics in intrinsics_by_camera.items():
                camera = self._feeds.cameras[key]
                still, result = camera.still.latest(), camera.interactions.latest()
                if still is not None and result and still.shape[1::-1] == result.image_size:
                    frame = Frame(key, 0, result.time_s, still, intrinsics=intrinsics)
                    footage[key].add(frame, result)
            seen_s = len(footage[name].samples) * SAMPLE_S
            text = f"Walk all over the floor. Seen from head to foot for {seen_s:.0f} s"
            self._jobs.say(text, left_s)
        return footage

    def _drafted(self, name: str, view: CameraView, result: Result) -> Json:
        site, self._draft = self._live.site, (uuid.uuid4().hex, result)
        if site.zones and site.cameras[name].pose:
            result.warnings.append("zones keep their coordinates, so check that they still fit")
        intrinsics = result.fitted_intrinsics.get(name, view.intrinsics)
        return {
            "id": self._draft[0],
            "lines": [line.strip() for line in result.lines],
            "warnings": result.warnings,
            "positions": {key: each.translation.tolist() for key, each in result.poses.items()},
            "floor": replace(view, intrinsics=intrinsics, pose=result.poses[name]).floor(
                site.zones
            ),
        }


def _rows(matches: Sequence[requests.Match], view: CameraView) -> Floats:
    """u, v, x, y"""
    pixels = view.to_source_px([each.image for each in matches])
    return np.hstack([pixels, [each.floor for each in matches]])
