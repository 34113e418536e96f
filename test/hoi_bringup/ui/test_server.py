"""The page's node beside a real fusion node, as scripts and other sites meet it."""

import json
import re
import socket
from contextlib import ExitStack

import pytest

from graph import Graph, wait_until
from hoi_bringup.launching.server import ServerSettings
from hoi_bringup.ui.access import Access
from hoi_perception.util.errors import UserError
from page_client import PageClient, events

SITE = "# Mine\ncameras:\n  desk: {source: /desk/image_raw}\n"
SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]
ZONE = {"name": "Desk", "corners": SQUARE}


def serve(graph, **parameters):
    program = graph.nodes("ui", port=0, **parameters)
    program.wait_for_text("The page is at")
    return PageClient(program.output)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    pytest.importorskip("rclpy")
    with ExitStack() as resources:
        graph = Graph(tmp_path_factory.mktemp("page"), resources)
        (site := graph.folder / "site.yaml").write_text(SITE)
        graph.nodes("fusion", cameras='"{desk: {}}"')
        yield graph, serve(graph, site=site), site


@pytest.mark.parametrize(
    ("action", "body", "headers", "status", "cause"),
    [
        ("zones/add", ZONE, {"Host": "rebound.example"}, 403, "host name"),
        ("zones/add", ZONE, {"Origin": "http://other.example"}, 403, "other sites"),
        ("zones/add", ZONE, {"Origin": "http://127.0.0.1:1"}, 403, "other sites"),
        ("zones/add", ZONE, {"Origin": "null"}, 403, "other sites"),
        ("state", None, {"Host": "rebound.example"}, 403, "host name"),
        ("image", None, {"Sec_Fetch_Site": "cross-site"}, 403, "other sites"),
        ("zones/add", json.dumps(ZONE), {"Content_Type": "text/plain"}, 415, "send JSON"),
        ("zones/add", ZONE | {"name": "x" * 70_000}, {}, 413, "65536"),
        ("zones/add", '{"name": ', {}, 400, "Invalid JSON"),
        ("zones/add", "[" * 5000, {}, 400, "Invalid JSON"),
        ("zones/add", ZONE | {"name": "two\nlines"}, {}, 400, "name: should be one line"),
        ("zones/add", ZONE | {"name": "<<"}, {}, 400, "not saved"),
        ("zones/add", ZONE | {"corners": SQUARE[:2]}, {}, 400, "corners: .*at least 3"),
        ("zones/add", ZONE | {"corners": [*SQUARE, [float("nan"), 0]]}, {}, 400, "finite"),
        ("zones/add", ZONE | {"corners": [[0, 0], [1, 1], [1, 0], [0, 1]]}, {}, 400, "edges cross"),
        ("zones/add", ZONE | {"camera": "dsk"}, {}, 400, "did you mean 'desk'"),
        ("zones/remove", {"name": "Desk"}, {}, 400, "no zone 'Desk'"),
        ("ignore/add", {"camera": "desk", "corners": [[0, 0], [9, 0], [9, 9]]}, {}, 400, "0 to 1"),
        ("ignore/remove", {"camera": "desk", "index": 0}, {}, 400, "has 0 ignored"),
        ("place/walk", {"camera": "desk", "seconds": 1e9}, {}, 400, "seconds"),
        ("place/save", {"id": "old"}, {}, 400, "no longer the latest"),
        ("classes/add", {"name": "calling"}, {}, 400, "built in"),
        ("classes/learn", {"name": "juggling"}, {}, 400, "record examples"),
        ("classes/remove", {"name": "juggling"}, {}, 400, "no taught class"),
        ("classes/reset", {"name": "juggling"}, {}, 400, "no corrections"),
        ("episodes/wrong", {"id": "none"}, {}, 400, "not one of the last"),
        ("events?parts=peple", None, {}, 400, "did you mean 'people'"),
        ("zones/add", None, {}, 405, "Not Allowed"),
        ("../site.yaml", None, {}, 404, "Not Found"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_and_changes_nothing(shared, action, body, headers, status, cause):
    graph, page, site = shared
    before = site.read_text(), set(graph.folder.iterdir())
    found, answer = page.ask(f"/api/{action}", body, **headers)
    assert found == status
    assert re.search(cause, answer["error"])
    assert (site.read_text(), set(graph.folder.iterdir())) == before


def test_saved_and_hand_made_changes_reach_the_stream_and_the_running_nodes(shared):
    graph, page, site = shared
    name = "no: <b>#1</b> 'é'"
    wait_until(lambda: page.part("people"), "fusion")
    with page.open("/api/events?parts=site") as stream:
        sites = (content for part, content in events(stream) if part == "site")
        assert next(sites)["zones"] == {}
        page.post("zones/add", name=name, corners=SQUARE)
        assert next(sites)["zones"] == {name: SQUARE}
        assert json.loads(graph.parameter("/hoi/fusion", "zones")) == {name: SQUARE}
        assert site.read_text().startswith(SITE)

        site.write_text(f"{SITE}zones: [")
        wait_until(lambda: "site.yaml, line" in str(page.part("health")), "the mistake")
        site.write_text(SITE)
        assert next(sites)["zones"] == {}
    wait_until(lambda: not graph.parameter("/hoi/fusion", "zones"), "the zone to go")


def test_streams_that_nobody_reads_are_limited_and_hold_nothing_up(shared):
    _, page, _ = shared
    with ExitStack() as opened:
        streams = [opened.enter_context(page.open("/api/events")) for _ in range(33)]
        assert (streams[0].status, streams[-1].status) == (200, 503)
        assert wait_until(lambda: page.part("people"), "fusion")["cameras"] == []
    wait_until(lambda: page.open("/api/events").status == 200, "the streams to end")


def test_off_loopback_it_needs_the_token_that_it_prints(graph):
    page = serve(graph, host="0.0.0.0")
    token = page.url.partition("?token=")[2]
    assert len(token) >= 32
    for path in ("/", "/api/state", "/api/image", "/report", "/?token=wrong"):
        assert page.ask(path, Authorization="Bearer é")[0] == page.ask(path)[0] == 401
    assert page.ask("/api/state?parts=job", Authorization=f"Bearer {token}")[0] == 200
    assert page.ask("/api/state", Authorization=f"Bearer {token}", Host="rebound.example")[0] == 403
    cookie = page.open(f"/?token={token}").getheader("Set-Cookie")
    assert "HttpOnly" in cookie
    status, answer = page.ask("/api/zones/add", ZONE, Cookie=cookie.partition(";")[0])
    assert (status, "no site file" in answer["error"]) == (400, True)


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UserError, match=f"port {port}: Address already in use"):
            Access(ServerSettings(port=port))
