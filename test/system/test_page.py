"""Each job of the browser page, in Chromium, against the real graph on the demo's footage."""

import json
import os
import re
import shutil
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from graph import DEADLINE_S, Graph, wait_until
from hoi_bringup.demo import plan
from hoi_bringup.site import load_site
from hoi_perception.geometry.calibration.camera_info import load_intrinsics
from hoi_perception.networks import assets
from hoi_perception.sources.open import open_source
from hoi_perception.stages.privacy import GREY
from page_client import PageClient, events
from video_writing import write_video

LAB = load_site(Path(plan.__file__).with_name("site.yaml")).cameras["lab"]
FLOOR = [(9.6, 2.3), (10.0, 0.6), (11.6, 0.2), (11.0, 2.0)]
"""In the lab camera's view, around the man on the treadmill."""
MARKUP = "<img src=x onerror=alert(1)> & 'co'"
COMMENT = "# Do not lose this line\n"
PHONE = {"width": 390, "height": 844}
expect.set_options(timeout=1000 * DEADLINE_S)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    pytest.importorskip("rclpy")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser):
    """It must fit a phone, raise no error and load nothing from elsewhere."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 1100}), []
    page.set_default_timeout(1000 * DEADLINE_S)
    page.on("pageerror", faults.append)
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    page.set_viewport_size(PHONE)
    overflow_px = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    page.close()
    assert (faults, overflow_px) == ([], 0)


def start(graph, *arguments):
    program = graph.run(sys.executable, "-m", "hoi_bringup", *arguments, "--port", 0)
    program.wait_for_text("The page is at")
    return program, PageClient(program.output)


def click(page, selector, fractions):
    element = page.locator(selector)
    box = element.bounding_box()
    element.click(position={"x": fractions[0] * box["width"], "y": fractions[1] * box["height"]})


def click_floor(page, xy):
    """Where the image shows that place, by the camera's true calibration."""
    intrinsics = load_intrinsics(LAB.calibration)
    pixel = intrinsics.project(LAB.pose.transform().inverse().apply(np.array([*xy, 0.0])))
    click(page, "#setup-feed svg", pixel / intrinsics.size)


def click_plan(page, api, xy):
    shown = api.part("plan")
    at = shown["origin"] + np.multiply(xy, (1, -1)) * shown["per_m"]
    click(page, "#setup-plan svg", at / (shown["width"], shown["height"]))


def press(page, name, answer=None):
    page.get_by_role("button", name=name, exact=True).first.click()
    if answer:
        expect(page.locator("#message")).not_to_be_empty()
        assert answer in page.inner_text("#message")


def test_the_demo_shows_its_camera_people_robot_episodes_health_and_report(graph, page):
    demo, api = start(graph, "demo", "--ui")
    page.goto(api.url)
    expect(page.locator("#feeds canvas").first).to_be_visible()
    assert np.std(screenshot(page, "#feeds canvas")) > 30
    for text in ("Calling", "Reading", "Kitchen", "keep away", "slow to 50%", "robot"):
        expect(page.locator("#live-plan")).to_contain_text(text)
    expect(page.locator("#people")).to_contain_text(re.compile("ing · Kitchen"))
    expect(page.locator("#live-episodes")).to_contain_text("Calling (cell phone)")
    expect(page.locator("#healthy")).to_contain_text("/hoi/lab/pose")
    with page.expect_popup() as report:
        page.get_by_role("link", name="Report").click()
    expect(report.value.locator("h1")).to_have_text("How the space was used")
    report.value.close()

    assert demo.stop() == 130
    expect(page.locator("#connection")).to_contain_text("No connection")
    assert "Traceback" not in demo.output


def screenshot(page, selector):
    png = page.locator(selector).first.screenshot()
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)


@pytest.fixture(scope="module")
def room(browser, tmp_path_factory):
    """`hoi ui` on a bare camera: no site file, calibration or map."""
    with ExitStack() as resources:
        graph = Graph(tmp_path_factory.mktemp("room"), resources)
        with open_source(str(assets.fetch(plan.FOOTAGE))) as source:
            images = [cv2.resize(f.image, (544, 960)) for f in source if f.index % 4 == 0]
        write_video(graph.folder / "lab.mp4", images + images[::-1], fps=15)
        program, api = start(graph, "ui", "lab.mp4")
        site = graph.folder / "site.yaml"
        site.write_text(COMMENT + site.read_text())
        wait_until(lambda: people(api), "the man")
        yield SimpleNamespace(graph=graph, program=program, api=api, site=site)
        assert site.read_text().startswith(COMMENT)
        assert "Traceback" not in program.output


def people(api):
    return (api.part("people") or {}).get("people", [])


def set_up(page, room, tool):
    page.goto(room.api.url)
    page.get_by_role("link", name="Set up").click()
    page.get_by_text(tool, exact=True).click()
    expect(page.locator("#setup-feed canvas")).to_be_visible()


def save_placement(page, room):
    expect(page.locator("#draft")).to_contain_text("m high")
    expect(page.locator("#setup-feed .floor-grid")).to_be_visible()
    press(page, "Save this placement", "Saved the pose")
    return load_site(room.site).cameras["camera"].pose.transform()


def wait_for_position(room, xy, within_m):
    def is_there(person):
        return person["position"] and np.linalg.norm(np.subtract(person["position"], xy)) < within_m

    wait_until(lambda: any(map(is_there, people(room.api))), f"the man to be at {xy}")


def test_a_walk_places_a_bare_camera(page, room):
    page.goto(room.api.url)
    expect(page.locator("#problems")).to_contain_text("calibrat")
    expect(page.locator("#people")).to_contain_text("no position")
    set_up(page, room, "Walk")
    press(page, "Start a 30 s walk")
    expect(page.locator("#job")).to_contain_text(re.compile(r"head to foot for [3-9] s"))
    assert room.api.ask("/api/zones/remove", {"name": "any"})[0] == 409
    press(page, "Finish now")
    found, true = save_placement(page, room), LAB.pose.transform()
    assert found.translation == pytest.approx((0, 0, true.translation[2]), abs=0.2)
    assert np.degrees(np.arccos(found.rotation[2] @ true.rotation[2])) < 3
    wait_for_position(room, (3, 0.3), within_m=1)
    expect(page.locator("#setup-plan .seen")).to_be_visible()
    assert "pose" not in next((room.site.parent / "site-backups").glob("001-*")).read_text()


def test_points_place_the_camera_and_zones_are_drawn_on_its_image_and_on_the_plan(page, room):
    set_up(page, room, "Match points")
    for number, xy in enumerate(FLOOR, 1):
        click_floor(page, xy)
        for axis, metres in zip("xy", xy, strict=True):
            page.get_by_label(f"{axis} of point {number}").fill(str(metres))
    page.keyboard.press("Tab")
    expect(page.locator("#draft")).to_contain_text("at the 4 points")
    assert save_placement(page, room).translation == pytest.approx(LAB.pose.xyz, abs=0.25)
    wait_for_position(room, (10.2, 1.6), within_m=0.5)

    page.get_by_text("Zones", exact=True).click()
    for xy in FLOOR:
        click_floor(page, xy)
    page.get_by_label("Zone name").fill(MARKUP)
    press(page, "Save zone", "Saved the zone")
    assert load_site(room.site).zones[MARKUP] == pytest.approx(np.array(FLOOR), abs=0.1)
    wait_until(lambda: any(MARKUP in each["zones"] for each in people(room.api)), "the zone")
    expect(page.locator("#setup-plan .seen")).to_be_visible()
    door = [(12, -1), (13.5, -1), (13.5, 0.5)]
    for xy in door:
        click_plan(page, room.api, xy)
    page.get_by_label("Zone name").fill("Door")
    press(page, "Save zone", "Saved the zone “Door”")
    assert load_site(room.site).zones["Door"] == pytest.approx(np.array(door), abs=0.1)
    press(page, "Remove Door", "Removed")
    assert list(load_site(room.site).zones) == [MARKUP]
    for place in ("#zones", "#setup-plan", "#setup-feed"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0

    before = [each["id"] for each in wait_until(lambda: people(room.api), "the man")]
    os.kill(room.program.process_of("fusion"), signal.SIGKILL)
    wait_until(
        lambda: any(p["id"] not in before and MARKUP in p["zones"] for p in people(room.api)),
        "the new fusion to know the zone",
    )


def test_an_ignored_region_hides_the_man_until_it_is_removed(page, room):
    def is_grey():
        inside = screenshot(page, "#setup-feed canvas")[60:200, 60:200]
        return np.median(np.abs(inside - np.array(GREY))) < 2

    set_up(page, room, "Ignore")
    for corner in ((0.01, 0.05), (0.99, 0.05), (0.99, 0.8), (0.01, 0.8)):
        click(page, "#setup-feed svg", corner)
    press(page, "Ignore this region", "Nothing in that region")
    wait_until(is_grey, "the mask")
    wait_until(lambda: not people(room.api), "the man to go")
    press(page, "Remove Region 1", "watched again")
    wait_until(lambda: people(room.api), "the man to be back")
    wait_until(lambda: not is_grey(), "the mask to go")


def test_a_class_is_named_shown_corrected_and_removed(page, room):
    def score():
        text = page.locator(".class", has_text="Balancing").locator("b").inner_text()
        return int(text[:-1]) if text.endswith("%") else np.nan

    page.goto(f"{room.api.url}#teach")
    page.get_by_label("Class name").fill("balancing")
    press(page, "Add from its name", "from its words")
    wait_until(lambda: score() >= 0, "a live score")
    assert load_site(room.site).perception.model == room.site.with_name("hoi_model")

    with room.api.open("/api/events?parts=job") as stream:
        press(page, "Record it", "Recorded")
        press(page, "Learn", "Taught “balancing”")
        episodes = (content for name, content in events(stream) if name == "episode")
        assert next(each for each in episodes if each["verb"] == "balancing")["end_s"] is None
    wait_until(lambda: score() > 70, "the examples to count")

    page.wait_for_timeout(3000)  # For the features of a whole round of the clip.
    press(page, "Mark balancing as wrong", "are not “balancing”")
    wait_until(lambda: score() < 30, "the correction")
    press(page, "Undo corrections of balancing", "as it was")
    wait_until(lambda: score() > 70, "the class to be back")

    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Remove balancing", "Removed")
    expect(page.locator("#classes")).not_to_contain_text("Balancing")
    wait_until(lambda: "balancing" not in json.dumps(room.api.part("scores")), "the classifier")


def test_images_are_encoded_only_while_a_page_shows_them(page, room):
    def subscribers():
        return room.graph.probe.count_subscribers("/hoi/camera/preview/compressed")

    page.goto(room.api.url)
    expect(page.locator("#feeds canvas")).to_be_visible()
    wait_until(subscribers, "the subscription")
    page.goto("about:blank")
    wait_until(lambda: not subscribers(), "the subscription to end")
    assert not [file for kind in ("jpg", "png") for file in room.graph.folder.rglob(f"*.{kind}")]
