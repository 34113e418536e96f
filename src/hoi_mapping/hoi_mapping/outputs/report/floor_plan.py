"""The floor plan as the report draws it: north up, in SVG units, with images embedded."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import cv2
import numpy as np
from numpy.typing import ArrayLike

from hoi_mapping.floor.grid import FREE, UNKNOWN, Grid, Raster
from hoi_mapping.floor.layers import heat
from hoi_mapping.floor.sight import outlines_map
from hoi_mapping.floor.zones import Zones
from hoi_mapping.outputs.palette import rgb
from hoi_mapping.outputs.report.cameras import Camera
from hoi_perception.util.arrays import Floats

WIDTH = 800
MAX_HEIGHT = 640
HEAT_PIXELS = 400
WALL_BGRA, SOLID_BGRA = (104, 88, 76, 255), (226, 217, 211, 255)
MARGIN_M = 0.5
AROUND_USE_M = 10
"""A much larger map is cropped to this much around the part that was used."""
SHARED_PIN = 70
"""Activities whose busiest spots are this near on the page share one pin."""


@dataclass(frozen=True, slots=True)
class EmbeddedImage:
    uri: str
    matrix: str
    """SVG's transform from the image's pixels to the plan."""
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class Pin:
    x: float
    y: float
    activities: list[str]


class Plan:
    def __init__(
        self, floor: Raster | None, zones: Zones, used_map: Floats, cameras: Sequence[Camera]
    ) -> None:
        """`used_map` are (N, 2) points where people were."""
        points: list[ArrayLike] = [
            used_map,
            *zones.values(),
            *(each.xy_map for each in cameras if each.xy_map),
        ]
        outlines = {each.name: outlines_map(each.seen) for each in cameras if each.seen}
        if floor is None:
            points += [outline for each in outlines.values() for outline in each]
        low, high = _extent_m(floor, np.vstack(points))
        size_m = high - low
        self.per_m = min(WIDTH / size_m[0], MAX_HEIGHT / size_m[1])
        self.width, self.height = WIDTH, round(size_m[1] * self.per_m)
        self._top_left_map = np.array([(low[0] + high[0] - WIDTH / self.per_m) / 2, high[1]])
        self.floor = floor and self._floor_image(floor)
        self.zones = {name: self.to_page(np.array(corners)) for name, corners in zones.items()}
        self.origin = self.to_page(np.zeros(2))
        lengths_m = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
        self.scale_m = next((m for m in lengths_m if m * self.per_m >= 60), lengths_m[-1])
        self.views = {
            name: " ".join(
                f"M{' '.join(map(str, self.to_page(o).round(1).ravel()))}Z" for o in each
            )
            for name, each in outlines.items()
        }
        """By camera, an SVG path."""
        self.cameras = {c.name: self.to_page(np.array(c.xy_map)) for c in cameras if c.xy_map}

    def ticks(self, axis: int) -> list[tuple[float, str]]:
        """Map coordinates along one edge, each at a percentage of its length."""
        size, per_m = ((self.width, self.per_m), (self.height, -self.per_m))[axis]
        low, high = sorted(self._top_left_map[axis] + np.array([0.005, 0.995]) * size / per_m)
        steps = range(ceil(low / self.scale_m), int(high // self.scale_m) + 1)
        values_m = [step * self.scale_m for step in steps]
        return [(100 * (self.origin[axis] + m * per_m) / size, f"{m:g}") for m in values_m]

    def to_page(self, xy_map: Floats) -> Floats:
        return np.asarray((xy_map - self._top_left_map) * (self.per_m, -self.per_m)).round(3)

    def heat(self, name: str, seconds: Floats, grid: Grid) -> EmbeddedImage:
        resolution_m = WIDTH / self.per_m / HEAT_PIXELS
        rows = ceil(self.height / self.per_m / resolution_m)
        left, top = self._top_left_map.tolist()
        target = Grid(resolution_m, (left, top - rows * resolution_m), (rows, HEAT_PIXELS))
        levels = np.floor(heat(seconds, grid, target) * 7.99) / 7
        pixels = np.empty((*target.shape, 4), dtype=np.uint8)
        pixels[..., :3], pixels[..., 3] = rgb(name)[::-1], levels**1.3 * 235
        return self._image(pixels, target)

    def pins(self, spots_map: dict[str, tuple[float, float]]) -> list[Pin]:
        pins: list[Pin] = []
        for name, xy_map in spots_map.items():
            x, y = self.to_page(np.array(xy_map)).tolist()
            near = [pin for pin in pins if np.hypot(pin.x - x, pin.y - y) < SHARED_PIN]
            if near:
                near[0].activities.append(name)
            else:
                pins.append(Pin(x, y, [name]))
        return pins

    def _floor_image(self, floor: Raster) -> EmbeddedImage:
        pixels = np.zeros((*floor.grid.shape, 4), dtype=np.uint8)
        pixels[floor.cells == FREE] = 255
        # Walls stay a unit thick on the page, however large the map.
        thickness = ceil(1 / (self.per_m * floor.grid.resolution_m))
        walls = cv2.dilate((floor.cells > FREE).view(np.uint8), np.ones((thickness,) * 2, np.uint8))
        pixels[walls > 0] = WALL_BGRA
        insides = cv2.erode(walls, np.ones((2 * thickness + 1,) * 2, np.uint8), borderValue=0)
        pixels[insides > 0] = SOLID_BGRA
        return self._image(pixels, floor.grid)

    def _image(self, bgra: np.ndarray, grid: Grid) -> EmbeddedImage:
        rows, columns = grid.shape
        corner, *ends = self.to_page(grid.to_map(np.array([[0.0, 0], [columns, 0], [0, rows]])))
        matrix = [*(ends[0] - corner) / columns, *(ends[1] - corner) / rows, *corner]
        png = cv2.imencode(".png", bgra, [cv2.IMWRITE_PNG_COMPRESSION, 4])[1].tobytes()
        uri = f"data:image/png;base64,{b64encode(png).decode()}"
        return EmbeddedImage(uri, " ".join(f"{value:.6g}" for value in matrix), columns, rows)


def _extent_m(floor: Raster | None, points: Floats) -> tuple[Floats, Floats]:
    low, high = points.min(axis=0), points.max(axis=0)
    if floor is None:
        return low - 1, high + 1
    left, bottom, columns, rows = cv2.boundingRect((floor.cells != UNKNOWN).view(np.uint8))
    corners = [(x, y) for x in (left, left + columns) for y in (bottom, bottom + rows)]
    known = floor.grid.to_map(np.array(corners, dtype=float))
    low = np.clip(known.min(axis=0), low - AROUND_USE_M, low)
    high = np.clip(known.max(axis=0), high, high + AROUND_USE_M)
    return low - MARGIN_M, high + MARGIN_M
