"""Images go from cv_bridge through the graph and back, where ROS's own is installed."""

import time

import numpy as np
import pytest

from graph import wait_until
from hoi_bringup.demo.plan import FOOTAGE
from hoi_perception.networks import assets
from hoi_perception.sources.open import open_source

BRIDGE = pytest.importorskip("cv_bridge").CvBridge()


def test_a_person_is_found_and_the_annotated_image_keeps_its_colours(graph):
    from hoi_msgs.msg import Interactions
    from sensor_msgs.msg import Image

    with open_source(str(assets.fetch(FOOTAGE))) as source:
        image = np.ascontiguousarray(next(iter(source)).image[::2, ::2])
    message = BRIDGE.cv2_to_imgmsg(np.ascontiguousarray(image[..., ::-1]), "rgb8")
    publisher = graph.probe.create_publisher(Image, "/driver/image_raw", 1)
    answers = graph.collect(Interactions, "/hoi/camera/interactions")
    annotated = graph.collect(Image, "/hoi/camera/annotated", 1)
    graph.launch("one_camera", source="/driver/image_raw")

    def is_answered():
        message.header.stamp = graph.probe.get_clock().now().to_msg()
        publisher.publish(message)
        time.sleep(0.1)
        return annotated and any(answer.people for answer in answers)

    wait_until(is_answered, "a person and an annotated image")
    returned = BRIDGE.imgmsg_to_cv2(annotated[-1], "bgr8")
    assert (returned == image).all(axis=2).mean() > 0.8
