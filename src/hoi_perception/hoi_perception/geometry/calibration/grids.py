"""Grids drawn on a camera's image: of the floor to check a pose, of pixels to read points off."""

import cv2
import numpy as np

from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats, Image

_REACH_M = 10
_LABEL_REACH_M = 6
_YELLOW, _RED, _GREEN, _MAGENTA = (0, 230, 255), (0, 0, 255), (0, 220, 0), (255, 0, 255)


def with_floor_grid(
    image: Image, intrinsics: Intrinsics, pose: Transform, points_px: Floats
) -> Image:
    """A line every metre, the map's x axis in red and its y axis in green, and the given points."""
    canvas, weight = image.copy(), _line_weight(image)
    centre = np.rint(pose.translation[:2])
    metres = np.arange(-_REACH_M, _REACH_M + 1)
    along = np.linspace(-_REACH_M, _REACH_M, 40 * _REACH_M + 1)
    for axis, axis_colour in enumerate((_RED, _GREEN)):
        for offset in metres:
            line_xy = centre + np.roll(
                np.column_stack([along, np.full_like(along, offset)]), axis, 1
            )
            pixels = _visible_px(line_xy, intrinsics, pose)
            pieces = np.stack([pixels[:-1], pixels[1:]], axis=1)
            pieces = pieces[np.isfinite(pieces).all(axis=(1, 2))].round().astype(np.int32)
            is_axis = line_xy[0, 1 - axis] == 0
            colour, width = (axis_colour, 2 * weight) if is_axis else (_YELLOW, weight)
            cv2.polylines(canvas, list(pieces), False, colour, width, cv2.LINE_AA)
    offsets = np.stack(np.meshgrid(metres, metres), axis=-1).reshape(-1, 2)
    crossings = centre + offsets[np.linalg.norm(offsets, axis=1) <= _LABEL_REACH_M]
    for (x, y), pixel in zip(crossings, _visible_px(crossings, intrinsics, pose), strict=True):
        if np.isfinite(pixel).all():
            _label(canvas, f"{int(x)},{int(y)}", int(pixel[0]), int(pixel[1]))
    for u, v in points_px:
        cv2.circle(canvas, (round(u), round(v)), 5 * weight, _MAGENTA, weight, cv2.LINE_AA)
    return canvas


def with_pixel_grid(image: Image) -> Image:
    canvas, weight = image.copy(), _line_weight(image)
    step = 100 * max(1, round(max(image.shape) / 1500))
    for v in range(0, image.shape[0], step):
        for u in range(0, image.shape[1], step):
            cv2.drawMarker(canvas, (u, v), _YELLOW, cv2.MARKER_CROSS, 10 * weight, weight)
            if u == 0 or v == 0:
                _label(canvas, str(u + v), u, v)
    return canvas


def _visible_px(floor_xy: Floats, intrinsics: Intrinsics, pose: Transform) -> Floats:
    """NaN for points out of view, which a distortion polynomial would fold back into it."""
    points = pose.inverse().apply(np.pad(floor_xy, ((0, 0), (0, 1))))
    ahead = np.flatnonzero(points[:, 2] > 0.05)
    projected = intrinsics.project(points[ahead])
    inside = ((projected >= 0) & (projected <= intrinsics.size)).all(axis=1)
    ahead, projected = ahead[inside], projected[inside]
    returns = (
        np.abs(intrinsics.rays(projected) - points[ahead] / points[ahead, 2:]).max(axis=1) < 0.02
    )
    pixels = np.full_like(floor_xy, np.nan)
    pixels[ahead[returns]] = projected[returns]
    return pixels


def _line_weight(image: Image) -> int:
    return max(1, round(max(image.shape) / 900))


def _label(canvas: Image, text: str, u: int, v: int) -> None:
    weight = _line_weight(canvas)
    font = cv2.FONT_HERSHEY_SIMPLEX, 0.4 * weight
    (width, height), drop = cv2.getTextSize(text, *font, weight)
    left, bottom = u + 3 * weight, v + 3 * weight + height
    cv2.rectangle(canvas, (left, bottom - height), (left + width, bottom + drop), (0, 0, 0), -1)
    cv2.putText(canvas, text, (left, bottom), *font, (255, 255, 255), weight, cv2.LINE_AA)
