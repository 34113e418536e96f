"""A live graph outlasts its cameras and its own nodes, and keeps a stream's password to itself."""

import os
import signal
import sys
from pathlib import Path

import cv2
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from hoi_msgs.msg import InteractionEvent, People
from rcl_interfaces.msg import Log, ParameterEvent
from rcl_interfaces.srv import GetParameters

from bag_writing import camera_messages, write_bag
from graph import episode_lines, stored_episodes, wait_until
from hoi_bringup.nodes.kinds import CAMERA_KINDS
from hoi_perception.records import Frame
from hoi_perception.sources.photos import read_photo
from rtsp_camera import PASSWORD, rtsp_camera

SITE = """
cameras: {{door: {{source: "{url}"}}}}
perception: {{detector_pixels: 49152}}
robot: {{rules: [{{do: keep_away, activity: calling}}]}}
"""


@pytest.fixture
def caller(data):
    return cv2.resize(read_photo(data / "photos" / "train" / "phoning_011.jpg"), (320, 240))


def test_a_stream_drops_and_each_node_is_killed(graph, caller):
    out, site, statuses = graph.folder / "out", graph.folder / "site.yaml", graph.statuses()
    topics = {DiagnosticArray: "/diagnostics", Log: "/rosout", ParameterEvent: "/parameter_events"}
    overheard = [graph.collect(kind, topic) for kind, topic in topics.items()]
    people = graph.collect(People, "/hoi/people")
    events = graph.collect(InteractionEvent, "/hoi/events")

    def wait_for_the_call(after):
        """In a fresh message from fusion, and in the store."""
        since_s = graph.probe.get_clock().now().nanoseconds * 1e-9
        people.clear()
        wait_until(lambda: any(p.interactions for m in people[:] for p in m.people), after)
        wait_until(lambda: any(episode[5] > since_s for episode in stored_episodes(out)), after)

    with rtsp_camera(caller) as camera:
        site.write_text(SITE.format(url=camera.url))
        launch = graph.launch("site", site=site, out=out, processes="node")
        wait_for_the_call("the start")

        camera.is_on = False
        wait_until(lambda: "rtsp://***@" in statuses["/hoi/door/camera"].message, "the loss")
        assert statuses["/hoi/door/camera"].level == statuses["/hoi/door/camera"].ERROR
        wait_until(lambda: events and events[-1].kind == events[-1].ENDED, "the episode's end")
        camera.is_on = True
        wait_for_the_call("the stream's return")

        for kind in (*CAMERA_KINDS, "fusion", "recorder", "map", "markers", "robot"):
            before, victim = stored_episodes(out), launch.process_of(kind)
            name = next(name for name in list(statuses) if name.endswith(f"/{kind}"))
            if kind == "fusion":
                cut_short_s = max(each[4] for each in before if each[2] == "calling")
            os.kill(victim, signal.SIGKILL)
            wait_until(lambda k=kind, v=victim: launch.process_of(k) not in (None, v), kind)
            del statuses[name]
            wait_until(lambda name=name: name in statuses, f"{kind} to report")
            wait_for_the_call(f"the return of {kind}")
            assert {each[1:5] for each in before} <= {each[1:5] for each in stored_episodes(out)}

        parameters = graph.call(GetParameters, "/hoi/door/camera/get_parameters", names=["source"])
        commands = [Path(f"/proc/{pid}/cmdline").read_text() for pid in launch.children()]
        launch.stop()
    assert "Traceback" not in launch.output
    assert graph.run(sys.executable, "-m", "hoi_bringup", "report", out).wait() == 0
    written_s = sorted(line["start_s"] for line in episode_lines(out) if line["verb"] == "calling")
    assert len(set(written_s)) == len(written_s) >= 3
    assert min(abs(start_s - cut_short_s) for start_s in written_s) < 1e-3

    assert parameters.values[0].string_value.startswith("rtsp://***@127.0.0.1")
    assert all(overheard)
    assert PASSWORD not in repr([overheard, commands])
    files = [file for file in graph.folder.rglob("*") if file.is_file() and file != site]
    assert {"space.db", "report.html", "frames.jsonl"} <= {file.name for file in files}
    assert not [file for file in files if PASSWORD.encode() in file.read_bytes()]


def test_a_camera_that_is_off_at_the_start_joins_the_others(graph, caller):
    people, statuses = graph.collect(People, "/hoi/people"), graph.statuses()
    with rtsp_camera(caller) as early, rtsp_camera(caller) as late:
        late.is_on = False
        sources = {"source1": early.url, "source2": late.url}
        launch = graph.launch("two_cameras", **sources, processes="host", detector_pixels=49152)
        wait_until(lambda: people and people[-1].cameras == ["camera1"], "the first camera")
        wait_until(lambda: "/hoi/camera2/camera" in statuses, "word of the second")
        assert "that the camera is on" in statuses["/hoi/camera2/camera"].message
        late.is_on = True
        wait_until(lambda: len(people[-1].cameras) == 2, "the second camera")
        launch.stop()


def test_each_lap_of_a_looping_bag_gives_its_episode_and_the_store_counts_one(graph, caller):
    frames = [Frame("door", index, index / 5, caller) for index in range(13)]
    bag = write_bag(graph.folder / "bag", camera_messages(frames, compressed=True))
    events = graph.collect(InteractionEvent, "/hoi/events")
    options = {"processes": "host", "detector_pixels": 49152, "out": graph.folder}
    launch = graph.launch("replay", bag=bag, loop=True, **options)

    def ends():
        return [event for event in events[:] if event.kind == event.ENDED]

    wait_until(lambda: len(ends()) >= 2, "two laps")
    launch.stop()
    first, second = ends()[:2]
    assert (first.verb, first.start, first.header) == ("calling", second.start, second.header)
    assert len(stored_episodes(graph.folder)) == 1
