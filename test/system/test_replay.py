"""Bags through the live graph, held against `hoi run` on the same bags."""

import itertools
import json
import shutil
import sys

import numpy as np
import pytest
from rosgraph_msgs.msg import Clock

from bag_writing import START_S, camera_messages, tf_message, write_bag
from hoi_mapping.store.reader import read_store
from hoi_perception.geometry.calibration.camera_info import load_intrinsics
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.files import storage_files

LEVEL_ALONG_X = (-0.5, 0.5, -0.5, 0.5)


def both_ways(graph, bag, name):
    """The lines of a results file, from `hoi run` and from the graph, which share a store."""
    direct, live = graph.folder / "direct", graph.folder / "live"
    assert graph.run(sys.executable, "-m", "hoi_bringup", "run", bag, "--out", direct).wait() == 0
    live.mkdir()
    shutil.copy(direct / "space.db", live)
    [file] = storage_files(bag)
    assert graph.launch("replay", bag=file, out=live).wait() == 0
    with read_store(direct) as first, read_store(live) as both:
        [run] = both.runs()
        assert (run.id, run.start_s) == (2, pytest.approx(first.span()[0]))
    texts = ((out / name).read_text() for out in (direct, live))
    return [list(map(json.loads, text.splitlines())) for text in texts]


def test_it_finds_the_same_episodes_on_simulated_time(graph, data):
    with open_source(str(data / "clips" / "subject3_adl20.mp4")) as source:
        bag = write_bag(graph.folder / "bag", camera_messages(source, compressed=True))
    ticks = graph.collect(Clock, "/clock")
    direct, live = both_ways(graph, bag, "events.jsonl")

    assert [(each["verb"], each["object"]) for each in direct] == [("calling", "cell phone")]
    for expected, found in zip(direct, live, strict=True):
        assert (found["verb"], found["object"]) == (expected["verb"], expected["object"])
        for key in ("start_s", "end_s", "score"):
            assert found[key] == pytest.approx(expected[key], abs=0.01)
    assert {tick.clock.sec - START_S for tick in ticks} == set(range(10))


def test_depth_and_tf_place_people_from_a_moving_camera(graph, data):
    rgbd = data / "rgbd"
    settings = SourceSettings(depth=str(rgbd / "depth"), fps=5)
    frames = list(open_source(str(rgbd / "color"), settings))
    messages = itertools.chain(
        camera_messages(frames, intrinsics=load_intrinsics(rgbd / "calibration.yaml")),
        [("/tf_static", START_S, tf_message("base", "optical", (0, 0, 1), LEVEL_ALONG_X))],
        (
            ("/tf", START_S + t, tf_message("map", "base", (5, t / 4, 0), stamp_s=START_S + t))
            for t in np.arange(0, 4.1, 0.05)
        ),
    )
    bag = write_bag(graph.folder / "bag", messages, "sqlite3")
    direct, live = both_ways(graph, bag, "space.jsonl")

    assert live[-1]["time_s"] == pytest.approx(direct[-1]["time_s"], abs=1e-3)
    expected, found = (sorted(p["position"] for p in each[-1]["people"]) for each in (direct, live))
    assert len(expected) == 2
    np.testing.assert_allclose(found, expected, atol=0.05)
