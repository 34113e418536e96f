"""Changes of the site file, on their way to nodes that run, fail and restart."""

import json
import os
import signal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from graph import wait_until
from hoi_bringup.launching.page import PageSettings
from hoi_bringup.site import load_site
from hoi_bringup.ui import requests
from hoi_bringup.ui.drawing import Drawing
from hoi_bringup.ui.feeds import Feeds
from hoi_bringup.ui.live_site import LiveSite
from hoi_perception.records import Frame
from hoi_perception.stages.privacy import GREY, PrivacyMask
from hoi_perception.util.errors import UserError
from page_client import PageClient

LEFT, RIGHT = ([[x, 0], [x + 0.4, 0], [x + 0.4, 1], [x, 1]] for x in (0, 0.6))


def write_site(folder, cameras=(), **desk):
    site = folder / "site.yaml"
    site.write_text(
        json.dumps({"cameras": {"desk": {"source": "/image", **desk}, **dict(cameras)}})
    )
    return site


def drawing_on(site):
    feeds = Feeds(["desk"], [])
    result = SimpleNamespace(quarter_turns=0, image_size=(40, 20))
    feeds.cameras["desk"].interactions.put(lambda: result)
    return Drawing(LiveSite(PageSettings(site=site), "", lambda _: None), feeds)


def test_a_region_stays_where_it_was_drawn_when_the_camera_turns_out_to_be_sideways(tmp_path):
    site = write_site(tmp_path)
    drawing_on(site).add_region(requests.NewRegion(camera="desk", corners=LEFT))
    placed = load_site(site).cameras["desk"].perception.model_copy(update={"up": (1, 0, 0)})
    frame = Frame("desk", 0, 0.0, np.zeros((20, 40, 3), np.uint8))
    assert (PrivacyMask(placed).apply(frame).image[:, :16] == GREY).all()


@pytest.mark.parametrize(
    "edit",
    [{"ignore": [RIGHT, LEFT]}, {"ignore": [LEFT], "cameras": {"door": {"source": "/door"}}}],
)
def test_no_region_is_removed_from_a_file_that_the_page_does_not_show(tmp_path, edit):
    drawing = drawing_on(write_site(tmp_path, ignore=[LEFT]))
    site = write_site(tmp_path, **edit)
    before = site.read_text()
    with pytest.raises(UserError, match=r"just changed|new launch"):
        drawing.remove_region(requests.OldRegion(camera="desk", index=0))
    assert site.read_text() == before


def test_a_restarted_process_has_a_new_region_without_the_pages_help(graph):
    def regions():
        return json.loads(graph.parameter("/hoi/fusion", "cameras"))["desk"].get("ignore")

    site = write_site(graph.folder)
    launch = graph.launch("site", site=site, cameras="none", central="fusion", ui="true", ui_port=0)
    launch.wait_for_text("The page is at")
    write_site(graph.folder, ignore=[LEFT])
    wait_until(regions, "the region")
    page, killed = launch.process_of("ui"), launch.process_of("fusion")
    os.kill(page, signal.SIGSTOP)
    try:
        os.kill(killed, signal.SIGKILL)
        pid = wait_until(lambda: {launch.process_of("fusion")} - {killed, None}, "a restart").pop()
        words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
        given = json.loads(Path(words[words.index("--params-file") + 1]).read_text())
    finally:
        os.kill(page, signal.SIGCONT)
    assert json.loads(given["/hoi/fusion"]["ros__parameters"]["cameras"])["desk"]["ignore"] == [
        LEFT
    ]
    wait_until(lambda: PageClient(launch.output).part("people"), "the new fusion")


def test_a_node_that_failed_with_a_change_comes_back_once_it_is_corrected(graph):
    from lifecycle_msgs.srv import GetState

    from hoi_bringup.nodes.reconfiguration import reconfigure
    from hoi_perception.nodes.classifier_node import ClassifierNode

    name, states_before = "/hoi/desk/classifier", {}
    assert graph.host(ClassifierNode(namespace="/hoi/desk", context=graph.context))
    wait_until(lambda: name in graph.probe.get_fully_qualified_node_names(), "the node")
    for _ in range(2):  # The second time, it holds that value already.
        with pytest.raises(UserError, match="could not configure"):
            reconfigure(graph.probe, states_before, {name: {"model": str(graph.folder / "typo")}})
    reconfigure(graph.probe, states_before, {name: {"model": ""}})
    assert graph.call(GetState, f"{name}/get_state").current_state.label == "active"
