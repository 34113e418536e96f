"""`hoi report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hoi_bringup.options import PeriodOptions
from hoi_bringup.running.zones import ZonesOption, site_zones
from hoi_mapping.outputs.report.page import write_report


def command(
    store: Annotated[Path, typer.Argument(help="A space.db, or the folder that holds it.")],
    out: Annotated[
        Path | None, typer.Option(help="The page. By default, report.html beside the store.")
    ] = None,
    site: ZonesOption = None,
    *,
    when: PeriodOptions,
) -> None:
    out = out or (store if store.is_dir() else store.parent)
    out = out / "report.html" if out.is_dir() else out
    try:
        write_report(store, out, when.period(), site_zones(site) if site else None)
    except KeyboardInterrupt:
        print(f"hoi: interrupted; {out} was not written", file=sys.stderr)
        raise
    print(out)
