"""A network camera on loopback: H.264 over RTSP, behind a password."""

import base64
import itertools
import socketserver
import struct
import threading
import time
from contextlib import contextmanager
from fractions import Fraction

import av

PASSWORD = "hunter2"
LOGIN = b"Basic " + base64.b64encode(f"admin:{PASSWORD}".encode())
DESCRIPTION = "v=0\r\ns=Küche\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n".encode(
    "cp1252"
)
RATE_HZ = 5


def nal_units(image):
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = image.shape[:2]
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, RATE_HZ)
    encoder.options = {"crf": "12", "x264-params": "slice-max-size=1200:bframes=0"}
    packets = encoder.encode(av.VideoFrame.from_ndarray(image, format="bgr24")) + encoder.encode()
    return [unit.rstrip(b"\0") for unit in bytes(packets[0]).split(b"\0\0\1")[1:]]


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        while self.server.is_on and (method := self.rfile.readline().partition(b" ")[0]):
            lines = iter(lambda: self.rfile.readline().strip(), b"")
            headers = dict(line.split(b": ", 1) for line in lines)
            status, body = b"200 OK", DESCRIPTION * (method == b"DESCRIBE")
            extra = b"Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1"
            if headers.get(b"Authorization") != LOGIN:
                status, body, extra = b"401 Unauthorized", b"", b'WWW-Authenticate: Basic realm="a"'
            reply = b"RTSP/1.0 %s\r\nCSeq: %s\r\n%s\r\nContent-Length: %d\r\n\r\n%s"
            self.wfile.write(reply % (status, headers[b"CSeq"], extra, len(body), body))
            if method == b"PLAY":
                return self._play()
        return None

    def _play(self):
        numbers, ticks = itertools.count(), itertools.count(0, 90_000 // RATE_HZ)
        while self.server.is_on:
            tick, units = next(ticks), self.server.units
            for place, unit in enumerate(units, 1):
                kind = 96 | (place == len(units)) << 7
                rtp = struct.pack(">BBHII", 0x80, kind, next(numbers) % 2**16, tick, 1) + unit
                self.wfile.write(struct.pack(">cBH", b"$", 0, len(rtp)) + rtp)
            time.sleep(1 / RATE_HZ)


@contextmanager
def rtsp_camera(image):
    """Has a `url`. While `is_on` is false, it hangs up on everybody."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Session) as server:
        server.daemon_threads, server.is_on, server.units = True, True, nal_units(image)
        server.handle_error = lambda *_: None  # Clients are killed on purpose.
        server.url = f"rtsp://admin:{PASSWORD}@127.0.0.1:{server.server_address[1]}/live"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.is_on = False
            server.shutdown()
