"""The printed marker: a sheet to print, and its corners in an image and on the map."""

import cv2
import numpy as np

from hoi_perception.util.arrays import Floats, Image

_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_ID = 0
_CELLS = 6
_CORNERS = np.array([[-1, 1], [1, 1], [1, -1], [-1, -1]]) / 2
"""Clockwise from the top left, as OpenCV finds them."""


def sheet_svg(size_m: float) -> str:
    """A page whose black square prints `size_m` wide. Up to 0.16 m it fits A4 and Letter."""
    black = np.argwhere(cv2.aruco.generateImageMarker(_DICTIONARY, _ID, _CELLS) == 0)
    squares = "".join(f"M{column} {row}h1v1h-1z" for row, column in black)
    cell_mm = 1000 * size_m / _CELLS
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{7.5 * cell_mm:g}mm" height="{9 * cell_mm:g}mm"
     viewBox="-0.75 -1.5 7.5 9" font-family="sans-serif" font-size="0.2" text-anchor="middle">
  <rect x="-0.75" y="-1.5" width="7.5" height="9" fill="white"/>
  <path d="{squares}"/>
  <text x="3" y="-1.1">At yaw 0, the map's y is up this page and its x is to the right.</text>
  <text x="3" y="7.2">Print at 100%. The black square is {1000 * size_m:g} mm wide.</text>
</svg>
"""


def find_corners_px(image: Image) -> Floats | None:
    """(4, 2), or None unless the image shows the marker exactly once."""
    parameters = cv2.aruco.DetectorParameters()
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    corners, ids, _ = cv2.aruco.ArucoDetector(_DICTIONARY, parameters).detectMarkers(image)
    ours = [found for index, found in enumerate(corners) if ids.flat[index] == _ID]
    return np.array(ours[0], dtype=np.float64).reshape(4, 2) if len(ours) == 1 else None


def corners_map(x_m: float, y_m: float, yaw_deg: float, size_m: float) -> Floats:
    """(4, 2) on the floor, for a marker centred at x, y and turned anticlockwise by the yaw."""
    cosine, sine = np.cos(np.radians(yaw_deg)), np.sin(np.radians(yaw_deg))
    return np.asarray(_CORNERS * size_m @ np.array([[cosine, sine], [-sine, cosine]]) + (x_m, y_m))
