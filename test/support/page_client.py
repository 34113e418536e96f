"""Talks to the browser page's API, as a script would."""

import json
import re
from http.client import HTTPConnection
from urllib.parse import urlsplit

from graph import DEADLINE_S


class PageClient:
    def __init__(self, printed):
        """`printed` is the node's output, which has the page's address."""
        self.url = re.findall(r"The page is at (\S+)", printed)[-1]
        self.port = urlsplit(self.url).port

    def open(self, path, body=None, **headers):
        """With a `body`, it is a POST."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if body is not None:
            headers = {"Content-Type": "application/json"} | headers
        connection = HTTPConnection("127.0.0.1", self.port, timeout=DEADLINE_S)
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, content, headers)
        return connection.getresponse()

    def ask(self, path, body=None, **headers):
        with self.open(path, body, **headers) as response:
            return response.status, json.load(response)

    def post(self, action, **body):
        status, answer = self.ask(f"/api/{action}", body)
        assert status == 200, answer
        return answer

    def part(self, name):
        return self.ask(f"/api/state?parts={name}")[1][name]


def events(response):
    """Each name and content of an event stream."""
    for line in response:
        if line.startswith(b"event: "):
            yield line[7:].decode().strip(), json.loads(next(response)[6:])
