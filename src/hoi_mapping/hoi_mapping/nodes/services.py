"""The store's four questions as services."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hoi_msgs import msg, srv
from rclpy.node import Node

from hoi_mapping.store import queries
from hoi_mapping.store.reader import ALWAYS, Period, read_store
from hoi_perception.nodes.messages.fields import seconds, stamp
from hoi_perception.util.errors import UserError

MAX_EPISODES = 20_000
"""More would hold up the other callbacks for seconds. `hoi query` has no limit."""

_SERVICES: dict[str, tuple[Any, Any, Callable[..., Sequence[Any]]]] = {
    "happening_now": (srv.HappeningNow, msg.Occupant, queries.happening_now),
    "past_episodes": (
        srv.PastEpisodes,
        msg.PastEpisode,
        partial(queries.past_episodes, limit=MAX_EPISODES),
    ),
    "usual_places": (srv.UsualPlaces, msg.Place, queries.usual_places),
    "zone_use": (srv.ZoneUse, msg.ZoneHour, queries.zone_use),
}


def serve_queries(node: Node, store: Path) -> None:
    for name, (service, row_type, query) in _SERVICES.items():
        node.create_service(service, name, partial(_answer, store, row_type, query))


def _answer(
    path: Path, row_type: Any, query: Callable[..., Sequence[Any]], request: Any, response: Any
) -> Any:
    arguments = {"zone": request.zone, "activity": request.activity}
    try:
        if hasattr(request, "since"):
            until_s = seconds(request.until) or ALWAYS.until_s
            arguments["period"] = Period(seconds(request.since), until_s)
        with read_store(path) as store:
            rows = query(store, **arguments)
    except UserError as error:
        response.message = str(error)
    else:
        response.success, response.rows = True, [_encode(row_type, row) for row in rows]
    return response


def _encode(row_type: Any, row: Any) -> Any:
    fields = row._asdict()
    for name in ("start", "end"):
        if f"{name}_s" in fields:
            fields[name] = stamp(fields.pop(f"{name}_s"))
    return row_type(**fields)
