"""The report as headless Chromium lays it out."""

import json
import os
import re
import shutil
import subprocess
from datetime import datetime
from html import escape, unescape

import cv2
import numpy as np
import pytest

from fused_people import NINE_S, ZONES, person, record_morning, stay, view
from hoi_mapping.outputs.palette import rgb
from hoi_mapping.outputs.report.page import write_report
from hoi_mapping.outputs.report.timeline import lanes
from hoi_mapping.store.recorder import Recorder
from hoi_perception.util.errors import UserError

HOSTILE = '</text><script>alert(1)</script><img src="x">{{ 7*7 }}&amp;'
PROBE = """<body style="margin: 0"><iframe style="width: %dpx; height: 2400px; border: 0"
srcdoc="%s" onload="
const page = this.contentDocument, all = query => [...page.querySelectorAll(query)];
document.getElementById('found').textContent = JSON.stringify({
  text: page.body.innerText,
  overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  foreign: all('script, img, link, iframe').length,
  links: all('[href], [src]').map(each => (each.getAttribute('href') || 'src').slice(0, 5)),
  marks: all('.lane i, .columns i').length,
  plans: all('figure').map(figure => [figure.innerText,
    figure.querySelector('use[href$=floor]').getBoundingClientRect()]),
})"></iframe><pre id="found"></pre>"""


@pytest.fixture
def browse(tmp_path):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium")

    def browse(store, width=1200):
        write_report(store, tmp_path / "report.html")
        probe = tmp_path / "probe.html"
        probe.write_text(PROBE % (width, escape((tmp_path / "report.html").read_text())))
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
        flags += " disable-component-update disable-sync hide-scrollbars dump-dom"
        flags += " window-size=1200,2400" + " no-sandbox" * (os.geteuid() == 0)
        command = [chromium, *(f"--{flag}" for flag in flags.split()), probe.as_uri()]
        command += [f"--user-data-dir={tmp_path}/profile", f"--screenshot={tmp_path}/page.png"]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=180)
        page = json.loads(unescape(re.search('<pre id="found">(.*)</pre>', dom.stdout)[1]))
        assert page["overflow"] == page["foreign"] == 0
        assert set(page["links"]) <= {"data:", "#floo", "#zone"}
        return page

    return browse


def test_a_morning_shows_each_activity_where_it_happened(tmp_path, browse):
    page = browse(record_morning(tmp_path / "space.db"))
    for words in ("Monday 9 March 2026", "1 h 30 min", "2 times", "67% in lounge", "Typical stay"):
        assert words in page["text"]
    assert page["marks"] == 3

    [floor] = [box for text, box in page["plans"] if text.startswith("Calling")]
    image = cv2.imread(str(tmp_path / "page.png"))[..., ::-1].astype(int)

    def off_colour(x_m, y_m):
        row = round(floor["bottom"] - y_m / 6 * floor["height"])
        column = round(floor["left"] + x_m / 10 * floor["width"])
        return np.abs(image[row, column] - rgb("calling")).max()

    assert off_colour(8.1, 1.1) < 50 < 150 < off_colour(2.1, 3.1)


def test_names_stay_text_on_a_phone(tmp_path, browse):
    zones = {HOSTILE: ZONES["desks"], "休憩室": ZONES["lounge"]}
    page = browse(record_morning(tmp_path / "space.db", zones, call=HOSTILE), width=390)
    assert page["text"].count(HOSTILE) >= 5
    assert "休憩室" in page["text"]


def test_with_no_positions_the_page_says_how_to_get_them(tmp_path, browse):
    page = browse(record_morning(tmp_path / "space.db", placed=False))
    assert "hoi calibrate" in page["text"]
    assert (page["plans"], page["marks"]) == ([], 3)


def test_a_long_period_with_no_map_has_a_column_for_each_day(tmp_path, browse):
    with Recorder(tmp_path / "space.db") as recorder:
        for start_s in NINE_S + 86400 * np.arange(20):
            stay(recorder, start_s, start_s + 30, person(1, (-3, 7), "reading", start_s))
    page = browse(tmp_path)
    assert "Time spent in each day" in page["text"]
    assert "By hour and weekday" in page["text"]
    assert (len(page["plans"]), page["marks"]) == (1, 40)


def test_an_empty_store_and_an_empty_room_say_so(tmp_path):
    Recorder(tmp_path / "space.db").close()
    write_report(tmp_path, tmp_path / "report.html")
    assert "Nothing was recorded" in (tmp_path / "report.html").read_text()
    with Recorder(tmp_path / "space.db") as recorder:
        stay(recorder, NINE_S, NINE_S + 1)
    write_report(tmp_path, tmp_path / "report.html")
    assert "saw nobody" in (tmp_path / "report.html").read_text()


def test_a_zone_that_no_camera_faces_is_not_shown_as_unused(tmp_path):
    with Recorder(tmp_path / "space.db", zones=ZONES) as recorder:
        stay(recorder, NINE_S, NINE_S + 10, views=(view("a", 0, 0, 5, 6),))
    write_report(tmp_path, page := tmp_path / "report.html")
    desks, lounge = re.findall(r'"row">(?:desks|lounge)</th>(.*?)</tr>', page.read_text(), re.S)[:2]
    assert "<b>0%</b>" in desks
    assert "No camera saw this zone" in lounge

    write_report(tmp_path, page, site=({"by the door": ZONES["desks"]}, None))
    assert "by the door" in page.read_text()
    assert "lounge" not in page.read_text()


def test_the_timeline_follows_a_change_of_the_clocks(time_zone):
    time_zone("CET-1CEST,M3.5.0,M10.5.0/3")
    midnight_s = datetime(2026, 3, 29).timestamp()
    places, labels = zip(*lanes([], [], midnight_s, midnight_s + 5 * 3600).ticks, strict=True)
    assert places == pytest.approx(range(0, 101, 20))
    assert labels == ("00:00", "01:00", "03:00", "04:00", "05:00", "06:00")


def test_no_other_file_is_overwritten(tmp_path):
    Recorder(store := tmp_path / "space.db").close()
    before = store.read_bytes()
    with pytest.raises(UserError, match="not a report"):
        write_report(store, store)
    assert store.read_bytes() == before
