"""What an open browser page costs the live graph, and Chromium.

    ./hoi exec python benchmarks/page_cost.py PERSON_CLIP [--cameras 1] [--seconds 10]

Images are made 640x480 and sent at 30 Hz. The page is closed and opened in turn.
"""

import argparse
import json
import shutil
import socket
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from hoi_perception.nodes.messages.images import encode_image
from live_driver import Camera, family, launched, play, spinning_node, used_s, warm_up
from live_graph import RATE_HZ, images

ROUNDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("person", type=Path)
    parser.add_argument("--cameras", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    forward = [encode_image(image) for image in images(options.person, 90)]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    rows = defaultdict(list)
    with spinning_node() as node, tempfile.TemporaryDirectory() as folder:
        cameras = [Camera(node, f"room{number}") for number in range(options.cameras)]
        feeds, site = dict.fromkeys(cameras, forward + forward[::-1]), Path(folder, "site.yaml")
        site.write_text(json.dumps({"cameras": {c.name: {"source": c.topic} for c in cameras}}))
        arguments = f"site:={site}", "processes:=host", "ui:=true", f"ui_port:={port}"
        with launched("site", *arguments) as pid, sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=["--disable-gpu"]
            )
            page, devtools = browser.new_page(), browser.new_browser_cdp_session()
            warm_up(feeds, RATE_HZ)
            ui = [each for each in family(pid) if "\0ui\0" in (each / "cmdline").read_text()]
            others = [each for each in family(pid) if each not in ui]

            def used() -> np.ndarray:
                own = devtools.send("SystemInfo.getProcessInfo")["processInfo"]
                return np.array([used_s(ui), used_s(others), sum(p["cpuTime"] for p in own)])

            for tab in ("closed", "live", "teach") * ROUNDS:
                page.goto("about:blank" if tab == "closed" else f"http://127.0.0.1:{port}/#{tab}")
                play(feeds, RATE_HZ, 3)
                start_s, before_s = time.time(), used()
                play(feeds, RATE_HZ, options.seconds)
                shares = 100 * (used() - before_s) / (time.time() - start_s)
                delays_s = [delay for stamp, delay, _ in cameras[0].answers if stamp >= start_s]
                rows[tab].append([*shares, 1000 * np.median(delays_s)])
    print("Medians: % of a core in the ui node, the other nodes and Chromium; latency in ms")
    for tab, values in rows.items():
        print(f"{tab:<8}", np.median(values, axis=0).round(1))


if __name__ == "__main__":
    main()
