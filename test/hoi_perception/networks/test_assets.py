"""Downloads through the real clients, from a hub and a package index that the tests serve."""

import hashlib
import http.server
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from hoi_perception.networks import assets
from hoi_perception.util.errors import UserError
from wheel_writing import write_wheel

CONTENT = bytes(range(256)) * 4000
SHA256 = hashlib.sha256(CONTENT).hexdigest()
IN_WHEEL = assets.WheelFile("sample==1.0", "sample/net.bin", SHA256)
FETCH_FROM_HUB = f"""
from hoi_perception.networks import assets
from hoi_perception.util import errors
try:
    print(assets.fetch(assets.HubFile("maker/net", "net.bin", "{SHA256}")))
except errors.UserError as error:
    print(error)
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HOI_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """Made for one platform and Python, which need not be the running one."""
    tag = "cp311-cp311-manylinux_2_28_x86_64"
    path = write_wheel(tmp_path, "sample", "1.0", {IN_WHEEL.member: CONTENT}, tag)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return path


class Hub(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path, self.headers["User-Agent"]))
        self.send_response(200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", SHA256)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT[:1000])
        self.server.has_begun.set()
        if self.server.may_finish.wait(120):
            self.wfile.write(self.server.ending)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.ending = [], CONTENT[1000:]
        server.has_begun, server.may_finish = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        for name in ("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY"):
            monkeypatch.delenv(name, raising=False)
        yield server
        server.shutdown()


def start_fetching():
    return subprocess.Popen([sys.executable, "-c", FETCH_FROM_HUB], stdout=subprocess.PIPE)


def fetched(process):
    path = process.communicate(timeout=120)[0].strip()
    assert process.returncode == 0
    return Path(path.decode()).read_bytes()


def test_a_warm_cache_needs_neither_the_index_nor_hashing(wheel, monkeypatch):
    path = assets.fetch(IN_WHEEL)
    wheel.unlink()
    monkeypatch.delattr(hashlib, "file_digest")
    assert assets.fetch(IN_WHEEL) == path
    assert path.read_bytes() == CONTENT


@pytest.mark.parametrize("damaged", [CONTENT[:100], CONTENT[::-1]], ids=["cut", "same size"])
def test_a_damaged_file_is_replaced(wheel, damaged):
    assets.fetch(IN_WHEEL).write_bytes(damaged)
    assert assets.fetch(IN_WHEEL).read_bytes() == CONTENT


def test_a_file_carried_in_by_hand_is_checked_and_used(wheel):
    wheel.unlink()
    with pytest.raises(UserError, match=r"net\.bin from sample==1\.0") as refusal:
        assets.fetch(IN_WHEEL)
    assert "\n" not in str(refusal.value)
    place = assets.cache_dir() / "assets" / SHA256[:12] / "net.bin"
    assert str(place) in str(refusal.value)
    place.write_bytes(CONTENT)
    assert assets.fetch(IN_WHEEL) == place


def test_a_download_with_another_hash_is_not_kept(wheel):
    with pytest.raises(UserError, match="hash"):
        assets.fetch(assets.WheelFile(IN_WHEEL.origin, IN_WHEEL.member, "0" * 64))
    assert not list(assets.cache_dir().rglob("net.bin"))


def test_two_processes_share_one_download_that_tells_nothing_of_the_user(hub):
    processes = [start_fetching(), start_fetching()]
    assert hub.has_begun.wait(120)
    hub.may_finish.set()
    assert [fetched(process) for process in processes] == [CONTENT, CONTENT]
    assert [method for method, _, _ in hub.requests].count("GET") == 1
    assert {path for _, path, _ in hub.requests} == {"/maker/net/resolve/main/net.bin"}
    assert not any("torch" in agent for _, _, agent in hub.requests)


def test_a_killed_download_leaves_nothing_in_the_way(hub):
    with start_fetching() as killed:
        assert hub.has_begun.wait(120)
        killed.kill()
    hub.may_finish.set()
    assert fetched(start_fetching()) == CONTENT
    assert not list(assets.cache_dir().rglob("partial"))


@pytest.mark.parametrize("ending", [b"", CONTENT[1000:][::-1]], ids=["cut", "corrupt"])
def test_a_bad_download_is_refused_in_one_line_and_the_next_one_serves(hub, ending):
    hub.ending = ending
    hub.may_finish.set()
    [refusal] = start_fetching().communicate(timeout=120)[0].decode().splitlines()
    assert refusal.startswith("Cannot fetch net.bin from maker/net")
    assert not list(assets.cache_dir().rglob("net.bin"))
    hub.ending = CONTENT[1000:]
    assert fetched(start_fetching()) == CONTENT
