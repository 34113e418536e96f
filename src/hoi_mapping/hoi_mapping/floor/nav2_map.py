"""Reads a Nav2 map as Jazzy's map_server does."""

import logging
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from hoi_mapping.floor.grid import FREE, OCCUPIED, UNKNOWN, Cells, Grid, Raster
from hoi_perception.sources.image_files import decode_grey
from hoi_perception.util.errors import UserError
from hoi_perception.util.user_yaml import RelativePath, read_yaml

UNEXPLORED_GREY = 205
"""What map savers write for unknown space."""

log = logging.getLogger(__name__)


def _lower(value: object) -> str:
    return str(value).lower()


class MapFile(BaseModel):
    """As in Nav2, other keys are ignored."""

    model_config = ConfigDict(allow_inf_nan=False)

    image: RelativePath
    resolution: float = Field(ge=0.001, le=10)
    origin: tuple[float, float, float]
    negate: bool
    occupied_thresh: float = Field(ge=0, le=1)
    free_thresh: float = Field(ge=0, le=1)
    mode: Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(_lower)] = "trinary"


def load_map(path: Path) -> Raster:
    entry = read_yaml(path, MapFile)
    if entry.free_thresh >= entry.occupied_thresh:
        raise UserError(f"{path}: free_thresh must be below occupied_thresh")
    if not entry.image.is_file():
        raise UserError(f"{path}: its image {entry.image} does not exist")
    try:
        grey, is_opaque = decode_grey(np.fromfile(entry.image, np.uint8))
    except UserError as error:
        raise UserError(f"{path}: its image {entry.image} {error}") from None
    cell_of_grey = _cell_of_grey(entry)
    if cell_of_grey[UNEXPLORED_GREY] == FREE and (grey == UNEXPLORED_GREY).any():
        log.warning(
            "%s: free_thresh %g makes Nav2 take unexplored space (grey 205) for free floor. "
            "Here it stays unknown; set free_thresh: 0.196 to have Nav2 agree.",
            path,
            entry.free_thresh,
        )
        cell_of_grey[UNEXPLORED_GREY] = UNKNOWN
    cells = np.where(is_opaque, cell_of_grey[grey], np.int8(UNKNOWN))[::-1]
    x, y, yaw_rad = entry.origin
    grid = Grid(entry.resolution, (x, y), (cells.shape[0], cells.shape[1]), yaw_rad)
    warn_of_yaw(grid, str(path))
    return Raster(grid, np.ascontiguousarray(cells))


def without_unexplored(floor: Raster) -> Raster:
    """For a map from a topic, where `free_thresh: 0.25` has made unexplored space free.

    Such a map has no unknown cell, and is free out to its edge. Floor is then taken as explored
    only where something is mapped in at least three of the four directions.
    """
    cells = floor.cells
    is_wall, edge = cells == OCCUPIED, np.concatenate([*cells[[0, -1]], *cells.T[[0, -1]]])
    if (cells == UNKNOWN).any() or not is_wall.any() or not (edge == FREE).any():
        return floor
    sides = np.zeros(cells.shape, dtype=np.uint8)
    for axis in (0, 1):
        sides += np.logical_or.accumulate(is_wall, axis)
        sides += np.flip(np.logical_or.accumulate(np.flip(is_wall, axis), axis), axis)
    return Raster(floor.grid, np.where(sides >= 3, cells, np.int8(UNKNOWN)))


def warn_of_yaw(grid: Grid, name: str) -> None:
    if abs(grid.yaw_rad) > 1e-6:
        log.warning(
            "%s: the origin's yaw is %g rad. Nav2's costmaps ignore it, so they will disagree "
            "with this floor plan; save the map with a yaw of 0.",
            name,
            grid.yaw_rad,
        )


def _cell_of_grey(entry: MapFile) -> Cells:
    grey = np.arange(256)
    if entry.mode == "raw":
        return np.where(grey <= OCCUPIED, grey, UNKNOWN).astype(np.int8)
    occupancy = grey / 255 if entry.negate else 1 - grey / 255
    scaled = (occupancy - entry.free_thresh) / (entry.occupied_thresh - entry.free_thresh)
    between = np.rint(scaled * 100) if entry.mode == "scale" else UNKNOWN
    is_free, is_occupied = occupancy <= entry.free_thresh, occupancy >= entry.occupied_thresh
    return np.select([is_occupied, is_free], [OCCUPIED, FREE], between).astype(np.int8)
