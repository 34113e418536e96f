from types import SimpleNamespace

import numpy as np
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from graph import wait_until
from hoi_perception.nodes.messages.vision import Detections2DPublisher
from hoi_perception.records import Interaction


def test_a_person_and_their_visible_object_are_stock_detections(graph):
    uses = (
        Interaction("calling", "cell phone", 0.75, np.array([20, 30, 24, 40])),
        Interaction("reading", "book", 0.5),
    )
    body = SimpleNamespace(id=7, xyxy=np.array([10, 20, 50, 120], np.float32))
    person = SimpleNamespace(body=body, posture="sitting", posture_score=0.25, interactions=uses)
    publisher = Detections2DPublisher(graph.probe)
    messages, header = graph.collect(Detection2DArray, "detections_2d"), Header(frame_id="optical")
    result = SimpleNamespace(people=[person])
    wait_until(lambda: publisher.publish(result, header) or messages, "a message")

    caller, phone = messages[0].detections
    assert messages[0].header == caller.header == phone.header == header
    assert (caller.id, phone.id) == ("7", "7/cell phone")
    box = caller.bbox
    assert (box.center.position.x, box.center.position.y, box.size_x, box.size_y) == (
        30,
        70,
        40,
        100,
    )
    assert [(each.hypothesis.class_id, each.hypothesis.score) for each in caller.results] == [
        ("person", 1),
        ("sitting", 0.25),
        ("calling", 0.75),
        ("reading", 0.5),
    ]
    assert phone.results[0].hypothesis.class_id == "cell phone"
