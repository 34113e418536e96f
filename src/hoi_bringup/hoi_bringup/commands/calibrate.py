"""`hoi calibrate`."""

import math
import re
from pathlib import Path
from typing import Annotated

import typer

from hoi_bringup.calibration.calibrate import Measurements, calibrate
from hoi_perception.geometry.calibration.marker import corners_map, sheet_svg
from hoi_perception.util.errors import UserError


def command(
    site: Annotated[Path | None, typer.Argument(help="The site file.")] = None,
    camera: Annotated[str | None, typer.Argument(help="Its name there, if it has several.")] = None,
    point: Annotated[
        list[str] | None,
        typer.Option(metavar="U,V=X,Y", help="A pixel and its place on the floor, in metres."),
    ] = None,
    marker: Annotated[
        str | None,
        typer.Option(metavar="X,Y,YAW", help="The marker's centre in metres and turn in degrees."),
    ] = None,
    marker_size: Annotated[
        float, typer.Option(min=0.02, max=5, help="Width of its black square in metres.")
    ] = 0.16,
    print_marker: Annotated[
        Path | None, typer.Option(metavar="FILE.svg", help="Write the marker to print, and stop.")
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(help="A photo, video or bag to use for the camera's source.")
    ] = None,
    out: Annotated[Path, typer.Option(help="Folder for the image with the grid.")] = Path(),
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier pose or file.")
    ] = False,
) -> None:
    """With neither, draw a grid: to check the camera's pose, or to read pixel coordinates."""
    if print_marker is not None:
        _write_sheet(print_marker, marker_size, overwrite)
        return
    if site is None:
        raise UserError("give a site file, or --print-marker FILE.svg")
    points = [_numbers(text, "--point", "U,V=X,Y") for text in point or ()]
    marker_map = None
    if marker is not None:
        x_m, y_m, yaw_deg = _numbers(marker, "--marker", "X,Y,YAW")
        marker_map = corners_map(x_m, y_m, yaw_deg, marker_size)
    calibrate(site, camera, Measurements(points, marker_map, picture), out, overwrite)


def _write_sheet(path: Path, size_m: float, overwrite: bool) -> None:
    if path.suffix.lower() != ".svg":
        raise UserError(f"{path}: the marker is written as SVG, so end the name in .svg")
    if path.exists() and not overwrite:
        raise UserError(f"{path} exists; add --overwrite to replace it")
    path.write_text(sheet_svg(size_m))
    print(f"Print {path} at 100%, and check that the black square is {1000 * size_m:g} mm wide.")


def _numbers(text: str, option: str, form: str) -> list[float]:
    try:
        numbers = [float(part) for part in re.split("[,=]", text)]
    except ValueError:
        numbers = [math.nan]
    if re.findall("[,=]", text) != re.findall("[,=]", form) or not math.isfinite(sum(numbers)):
        raise UserError(f"{option} takes {form}, in numbers with a decimal point, not {text!r}")
    return numbers
