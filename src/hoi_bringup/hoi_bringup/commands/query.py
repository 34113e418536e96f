"""`hoi query`."""

import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from hoi_bringup.options import PeriodOptions
from hoi_mapping.outputs.tables import write_csv, write_json
from hoi_mapping.store import queries
from hoi_mapping.store.reader import read_store
from hoi_perception.util.errors import UserError


class Question(StrEnum):
    NOW = "now"
    EPISODES = "episodes"
    WHERE = "where"
    USE = "use"


def command(
    question: Question,
    store: Annotated[Path, typer.Argument(help="A space.db, or the folder that holds it.")],
    zone: Annotated[str, typer.Option(help="Only this zone.")] = "",
    activity: Annotated[str, typer.Option(help="Only this verb or posture.")] = "",
    json: Annotated[bool, typer.Option("--json/--csv", help="The output's format.")] = False,
    *,
    when: PeriodOptions,
) -> None:
    """\b
    now       who is doing what, and where
    episodes  what happened in a zone and period
    where     the places where an activity usually happens
    use       the time that people spent in each zone, by hour
    """
    if question is Question.NOW and when.model_fields_set:
        raise UserError("`now` takes no period; did you mean `hoi query episodes`?")
    period = when.period()
    rows: Sequence[Sequence[Any]]
    fields: Sequence[str]
    with read_store(store) as opened:
        match question:
            case Question.NOW:
                fields = queries.Occupant._fields
                rows = queries.happening_now(opened, zone, activity)
            case Question.EPISODES:
                fields = queries.PastEpisode._fields
                rows = queries.past_episodes(opened, period, zone, activity)
            case Question.WHERE:
                fields = queries.Place._fields
                rows = queries.usual_places(opened, period, zone, activity)
            case Question.USE:
                fields = queries.ZoneHour._fields
                rows = queries.zone_use(opened, period, zone, activity)
    (write_json if json else write_csv)(fields, rows, sys.stdout)
