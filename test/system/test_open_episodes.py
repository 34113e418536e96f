"""However the central nodes end, an episode under way gets its one line and its row."""

import itertools
import json
import os
import signal
from contextlib import suppress

import pytest
from hoi_msgs.msg import InteractionEvent, Readiness
from rclpy.qos import QoSProfile

from camera_feed import Caller
from graph import episode_lines, stored_episodes, wait_until
from hoi_mapping.nodes.recorder_node import OPEN_EPISODES
from hoi_perception.nodes.base.pubsub import LATCHED


def start_call(graph):
    site, out = graph.folder / "site.yaml", graph.folder / "out"
    # A slow machine is not a timed-out camera.
    site.write_text("{cameras: {camera: {source: /image}}, fusion: {camera_timeout_s: 60}}")
    central = {"cameras": "none", "central": "fusion,recorder,map"}
    answers = graph.collect(
        Readiness, "/hoi/ready", QoSProfile(depth=100, durability=LATCHED.durability)
    )
    launch = graph.launch("site", site=site, out=out, **central)

    def have_found_fusion():
        return {a.node for a in answers[:] if "/hoi/events" not in a.undiscovered_inputs}

    wait_until(lambda: len(have_found_fusion()) == 3, "the three nodes")
    Caller(graph)
    wait_until(lambda: stored_episodes(out) and (out / OPEN_EPISODES).exists(), "the episode")
    return launch, out


def test_when_they_are_killed(graph):
    events = graph.collect(InteractionEvent, "/hoi/events")
    launch, out = start_call(graph)
    start_s = stored_episodes(out)[0][4]

    def saved_end_s():
        return json.loads((out / OPEN_EPISODES).read_text())["end_s"]

    wait_until(lambda: saved_end_s() > start_s + 1, "the call to be saved")
    os.kill(launch.process_of("fusion"), signal.SIGKILL)
    wait_until(lambda: episode_lines(out), "the line")
    wait_until(lambda: any(event.recovered for event in events), "the subscriber to hear the end")
    wait_until(lambda: any(event.person == 2 for event in events), "the caller, as a newcomer")
    (end,) = (event for event in events if event.recovered)
    assert (end.id, end.kind, end.person) == (events[0].id, end.ENDED, 1)
    launch.stop()
    [line] = [
        each for each in episode_lines(out) if each["start_s"] == pytest.approx(start_s, abs=1e-3)
    ]
    assert (line["verb"], line["object"]) == ("calling", "cell phone")
    assert line["end_s"] > start_s + 1
    assert not (out / OPEN_EPISODES).exists()


@pytest.mark.parametrize("numbers", [[signal.SIGINT, signal.SIGINT], [signal.SIGTERM]])
def test_when_they_are_interrupted(graph, numbers):
    launch, out = start_call(graph)
    group = launch.process.pid, *launch.children()  # A terminal signals them all.
    for number, pid in itertools.product(numbers, group):
        with suppress(ProcessLookupError):
            os.kill(pid, number)
    assert launch.wait() == 128 + numbers[0]
    [line], [row] = episode_lines(out), stored_episodes(out)
    assert (line["start_s"], line["end_s"]) == pytest.approx(row[4:6], abs=1e-3)
    assert "Traceback" not in launch.output
