"""Geometry of boxes given as x0, y0, x1, y1 along the last axis."""

import numpy as np

from hoi_perception.util.arrays import Floats

MATCH_IOU = 0.5
"""Two boxes that overlap this much are taken to show the same person."""


def centres(xyxy: Floats) -> Floats:
    return (xyxy[..., :2] + xyxy[..., 2:]) / 2


def sizes(xyxy: Floats) -> Floats:
    return xyxy[..., 2:] - xyxy[..., :2]


def areas(xyxy: Floats) -> Floats:
    return np.asarray(sizes(xyxy).prod(axis=-1))


def from_centres(centre_and_size: Floats) -> Floats:
    centre, half = centre_and_size[..., :2], centre_and_size[..., 2:] / 2
    return np.concatenate([centre - half, centre + half], axis=-1)


def intersections(first: Floats, second: Floats) -> Floats:
    """(N, 4) and (M, 4) give the (N, M) shared areas."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    return np.asarray(np.maximum(high - low, 0).prod(axis=-1))


def iou(first: Floats, second: Floats) -> Floats:
    """(N, 4) and (M, 4) give (N, M) intersections over unions."""
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second)[None] - shared, 1e-9)


def clipped(xyxy: Floats, image_size: tuple[int, int]) -> Floats:
    return np.minimum(np.maximum(xyxy, 0), np.array(image_size * 2, dtype=xyxy.dtype))


def gaps(xyxy: Floats, points: Floats) -> Floats:
    """(N, 4) and (M, 2) give the (N, M) distances from box to point, 0 inside."""
    outside = np.maximum(np.maximum(xyxy[:, None, :2] - points, points - xyxy[:, None, 2:]), 0)
    return np.asarray(np.hypot(outside[..., 0], outside[..., 1]))
