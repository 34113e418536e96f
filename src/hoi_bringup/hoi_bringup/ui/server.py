"""The page's files, its JSON API and its event stream. docs/ui.md describes each route."""

import asyncio
import logging
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, get_type_hints

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError
from pydantic_core import to_json

from hoi_bringup.ui.access import Access
from hoi_bringup.ui.drawing import Drawing
from hoi_bringup.ui.episodes import RecentEpisodes
from hoi_bringup.ui.feeds import Feeds, Json
from hoi_bringup.ui.jobs import BusyError, Jobs
from hoi_bringup.ui.live_site import LiveSite
from hoi_bringup.ui.placing import Placing
from hoi_bringup.ui.state import State
from hoi_bringup.ui.teaching import Teaching
from hoi_mapping.outputs.report.page import write_report
from hoi_perception.util.errors import (
    USER_ERRORS,
    UserError,
    error_message,
    first_error,
    unknown_name,
)

MAX_BODY_BYTES = 65536
MAX_STREAMS = 32
_TICK_S = 0.2
_HEARTBEAT_TICKS = 10
_STALLED_S = 10.0
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; base-uri 'none';"
    " form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_log = logging.getLogger(__name__)
_json = partial(to_json, inf_nan_mode="null")


class Server:
    def __init__(self, live: LiveSite, feeds: Feeds, episodes: RecentEpisodes) -> None:
        self._live, self._feeds, self._episodes, self._jobs = live, feeds, episodes, Jobs()
        drawing, placing = Drawing(live, feeds), Placing(live, feeds, self._jobs)
        teaching = Teaching(live, feeds, self._jobs, episodes)
        self._parts = State(live, feeds, self._jobs, episodes, teaching).parts
        self._actions: dict[str, Callable[[Any], Json]] = {
            "zones/add": drawing.add_zone,
            "zones/remove": drawing.remove_zone,
            "ignore/add": drawing.add_region,
            "ignore/remove": drawing.remove_region,
            "place/walk": placing.from_walk,
            "place/points": placing.from_points,
            "place/save": placing.save,
            "classes/add": teaching.from_words,
            "classes/record": teaching.record,
            "classes/discard": teaching.discard,
            "classes/learn": teaching.learn,
            "classes/remove": teaching.forget,
            "classes/reset": teaching.undo_corrections,
            "episodes/wrong": teaching.mark_wrong,
        }
        self._streams = 0
        self._one_report = asyncio.Lock()

    def serve(self, access: Access, stopped: threading.Event) -> None:
        asyncio.run(self._serve(access, stopped))

    async def _serve(self, access: Access, stopped: threading.Event) -> None:
        app = web.Application(middlewares=[_refusals, access.guard], client_max_size=MAX_BODY_BYTES)
        app.on_response_prepare.append(_add_headers)
        pages = {f"/{each.name}": each for each in (files(__package__) / "static").iterdir()}
        pages["/"] = pages.pop("/index.html")
        pages["/report.css"] = files("hoi_mapping.outputs.report") / "templates" / "style.css"
        app.add_routes(
            [
                *(web.get(url, partial(_file, Path(str(each)))) for url, each in pages.items()),
                *(web.post(f"/api/{k}", partial(self._act, v)) for k, v in self._actions.items()),
                web.post("/api/stop", self._stop),
                web.get("/api/state", self._state),
                web.get("/api/events", self._events, allow_head=False),
                web.get("/api/image", self._image),
                web.get("/report", self._report),
            ]
        )
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, access.socket).start()
        await asyncio.to_thread(stopped.wait)
        self._jobs.stop()
        await runner.cleanup()

    def _asked_parts(self, request: web.Request) -> dict[str, Callable[[], Any]]:
        names = request.query["parts"].split(",") if "parts" in request.query else self._parts
        if unknown := set(names) - self._parts.keys():
            raise UserError(unknown_name("part", min(unknown), self._parts))
        return {name: self._parts[name] for name in names}

    async def _connected(self, parts: dict[str, Callable[[], Any]]) -> Json:
        """Reading a part subscribes to its topics, whose first messages take a moment."""
        while (state := {name: part() for name, part in parts.items()}) and (
            self._feeds.is_connecting
        ):
            await asyncio.sleep(_TICK_S / 2)
        return state

    async def _state(self, request: web.Request) -> web.Response:
        return _answer(await self._connected(self._asked_parts(request)))

    async def _events(self, request: web.Request) -> web.StreamResponse:
        """Each client gets the newest state when it is ready for it, so nothing queues up."""
        parts = self._asked_parts(request)
        if self._streams >= MAX_STREAMS:
            raise web.HTTPServiceUnavailable(text=f"{MAX_STREAMS} streams are open already")
        self._streams += 1
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        try:
            with suppress(ConnectionError, TimeoutError):
                await response.prepare(request)
                await self._stream(response, parts)
        finally:
            self._streams -= 1
        if request.transport:
            request.transport.abort()
        return response

    async def _stream(self, out: web.StreamResponse, parts: dict[str, Callable[[], Any]]) -> None:
        sent: Json = {}
        count, tick = self._episodes.count, 0
        await self._connected(parts)
        while True:
            state = {name: part() for name, part in parts.items()}
            events = [(k, v) for k, v in state.items() if k not in sent or sent[k] != v]
            for number, record in self._episodes.events_after(count):
                count = number
                events.append(("episode", record))
            if tick % _HEARTBEAT_TICKS == 0:
                events.append(("heartbeat", None))
            if events:
                texts = (b"event: %b\ndata: %b\n\n" % (k.encode(), _json(v)) for k, v in events)
                await asyncio.wait_for(out.write(b"".join(texts)), _STALLED_S)
            sent, tick = state, tick + 1
            await asyncio.sleep(_TICK_S)

    async def _image(self, request: web.Request) -> web.Response:
        name = request.query.get("camera", next(iter(self._feeds.cameras)))
        feed = self._feeds.camera(name).preview
        while (jpeg := feed.latest()) is None and feed.is_connecting:
            await asyncio.sleep(0.05)
        return web.Response(body=jpeg, content_type="image/jpeg", status=200 if jpeg else 204)

    async def _report(self, _: web.Request) -> web.Response:
        def written() -> bytes:
            with tempfile.TemporaryDirectory() as folder:
                write_report(self._live.settings.store, page := Path(folder, "report.html"))
                return page.read_bytes()

        async with self._one_report:
            page = await asyncio.to_thread(written)
        policy = {"Content-Security-Policy": "frame-ancestors 'none'"}  # It has its own as well.
        return web.Response(body=page, content_type="text/html", charset="utf-8", headers=policy)

    async def _act(self, action: Callable[[Any], Json], request: web.Request) -> web.Response:
        _require_json(request)
        model, _ = get_type_hints(action).values()
        body = model.model_validate_json(await request.read())

        def work() -> Json:
            with self._jobs.alone():
                return action(body)

        return _answer(await asyncio.to_thread(work))

    async def _stop(self, request: web.Request) -> web.Response:
        _require_json(request)
        self._jobs.stop()
        return _answer({})


def _require_json(request: web.Request) -> None:
    """No form on another site can send this type."""
    if request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="send JSON, with Content-Type: application/json")


def _answer(content: Json, status: int = 200) -> web.Response:
    return web.Response(body=_json(content), status=status, content_type="application/json")


async def _file(path: Path, _: web.Request) -> web.Response:
    return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8")


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


@web.middleware
async def _refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPException as error:
        return _answer({"error": error.text}, error.status)
    except ValidationError as error:
        return _answer({"error": ": ".join(filter(None, first_error(error)))}, 400)
    except USER_ERRORS as error:
        return _answer({"error": error_message(error)}, 409 if type(error) is BusyError else 400)
    except Exception as error:
        _log.error(error_message(error))
        return _answer({"error": "something went wrong in hoi; its terminal has the details"}, 500)
