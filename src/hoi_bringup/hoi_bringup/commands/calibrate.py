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
    from_people: Annotated[
        bool, typer.Option("--from-people", help="Place it from people who walk in its view.")
    ] = False,
    person_height: Annotated[
        float | None, typer.Option(min=0.5, max=2.5, help="The walker's height in metres.")
    ] = None,
    camera_height: Annotated[
        float | None, typer.Option(min=0.1, max=30, help="The camera's height in metres.")
    ] = None,
    seconds: Annotated[
        float | None,
        typer.Option(min=1, max=3600, help="How long to watch: 30 s live, 600 s of a recording."),
    ] = None,
    point: Annotated[
        list[str] | None,
        typer.Option(metavar="U,V=X,Y", help="A pixel and its place on the floor, in metres."),
    ] = None,
    squeezed: Annotated[
        bool | None,
        typer.Option(
            "--squeezed/--square-pixels",
            help="Whether a 16:9 image was squeezed to this shape, if the points cannot tell.",
        ),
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
    """With no method, draw a grid: to check the camera's pose, or to read pixel coordinates."""
    if print_marker is not None:
        _write_sheet(print_marker, marker_size, overwrite)
        return
    if site is None:
        raise UserError("give a site file, or --print-marker FILE.svg")
    points = [_numbers(text, "--point", "U,V=X,Y") for text in point or ()]
    if not math.isfinite((person_height or 0) + (camera_height or 0) + (seconds or 0)):
        raise UserError("heights and --seconds are numbers")
    if from_people:
        # Imported here, so that the other methods do not wait for SciPy.
        from hoi_bringup.calibration.from_people.alone import Scale
        from hoi_bringup.calibration.from_people.calibrate import calibrate_from_people

        if marker is not None or len(points) not in (0, 2):
            raise UserError("--from-people takes no marker, and two --point or none")
        if person_height and camera_height:
            raise UserError("give --person-height or --camera-height, not both")
        scale = Scale(person_height, camera_height)
        calibrate_from_people(site, camera, scale, points, picture, seconds, out, overwrite)
        return
    if person_height or camera_height or seconds:
        raise UserError("--person-height, --camera-height and --seconds go with --from-people")
    marker_map = None
    if marker is not None:
        x_m, y_m, yaw_deg = _numbers(marker, "--marker", "X,Y,YAW")
        marker_map = corners_map(x_m, y_m, yaw_deg, marker_size)
    calibrate(site, camera, Measurements(points, marker_map, picture, squeezed), out, overwrite)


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
