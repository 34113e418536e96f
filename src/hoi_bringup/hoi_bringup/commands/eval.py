"""`hoi eval`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hoi_bringup.options import chosen_site
from hoi_bringup.running.evaluation import evaluate_intervals
from hoi_bringup.site import Site
from hoi_mapping.outputs.folder import locked_output
from hoi_perception.learning.evaluation.confusion import plot_confusion
from hoi_perception.learning.evaluation.photos import evaluate_photos
from hoi_perception.learning.evaluation.text import as_text
from hoi_perception.learning.labels.files import Interval, LabelledPhoto, read_labels
from hoi_perception.settings import PerceptionSettings, SourceSettings
from hoi_perception.util.errors import UserError
from hoi_perception.util.terminal import progress

JSON_FILE, IMAGE_FILE = "evaluation.json", "confusion.png"


def command(
    labels: Annotated[
        Path,
        typer.Argument(
            metavar="LABELS",
            help="A CSV file: file,label,start_s,end_s for videos and bags,"
            " or file,label[,x0,y0,x1,y1] for photos.",
        ),
    ],
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="[SOURCE]",
            help="The folder with the files, if they are not beside LABELS, or one recording.",
        ),
    ] = None,
    site: Annotated[
        Path | None, typer.Option(help="A site file, whose recordings are scored together.")
    ] = None,
    out: Annotated[
        Path, typer.Option(help="Folder for the results. Earlier ones move to OUT/earlier.")
    ] = Path("hoi_out"),
    json: Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")] = False,
    far: Annotated[
        bool, typer.Option("--far", help="Shrink each photo to what a wall camera would see.")
    ] = False,
    *,
    perception: PerceptionSettings,
    reading: SourceSettings,
) -> None:
    if source is not None and source.suffix.lower() == ".csv":
        labels, source = source, labels
    if site and source:
        raise UserError("give either a SOURCE or --site FILE")
    rows = read_labels(labels, site or source)
    photos = [row for row in rows if isinstance(row, LabelledPhoto)]
    intervals = [row for row in rows if isinstance(row, Interval)]
    if photos and site:
        raise UserError(f"--site applies to recordings, and {labels} labels photos")

    def site_of(file: Path) -> Site:
        return chosen_site(None if site else str(file), site, reading, perception)

    if intervals and far:
        raise UserError(f"--far applies to photos, and {labels} labels recordings")
    if photos and (given := sorted(reading.model_fields_set)):
        raise UserError(f"--{given[0]} applies to recordings, and {labels} labels photos")
    out.mkdir(parents=True, exist_ok=True)  # Fails now, not when the work is done.
    with progress("Scoring") as on_progress:
        if photos:
            report = evaluate_photos(photos, perception, far, on_progress)
        else:
            report = evaluate_intervals(intervals, site_of, on_progress)
    if not report.coverage.frames_scored:
        others = "".join(f"; not its class: {each}" for each in report.coverage.other_labels[:1])
        raise UserError(f"{labels} has no labels that this model can be scored on{others}")
    document = report.model_dump_json(indent=2)
    print(document if json else as_text(report))
    with locked_output(out, (JSON_FILE, IMAGE_FILE)):
        (out / JSON_FILE).write_text(document + "\n", encoding="utf-8")
        plot_confusion(report, out / IMAGE_FILE)
    print(f"Wrote {out / JSON_FILE} and {out / IMAGE_FILE}", file=sys.stderr)
