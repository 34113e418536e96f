"""The explanatory variables of Ozaki, Tran and Lee, in fractions of the image."""

import numpy as np

from hoi_perception.geometry import boxes
from hoi_perception.records import Body
from hoi_perception.util.arrays import Floats


def person_variables(
    body: Body, before: Body, elapsed_s: float, image_size: Floats
) -> dict[str, Floats]:
    """c_h is the person's centre, c_s the landmarks, and d_s how far each has moved.

    The paper's d_s is a distance a frame. Here it is a distance a second, to suit any frame rate.
    """
    moved = (body.landmarks_px - before.landmarks_px) / image_size
    return {
        "c_h": boxes.centres(body.xyxy) / image_size,
        "c_s": (body.landmarks_px / image_size).ravel(),
        "d_s": np.hypot(moved[:, 0], moved[:, 1]) / max(elapsed_s, 1e-3),
    }


def object_variables(body: Body, objects_xyxy: Floats, image_size: Floats) -> dict[str, Floats]:
    """A row for each object: its centre c_o, its shape s_o, and equation 1's distances d_so."""
    c_o = boxes.centres(objects_xyxy) / image_size
    offsets = body.landmarks_px / image_size - c_o[:, None]
    return {
        "c_o": c_o,
        "s_o": boxes.sizes(objects_xyxy) / image_size,
        "d_so": np.hypot(offsets[..., 0], offsets[..., 1]),
    }
