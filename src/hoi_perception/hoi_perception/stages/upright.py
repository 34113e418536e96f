"""Turns records between a sideways camera's pixels and the upright ones that networks need."""

import math
from dataclasses import replace

import numpy as np

from hoi_perception.geometry.turns import Turn
from hoi_perception.records import Bodies, Body, Detections, Frame, ObjectDetection
from hoi_perception.settings import ViewSettings
from hoi_perception.util.arrays import Floats

MIN_UP_IN_IMAGE = 0.3
"""A camera that looks almost straight down has no up."""


def known_quarters(settings: ViewSettings, frame: Frame) -> int | None:
    """The turns that make the frame upright, if a setting or the camera's pose tells."""
    if settings.rotate is not None:
        return settings.rotate // 90
    up = settings.up or frame.up_camera
    if up is None or math.hypot(up[0], up[1]) < MIN_UP_IN_IMAGE:
        return None
    return round(math.atan2(-up[0], -up[1]) / (math.pi / 2)) % 4


def turned_object(detection: ObjectDetection, turn: Turn) -> ObjectDetection:
    centre_m = _turned_if_known(detection.centre_camera_m, turn)
    return replace(detection, xyxy=turn.boxes(detection.xyxy), centre_camera_m=centre_m)


def turned_detections(detections: Detections, turn: Turn) -> Detections:
    if not turn.quarters:
        return detections
    region = detections.region_xyxy
    return replace(
        detections,
        people_xyxy=turn.boxes(detections.people_xyxy),
        objects=tuple(turned_object(each, turn) for each in detections.objects),
        region_xyxy=None if region is None else turn.boxes(region),
    )


def turned_bodies(bodies: Bodies, turn: Turn) -> Bodies:
    if not turn.quarters:
        return bodies
    shift_x, shift_y = turn.vectors(np.array(bodies.view_shift_px)).tolist()
    return replace(
        bodies,
        image_size=turn.size,
        people=tuple(turned_body(body, turn) for body in bodies.people),
        objects=tuple(turned_object(each, turn) for each in bodies.objects),
        view_shift_px=(shift_x, shift_y),
    )


def turned_body(body: Body, turn: Turn) -> Body:
    if not turn.quarters:
        return body
    return replace(
        body,
        xyxy=turn.boxes(body.xyxy),
        landmarks_px=turn.points(body.landmarks_px) * body.has_pose,
        landmarks_hips_m=turn.vectors(body.landmarks_hips_m),
        landmarks_camera_m=_turned_if_known(body.landmarks_camera_m, turn),
    )


def _turned_if_known(points_m: Floats | None, turn: Turn) -> Floats | None:
    return None if points_m is None else turn.vectors(points_m)
