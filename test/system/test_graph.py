"""One camera's graph, started as a user starts it and watched over DDS."""

import json
import os
import signal
from pathlib import Path

import cv2
import numpy as np
import pytest
from hoi_msgs.msg import Bodies, Detections, InteractionEvent, Interactions, PairFeatures
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from graph import wait_until
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.messages.images import encode_image
from hoi_perception.sources.open import open_source
from hoi_perception.sources.ros_images import decode_image
from hoi_perception.stages.classification.logistic.model import model_file
from video_writing import write_video

GREY = np.full((240, 320, 3), 128, np.uint8)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize(
    ("clip", "processes", "count", "triplet"),
    [
        ("subject3_adl20.mp4", "node", 9, ("calling", "cell phone")),
        ("subject3_adl15.mp4", "camera", 2, ("reading", "book")),
    ],
)
def test_a_real_clip_gives_its_triplet(graph, data, clip, processes, count, triplet):
    results = graph.collect(Interactions, "/hoi/camera/interactions")
    events = graph.collect(InteractionEvent, "/hoi/events")
    stages = {Detections: "detections", Bodies: "bodies", PairFeatures: "pair_features"}
    between = [graph.collect(kind, f"/hoi/camera/{topic}") for kind, topic in stages.items()]
    out, source = graph.folder / "out", data / "clips" / clip
    launch = graph.launch("one_camera", source=source, processes=processes, lossless=True, out=out)
    wait_until(lambda: results, "the first result")
    assert len(launch.children()) == count
    assert launch.wait() == 0

    assert any(message.people_scores for message in between[0])
    assert all(any(message.people for message in messages) for messages in between[1:])
    people = [person for message in results for person in message.people]
    assert triplet in {(each.verb, each.object) for p in people for each in p.interactions}
    assert {(event.verb, event.object) for event in events} == {triplet}
    assert [event.kind for event in events] == [0, 1] * (len(events) // 2)
    assert {(each["verb"], each["object"]) for each in lines(out / "events.jsonl")} == {triplet}
    frames = lines(out / "frames.jsonl")
    assert frames[0]["time_s"] == 0
    assert len(frames) == sum(1 for _ in open_source(str(source)))


class Driver:
    """A best-effort camera driver that sends an image each time it is asked something."""

    def __init__(self, graph):
        self.results = graph.collect(Interactions, "/hoi/camera/interactions")
        self.headers = []
        self._publisher = graph.probe.create_publisher(Image, "/usb/raw", qos_profile_sensor_data)

    def show_until(self, image, condition, what):
        message = encode_image(image)

        def is_done():
            message.header = Header(stamp=stamp(1000 + len(self.headers) / 50), frame_id="usb")
            self.headers.append(message.header)
            self._publisher.publish(message)
            return condition()

        return wait_until(is_done, what)

    def candidates(self):
        return set(self.results[-1].class_verbs) if self.results else set()


def renamed_model(folder):
    folder.mkdir()
    model_file(folder).write_text(model_file(None).read_text().replace('"calling"', '"phoning"'))
    return folder


def set_model(graph, folder):
    change = Parameter("model", value=str(folder)).to_parameter_msg()
    service = "/hoi/camera/classifier/set_parameters"
    return graph.call(SetParameters, service, parameters=[change]).results[0]


def test_a_live_graph_from_start_to_ctrl_c(graph, data):
    driver, statuses = Driver(graph), graph.statuses()
    launch = graph.launch("one_camera", source="/usb/raw")
    driver.show_until(GREY, lambda: driver.results, "an answer for an empty scene")
    assert driver.results[0].people == []
    assert driver.results[0].header in driver.headers

    with open_source(str(data / "clips" / "subject3_adl20.mp4")) as source:
        caller = next(iter(source)).image[::2, ::2]
    annotated = graph.collect(Image, "/hoi/camera/annotated", 1)
    driver.show_until(caller, lambda: "calling" in driver.candidates(), "the person")
    annotated.clear()
    driver.show_until(caller, lambda: len(annotated) > 2, "the annotated image")
    drawn = cv2.resize(decode_image(annotated[-1]), caller.shape[1::-1])
    assert 0.002 < (cv2.absdiff(drawn, caller) > 40).mean() < 0.3
    driver.show_until(caller, lambda: "/hoi/camera/pose" in statuses, "diagnostics")
    assert "latency_median_ms" in {value.key for value in statuses["/hoi/camera/pose"].values}

    assert "is not a model" in set_model(graph, graph.folder).reason
    assert set_model(graph, renamed_model(graph.folder / "model")).successful
    driver.show_until(caller, lambda: "phoning" in driver.candidates(), "the new model")

    os.kill(launch.children()[0], signal.SIGKILL)
    driver.show_until(caller, lambda: "calling" in driver.candidates(), "the restarted camera")
    stamps = [(each.header.stamp.sec, each.header.stamp.nanosec) for each in driver.results]
    assert stamps == sorted(set(stamps))

    processes = launch.children()
    launch.process.send_signal(signal.SIGINT)
    launch.stop()
    assert "Traceback" not in launch.output
    wait_until(lambda: not any(Path(f"/proc/{pid}").exists() for pid in processes), "their end")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_a_launch_that_is_ended_as_it_loads(graph, number):
    launch = graph.launch("one_camera", source="/usb/raw")
    wait_until(lambda: "fusion" in graph.probe.get_node_names(), "the first nodes")
    statuses = [Path(f"/proc/{pid}/status") for pid in launch.children()]
    launch.stop(number)
    for status in statuses:
        wait_until(lambda s=status: not s.exists() or "zombie" in s.read_text(), "its end")
    assert "Traceback" not in launch.output


@pytest.mark.parametrize(("content", "cause"), [(None, "no such file"), (b"", "is empty")])
def test_a_bad_source_gets_one_line_and_leaves_earlier_results(graph, content, cause):
    source, earlier = graph.folder / "clip.mp4", graph.folder / "frames.jsonl"
    earlier.write_text("{}\n")
    if content is not None:
        source.write_bytes(content)
    launch = graph.launch("one_camera", source=source, out=graph.folder)
    assert launch.wait() == 1
    [line] = launch.output.splitlines()
    assert str(source) in line
    assert cause in line
    assert earlier.read_text() == "{}\n"


def test_a_recording_is_not_played_into_a_live_graph(graph):
    write_video(graph.folder / "clip.mp4", [GREY] * 500)  # Longer than discovery may take.
    graph.nodes("fusion")
    results = graph.collect(Interactions, "/hoi/camera/interactions")
    wait_until(lambda: "fusion" in graph.probe.get_node_names(), "the live graph")
    launch = graph.launch("one_camera", source="clip.mp4", processes="host")
    assert launch.wait() == 1
    assert "another launch runs /hoi/fusion" in launch.output
    assert len(results) < 250, "it stops as soon as it discovers the live graph"


def test_two_recordings_play_in_step_and_end_together(graph):
    first, second = (graph.folder / name for name in ("short.mp4", "long.mp4"))
    write_video(first, [GREY] * 10)
    write_video(second, [GREY] * 30)
    options = {"processes": "host", "lossless": True, "out": graph.folder}
    assert graph.launch("two_cameras", source1=first, source2=second, **options).wait() == 0
    frames = lines(graph.folder / "frames.jsonl")
    for camera, count in (("camera1", 10), ("camera2", 30)):
        times_s = [frame["time_s"] for frame in frames if frame["source"] == camera]
        assert times_s == pytest.approx(np.arange(count) / 25, abs=1e-3)
