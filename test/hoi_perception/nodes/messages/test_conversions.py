from dataclasses import asdict

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from hoi_mapping import records as fused
from hoi_mapping.nodes.topics import EVENTS, PEOPLE
from hoi_perception import records
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.nodes import topics
from hoi_perception.nodes.messages.fields import stamp

NOW_S, SIZE = 1_700_000_000.25, (640, 480)
RANDOM = np.random.default_rng(0)
BOX = np.array([1.5, 2, 300, 400])
PHONE = records.ObjectDetection("cell phone", 0.25, BOX, np.array([0.1, 0.2, 3]))
CUP = records.ObjectDetection("cup", 0.5, BOX)
CALLING = records.Interaction("calling", "cell phone", 0.9, BOX)
LYING = records.Interaction("lying", None, 0.1)


def body(number, has_depth=False):
    depth_m = np.where(np.arange(33)[:, None] % 2, np.nan, RANDOM.random((33, 3)))
    pixels, shape_m = RANDOM.random((33, 2)) * 480, RANDOM.random((33, 3)) - 0.5
    return records.Body(
        number, BOX, pixels, RANDOM.random(33), shape_m, depth_m if has_depth else None
    )


def sent(topic, record):
    message = topic.encode(record)
    if not message.header.stamp.sec:
        message.header.stamp = stamp(NOW_S)
    return serialize_message(message)


def assert_alike(received, expected):
    if isinstance(expected, dict):
        assert list(received) == list(expected)
        received, expected = tuple(received.values()), tuple(expected.values())
    if isinstance(expected, tuple):
        for pair in zip(received, expected, strict=True):
            assert_alike(*pair)
    elif isinstance(expected, np.ndarray | float):
        assert np.shape(received) == np.shape(expected)
        np.testing.assert_allclose(received, expected, rtol=0, atol=0.0051)
    else:
        assert received == expected


GROUPS = {"d_s": RANDOM.random(5), "nothing": np.empty(0), "c_h": RANDOM.random(2)}
FEATURES = records.PersonFeatures(
    body(1), GROUPS, (records.Pair(PHONE, GROUPS), records.Pair(CUP, {}))
)
CALLER = records.Person(body(1, True), "sitting", 0.7, (CALLING,), (LYING, CALLING))
IDLER = records.Person(body(2), None, 0.0, (), (CALLING, LYING))
ACTIVITY = fused.Activity("calling", "cell phone", 0.9, NOW_S - 3, np.array([1.0, 2, 1.5]))
PLACED = fused.FusedPerson(
    *(4, ("a", "b"), np.array([1.0, 2, 0]), 0.2, RANDOM.random((33, 3)), "sitting"),
    *((ACTIVITY,), (CALLING,), (7, 9)),
)
UNPLACED = fused.FusedPerson(5, ("a",), None, None, None, None, (), (), (8,))
CASES = [
    (
        topics.DETECTIONS,
        records.Detections(
            NOW_S,
            BOX[None],
            np.ones(1),
            np.ones((1, 8)),
            (CUP,),
            records.ScoreThresholds(0.25, 0.875, 0.75),
            BOX,
            3,
        ),
    ),
    (topics.DETECTIONS, records.Detections(NOW_S, BOX[None], np.ones(1), np.ones((1, 0)), ())),
    (
        topics.DETECTIONS,
        records.Detections(NOW_S, np.ones((0, 4)), np.ones(0), np.ones((0, 0)), ()),
    ),
    (
        topics.BODIES,
        records.Bodies(
            NOW_S, SIZE, (body(1), body(2, True)), np.eye(2), "x", (PHONE,), 1, (2.5, -4)
        ),
    ),
    (topics.BODIES, records.Bodies(NOW_S, SIZE, (), np.ones((0, 0)), "", ())),
    (topics.DETECTION_REQUESTS, records.DetectionRequest(BOX)),
    (topics.DETECTION_REQUESTS, records.DetectionRequest()),
    (topics.PAIR_FEATURES, records.PairFeatures(NOW_S, SIZE, "x", (FEATURES,), 2)),
    (topics.INTERACTIONS, records.Interactions(NOW_S, SIZE, 0.5, (CALLER, IDLER), 1)),
    (topics.INTERACTIONS, records.Interactions(NOW_S, SIZE, 0.5, ())),
    (
        topics.INTRINSICS,
        Intrinsics(SIZE, np.diag([500.0, 510, 1]), np.arange(4) / 10, "equidistant"),
    ),
    (PEOPLE, fused.People(NOW_S, (PLACED, UNPLACED), ("a", "b"))),
    (EVENTS, fused.Episode(4, "lying", None, NOW_S, None, 0.8, None)),
    (EVENTS, fused.Episode(4, "calling", "cell phone", NOW_S - 2, NOW_S, 0.8, np.ones(3))),
]


@pytest.mark.parametrize(("topic", "record"), CASES, ids=[topic.name for topic, _ in CASES])
def test_a_record_survives_the_wire(topic, record):
    received = topic.decode(deserialize_message(sent(topic, record), topic.message_type))
    assert_alike(asdict(received), asdict(record))


def test_images_and_depth_survive_the_wire():
    image = RANDOM.integers(0, 255, (6, 16, 3), np.uint8)[:, ::2]
    depth_m = np.where(image[..., 0] > 99, image[..., 1] + 1.5, np.nan)
    for topic, pixels in ((topics.IMAGE, image), (topics.DEPTH, depth_m)):
        received = topic.decode(deserialize_message(sent(topic, pixels), topic.message_type))
        np.testing.assert_array_equal(received, pixels)


def test_a_person_costs_under_750_bytes():
    classes = tuple(records.Interaction(f"verb {i}", "cell phone", 0.1) for i in range(10))
    person = records.Person(body(1), "standing", 0.7, (CALLING,), (CALLING, *classes))
    one, two = (
        len(sent(topics.INTERACTIONS, records.Interactions(NOW_S, SIZE, 0.5, (person,) * count)))
        for count in (1, 2)
    )
    assert two - one < 750
