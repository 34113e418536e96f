"""Resizing that neither aliases nor reads every pixel of a 4K picture twice."""

import cv2
import numpy as np

from hoi_perception.arrays import Image


def resized(image: Image, width: int, height: int) -> Image:
    # Halving bilinearly averages 2 x 2 pixels, and is far quicker than INTER_AREA at odd ratios.
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = np.asarray(cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)))
    enlarging = image.shape[0] * image.shape[1] < width * height
    method = cv2.INTER_CUBIC if enlarging else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (width, height), interpolation=method))


def network_input(image: Image, width: int, height: int) -> Image:
    """(1, height, width, 3) in RGB order."""
    return np.asarray(cv2.cvtColor(resized(image, width, height), cv2.COLOR_BGR2RGB)[None])
