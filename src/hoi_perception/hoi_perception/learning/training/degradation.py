"""Degradations that make a good photo look like a room camera's frame."""

import cv2
import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.util.arrays import Floats, Image

FRAME = (640, 480)
GREY = (128, 128, 128)
FAR_PERSON_PX = 160

View = tuple[Image, Floats]
"""An image and the labelled person's box in it."""


def far(image: Image, xyxy: Floats) -> View:
    """The person at most 160 px long, the photo centred in a grey frame, as JPEG of quality 75."""
    scale = min(1.0, FAR_PERSON_PX / float(boxes.sizes(xyxy).max()))
    image, xyxy = _framed(image, xyxy, scale)
    return _as_jpeg(image, 75), xyxy


def room(image: Image, xyxy: Floats, random: np.random.Generator) -> View:
    """Mirrored, shrunk, squeezed, soft, dim, tinted and noisy, each to a random degree."""
    squeeze = random.uniform(0.8, 1.15)
    image = np.asarray(cv2.resize(image[:, ::-1], None, fx=squeeze, fy=1))
    xyxy = xyxy[[2, 1, 0, 3]] * [-squeeze, 1, -squeeze, 1] + [image.shape[1], 0, image.shape[1], 0]
    wanted = random.uniform(110, 330) / float(boxes.sizes(xyxy).max())
    scale = min(wanted, FRAME[0] / image.shape[1], FRAME[1] / image.shape[0])
    image, xyxy = _framed(image, xyxy, scale)
    light = cv2.GaussianBlur(image, (0, 0), random.uniform(0.3, 1.3)).astype(np.float32) / 255
    light += random.uniform(0, 0.5) * (light.mean(axis=2, keepdims=True) - light)
    exposure = random.uniform(0.5, 1.1) * random.uniform(0.9, 1.1, 3)
    light = light ** random.uniform(0.8, 1.5) * exposure + random.uniform(0, 0.1)
    light += random.normal(0, random.uniform(0, 0.02), (*light.shape[:2], 1))
    degraded = (np.clip(light, 0, 1) * 255).astype(np.uint8)
    return _as_jpeg(degraded, int(random.integers(40, 90))), xyxy


def toppled(image: Image, xyxy: Floats) -> View:
    """Rotated by 90 degrees, which makes a standing person look as if they are lying down."""
    x0, y0, x1, y1 = xyxy
    height = image.shape[0]
    turned = np.asarray(cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE), np.uint8)
    return turned, np.array([height - y1, x0, height - y0, x1])


def _framed(image: Image, xyxy: Floats, scale: float) -> View:
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    left, top = (FRAME[0] - small.shape[1]) // 2, (FRAME[1] - small.shape[0]) // 2
    shift = np.array([[1.0, 0, left], [0, 1, top]])
    framed = np.asarray(cv2.warpAffine(small, shift, FRAME, borderValue=GREY), np.uint8)
    return framed, boxes.clipped(xyxy * scale + [left, top, left, top], FRAME)


def _as_jpeg(image: Image, quality: int) -> Image:
    _, encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
