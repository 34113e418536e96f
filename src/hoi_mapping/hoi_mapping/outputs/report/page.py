"""Writes the report: one HTML file with no script, which loads nothing."""

from pathlib import Path

import jinja2

from hoi_mapping.outputs.palette import colour
from hoi_mapping.outputs.report import formatting
from hoi_mapping.outputs.report.content import gather
from hoi_mapping.store.reader import ALWAYS, Period, read_store
from hoi_perception.util.errors import UserError
from hoi_perception.util.files import replacing

_SIGNATURE = b'<meta name="generator" content="hoi report">'


def write_report(store: Path, page: Path, period: Period = ALWAYS) -> None:
    """Replaces an earlier report, but no other file."""
    if page.exists() and not _is_replaceable(page):
        raise UserError(f"{page} exists and is not a report; choose another file")
    with read_store(store) as opened:
        content = gather(opened, period)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(duration=formatting.duration, named=formatting.title, colour=colour)
    html = templates.get_template("page.html").render(content, spanning=formatting.span)
    with replacing(page) as draft:
        draft.write_text(html, encoding="utf-8")


def _is_replaceable(page: Path) -> bool:
    if not page.is_file():
        return False
    with page.open("rb") as existing:
        start = existing.read(512)
    return not start or _SIGNATURE in start
