"""The services that answer from the store. They work on threads, so no other callback waits."""

import threading
import time
from contextlib import nullcontext
from functools import partial
from itertools import islice
from math import nan
from pathlib import Path
from typing import Any, NamedTuple

from hoi_msgs import msg, srv
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from hoi_mapping.store.questions import QUESTIONS, Question
from hoi_mapping.store.reader import ALWAYS, Period, read_store
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.util.errors import UserError, error_message
from hoi_perception.util.stamps import seconds

_ROWS_AT_A_TIME = 25
_PAUSE_S = 0.0002
"""Lets go of the interpreter, which fusion and the robot share."""


class _Service(NamedTuple):
    type: Any
    row_type: Any
    question: Question
    max_rows: int
    """Sending a reply is the one step that holds up other callbacks. `hoi query` has no limit."""


_SERVICES = {
    "happening_now": _Service(srv.HappeningNow, msg.Occupant, QUESTIONS["now"], 20_000),
    "occupancy": _Service(srv.Occupancy, msg.ZoneOccupancy, QUESTIONS["occupancy"], 20_000),
    "visits": _Service(srv.Visits, msg.Visit, QUESTIONS["visits"], 20_000),
    "past_episodes": _Service(srv.PastEpisodes, msg.PastEpisode, QUESTIONS["episodes"], 20_000),
    "usual_places": _Service(srv.UsualPlaces, msg.Place, QUESTIONS["where"], 20_000),
    "zone_use": _Service(srv.ZoneUse, msg.ZoneHour, QUESTIONS["use"], 110_000),
}


class QueryServices:
    """Until the node is deactivated."""

    def __init__(self, node: ManagedNode[Any], store: Path) -> None:
        self._node, self._store = node, store
        self._stopped = threading.Event()
        self._one_at_a_time = threading.Lock()
        node.until_deactivation.callback(self._stopped.set)
        group = ReentrantCallbackGroup()
        for name, service in _SERVICES.items():
            node.create_service(service.type, name, self._callback(service), callback_group=group)

    def _callback(self, service: _Service) -> Any:
        async def serve(request: Any, response: Any) -> Any:
            executor = self._node.executor
            done = Future(executor=executor)

            def work() -> None:
                self._answer(service, request, response)
                if executor and not self._stopped.is_set():
                    done.set_result(None)
                    executor.wake()

            threading.Thread(target=work, name="query", daemon=True).start()
            await done
            if self._stopped.is_set():
                await Future()  # The service is gone, and replying would end the process.
            return response

        return serve

    def _answer(self, service: _Service, request: Any, response: Any) -> None:
        given = {key: getattr(request, key, "") for key in ("zone", "activity", "by")}
        is_past = hasattr(request, "since")
        try:
            if is_past:
                until_s = seconds(request.until) or ALWAYS.until_s
                given["period"] = Period(seconds(request.since), until_s)
            with self._one_at_a_time if is_past else nullcontext():
                with read_store(self._store) as store:
                    found, caveat = service.question.ask(store, **given)
                    rows = list(islice(found, service.max_rows))
                if len(rows) == service.max_rows:
                    longer = ", or a longer `by`" * hasattr(request, "by")
                    raise UserError(
                        f"the answer has {len(rows)} rows or more; ask for a shorter period{longer}"
                    )
                response.rows = list(
                    map(partial(_encode, service.row_type), rows, range(len(rows)))
                )
            response.success, response.message = True, caveat
        except Exception as error:  # The caller would otherwise wait for ever.
            response.message = error_message(error)


def _encode(row_type: Any, row: Any, index: int) -> Any:
    if index % _ROWS_AT_A_TIME == 0:
        time.sleep(_PAUSE_S)
    fields = row._asdict()
    for name in ("start", "end"):
        if f"{name}_s" in fields:
            fields[name] = stamp(fields.pop(f"{name}_s"))
    for name in fields.keys() & {"peak", "visits"}:
        fields[name] = nan if fields[name] is None else float(fields[name])
    return row_type(**fields)
