"""`hoi query`."""

import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from hoi_bringup.options import PeriodOptions
from hoi_bringup.running.zones import ZonesOption, site_zones
from hoi_mapping.outputs.tables import write_csv, write_json
from hoi_mapping.store.occupancy import use_sheet
from hoi_mapping.store.questions import QUESTIONS
from hoi_mapping.store.reader import read_store
from hoi_mapping.store.summaries import catch_up
from hoi_mapping.store.totals import By
from hoi_perception.util.errors import UserError


class Question(StrEnum):
    NOW = "now"
    OCCUPANCY = "occupancy"
    VISITS = "visits"
    EPISODES = "episodes"
    WHERE = "where"
    USE = "use"


def command(
    question: Question,
    store: Annotated[Path, typer.Argument(help="A space.db, or the folder that holds it.")],
    zone: Annotated[str, typer.Option(help="Only this zone.")] = "",
    activity: Annotated[
        str, typer.Option(help="Only this verb or posture. For `use`, `all` gives each one.")
    ] = "",
    by: Annotated[
        By | None, typer.Option(help="The period of a row of `occupancy` or `use`. [default: hour]")
    ] = None,
    sheet: Annotated[
        bool, typer.Option("--sheet", help="For `use`: a column for each activity, in total.")
    ] = False,
    site: ZonesOption = None,
    json: Annotated[bool, typer.Option("--json/--csv", help="The output's format.")] = False,
    *,
    when: PeriodOptions,
) -> None:
    """\b
    now        who is doing what, and where
    occupancy  how many people each zone held, and how long it was watched
    visits     each person's stays in each zone
    episodes   what happened in a zone and period
    where      the places where an activity usually happens
    use        the time that people spent in each zone, and on what
    """
    asked = QUESTIONS[question]
    if question is Question.NOW and when.model_fields_set:
        raise UserError("`now` takes no period; did you mean `hoi query episodes`?")
    for name, value in {"activity": activity, "by": by, "sheet": sheet}.items():
        if value and name not in asked.takes and question is not Question.USE:
            raise UserError(f"`{question}` takes no --{name}; did you mean `hoi query use`?")
    period, layout = when.period(), site and site_zones(site)
    if question is not Question.NOW:
        catch_up(store, period)
    with read_store(store) as opened:
        if layout:
            opened.use_zones(*layout)
        rows, caveat = asked.ask(opened, period=period, zone=zone, activity=activity, by=by)
        fields = asked.row_type._fields
        if sheet:
            activities, rows = use_sheet(opened, period, zone, activity, by or "total")
            fields = ("zone", "start_s", "watched_s", *(f"{name} (s)" for name in activities))
        with open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as out:
            (write_json if json else write_csv)(fields, _started(rows), out)
    if caveat:
        print(f"hoi: {caveat}", file=sys.stderr)


def _started(rows: Iterable[Sequence[Any]]) -> Iterable[Sequence[Any]]:
    """Takes the first row now, so that an error comes before any output."""
    rest = iter(rows)
    return chain(list(islice(rest, 1)), rest)
