"""The nodes that run networks, with a stage that is stuck until the test lets it go on."""

import threading
from typing import NamedTuple

import numpy as np
import pytest
from hoi_msgs import msg
from rcl_interfaces.srv import GetParameters
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from graph import wait_until
from hoi_perception import records
from hoi_perception.nodes import annotator
from hoi_perception.nodes.base.worker import FrameWorker
from hoi_perception.nodes.classifier_node import ClassifierNode
from hoi_perception.nodes.detection_node import DetectionNode
from hoi_perception.nodes.messages.conversions import encode_features, encode_interactions
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.nodes.messages.images import encode_image
from hoi_perception.nodes.pose_node import PoseNode

SIZE, NONE = (64, 48), np.empty((0, 0), np.float32)
IMAGE = Image, "/hoi/image", encode_image(np.zeros((48, 64, 3), np.uint8))
FEATURES = (
    msg.PairFeatures,
    "/hoi/pair_features",
    encode_features(records.PairFeatures(time_s=0, image_size=SIZE, extractor="", people=())),
)
NOBODY = records.Bodies(0, SIZE, (), NONE, "", ())
NO_BOXES = records.Detections(0, NONE, NONE, NONE, ())
NOTHING = records.Interactions(0, SIZE, 0.5, ())
FUTURE_S = 2**31 - 100


class Case(NamedTuple):
    node_type: type
    values: dict
    stage: str
    feed: tuple
    result: object
    output: tuple


CASES = {
    "pose": Case(PoseNode, {}, "TrackingStage", IMAGE, NOBODY, (msg.Bodies, "/hoi/bodies")),
    "detection": Case(
        DetectionNode, {}, "DetectionStage", IMAGE, NO_BOXES, (msg.Detections, "/hoi/detections")
    ),
    "classifier": Case(
        ClassifierNode,
        {"classifier": "pain"},
        "create_classifier",
        FEATURES,
        NOTHING,
        (msg.Interactions, "/hoi/interactions"),
    ),
}


class Rig:
    """One node, what feeds it, and what it gives."""

    needs_image = needs_objects = True  # It also stands in for the stage.

    def __init__(self, graph, monkeypatch, kind):
        node_type, values, stage, feed, self._result, output = CASES[kind]
        self.may_go_on, self.offered, self.taken = threading.Event(), [], []
        offer = FrameWorker.offer
        monkeypatch.setattr(f"{node_type.__module__}.{stage}", lambda *_, **__: self)
        monkeypatch.setattr(FrameWorker, "offer", lambda *a: (offer(*a), self.offered.append(a[1])))
        self._publisher, self._message = graph.probe.create_publisher(*feed[:2], 1), feed[2]
        self.results = graph.collect(*output)
        self.statuses = graph.statuses()
        assert graph.host(node_type(values, context=graph.context))

    def process(self, record, *_):
        self.taken.append(record.time_s)
        self.may_go_on.wait(60)
        return self._result

    def send(self, time_s):
        """Returns its header, once the node has it."""
        count = len(self.offered)
        self._message.header = Header(stamp=stamp(time_s), frame_id="optical")
        self._publisher.publish(self._message)
        wait_until(lambda: len(self.offered) > count, "the frame to arrive")
        return self._message.header


@pytest.mark.parametrize("kind", CASES)
def test_a_busy_node_answers_and_then_takes_only_the_newest_frame(graph, monkeypatch, kind):
    rig = Rig(graph, monkeypatch, kind)
    first = rig.send(FUTURE_S)
    wait_until(lambda: rig.taken, "inference")
    *_, newest = (rig.send(FUTURE_S + number) for number in range(1, 6))

    rig.statuses.clear()
    assert graph.call(GetParameters, f"/hoi/{kind}/get_parameters", names=["device"]).values
    wait_until(lambda: rig.statuses, "diagnostics")
    assert not rig.results

    rig.may_go_on.set()
    wait_until(lambda: len(rig.results) == 2, "both results")
    rig.statuses.clear()
    status = wait_until(lambda: rig.statuses.get(f"/hoi/{kind}"), "the figures")
    assert [result.header for result in rig.results] == [first, newest]
    assert rig.taken == [FUTURE_S, FUTURE_S + 5]
    metrics = {each.key: each.value for each in status.values}
    assert kind == "detection" or metrics["frames_dropped"] == "4"
    assert not [value for value in metrics.values() if value.startswith("-")]


def test_nothing_is_drawn_until_somebody_looks(graph, monkeypatch):
    drawn = []
    monkeypatch.setattr(annotator, "draw", lambda image, _: drawn.append(image) or image)
    rig, answer = Rig(graph, monkeypatch, "pose"), encode_interactions(NOTHING)
    answers = graph.probe.create_publisher(msg.Interactions, "/hoi/interactions", 10)
    rig.may_go_on.set()

    def answer_a_frame():
        count, answer.header = len(rig.results), rig.send(len(rig.offered) + 1)
        wait_until(lambda: len(rig.results) > count, "the bodies")
        answers.publish(answer)

    rig.statuses.clear()
    wait_until(lambda: answer_a_frame() or rig.statuses, "a second of frames")
    assert (drawn, answers.get_subscription_count()) == ([], 0)
    annotated = graph.collect(Image, "/hoi/annotated", 1)
    wait_until(lambda: answer_a_frame() or annotated, "the annotated image")
    assert drawn
