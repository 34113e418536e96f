import itertools
import threading
import time
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from hoi_perception.sources import stream
from hoi_perception.sources.open import open_source
from hoi_perception.util.errors import UserError
from rtsp_camera import PASSWORD, nal_units, rtsp_camera
from video_writing import write_video


class Camera(BaseHTTPRequestHandler):
    """Serves `server.file`, or else MJPEG of `server.shape` while `server.is_sending` is set."""

    def do_GET(self):
        if self.path == "/missing":
            self.send_error(404)
            return
        self.send_response(200)
        if self.path.startswith("/file.mkv"):
            self.send_header("Content-Length", len(self.server.file))
            self.end_headers()
            self.wfile.write(self.server.file)
            return
        self.send_header("Content-Type", "multipart/x-mixed-replace;boundary=frame")
        self.end_headers()
        jpeg = cv2.imencode(".jpg", np.full(self.server.shape, 90, np.uint8))[1].tobytes()
        head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
        while self.server.is_sending.wait():
            self.wfile.write(head + jpeg + b"\r\n")
            time.sleep(0.01)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.handle_error = lambda *_: None  # The client hangs up on purpose.
        server.shape, server.is_sending = (48, 64, 3), threading.Event()
        server.url = f"http://admin:hunter2@127.0.0.1:{server.server_port}"
        server.is_sending.set()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def wait_until(condition):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.01)


def test_a_slow_consumer_gets_the_newest_frame_and_closing_ends_it(server):
    with open_source(f"{server.url}/live") as source:
        frames = iter(source)
        first = next(frames)
        target = source.dropped + 20
        wait_until(lambda: source.dropped >= target)
        second = next(frames)
    assert source.is_live
    assert second.index > first.index + 20
    assert first.time_s < second.time_s <= time.time()
    assert list(frames) == []


def test_a_stall_is_noticed_and_the_stream_returns_at_a_new_size(
    server, monkeypatch, caplog, capfd
):
    monkeypatch.setattr(stream, "STALL_S", 1.0)
    with open_source(f"{server.url}/live") as source:
        frames = iter(source)
        first = next(frames)
        server.shape = (60, 80, 3)
        server.is_sending.clear()
        wait_until(lambda: "reconnecting" in caplog.text)
        problem, idle_s = source.problem, time.time()
        server.is_sending.set()
        before = list(itertools.takewhile(lambda frame: frame.size != (80, 60), frames))
        back = next(frames)
    assert all(frame.time_s < idle_s for frame in before), "a frame was made up"
    assert (back.size, back.image.mean()) == ((80, 60), pytest.approx(90, abs=2))
    assert "***@127.0.0.1" in problem
    assert "hunter2" not in first.source + problem + caplog.text + "".join(capfd.readouterr())


def test_rtsp_hangs_up_and_returns_at_a_new_size(caplog, capfd):
    with rtsp_camera(np.full((48, 64, 3), 90, np.uint8)) as camera:
        with pytest.raises(UserError, match=r"rtsp://\*\*\*@.*Unauthorized.*check the login"):
            open_source(camera.url.replace(PASSWORD, "wrong"))
        with open_source(camera.url) as source:
            frames = iter(source)
            assert next(frames).size == (64, 48)
            camera.is_on = False
            wait_until(lambda: "reconnecting" in caplog.text)
            camera.units, camera.is_on = nal_units(np.full((60, 80, 3), 90, np.uint8)), True
            back = next(frame for frame in frames if frame.size == (80, 60))
    assert back.image.mean() == pytest.approx(90, abs=3)
    assert PASSWORD not in caplog.text + "".join(capfd.readouterr())


def test_a_refusal_names_the_cause_and_not_the_password(server):
    with pytest.raises(UserError, match=r"http://\*\*\*@127.0.0.1.*404"):
        open_source(f"{server.url}/missing")


def test_a_file_over_http_is_read_whole_and_once(server, tmp_path):
    server.file = write_video(
        tmp_path / "a.mkv", [np.zeros((48, 64, 3), np.uint8)] * 9
    ).read_bytes()
    with open_source(f"{server.url}/file.mkv") as source:
        assert (source.is_live, len(list(source))) == (False, 9)


def test_downloads_are_told_apart_by_their_content_and_not_their_url(server, tmp_path):
    @cache  # The encoder does not give the same bytes twice.
    def video(level):
        images = [np.full((48, 64, 3), level, np.uint8)] * 9
        return write_video(tmp_path / "a.mkv", images).read_bytes()

    def part(level, query):
        server.file = video(level)
        with open_source(f"{server.url}/file.mkv?{query}") as source:
            assert "hunter" not in source.part + source.name
            return source.part

    assert part(0, "p=hunter3") == part(0, "p=hunter4") != part(200, "p=hunter4")


def test_a_camera_that_is_not_there():
    with pytest.raises(UserError, match="there is no camera /dev/video250"):
        open_source("250")
