"""`hoi report`."""

from pathlib import Path
from typing import Annotated

import typer

from hoi_bringup.options import PeriodOptions
from hoi_mapping.outputs.report.page import write_report


def command(
    store: Annotated[Path, typer.Argument(help="A space.db, or the folder that holds it.")],
    out: Annotated[
        Path | None, typer.Option(help="The page. By default, report.html beside the store.")
    ] = None,
    *,
    when: PeriodOptions,
) -> None:
    out = out or (store if store.is_dir() else store.parent)
    out = out / "report.html" if out.is_dir() else out
    write_report(store, out, when.period())
    print(out)
