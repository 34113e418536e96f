"""One graph under a namespace and a parameter file, treated as ROS's tools treat any nodes."""

import signal

import numpy as np
from hoi_msgs.msg import Detections, People
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from graph import is_running, wait_until
from hoi_perception.nodes.messages.images import encode_image

PARAMETERS = """
/**:
  ros__parameters: {detector_pixels: 49152}
hoi/camera2/detection:
  ros__parameters: {max_people: 3}
"""


def test_two_cameras_in_one_process_under_a_namespace(graph):
    message = encode_image(np.full((48, 64, 3), 128, np.uint8))
    driver = graph.probe.create_publisher(Image, "/robot1/head/image", 1)

    def show_until(condition, what):
        def is_done():
            message.header.stamp = graph.probe.get_clock().now().to_msg()
            driver.publish(message)
            return condition()

        return wait_until(is_done, what)

    def change_pose(transition):
        service = "/robot1/hoi/camera1/pose/change_state"
        return graph.call(ChangeState, service, transition=Transition(id=transition)).success

    people = graph.collect(People, "/robot1/hoi/people")
    boxes = graph.collect(Detection2DArray, "/robot1/hoi/camera1/detections_2d")
    keyframes = graph.collect(Detections, "/robot1/hoi/camera1/detections")
    (graph.folder / "p.yaml").write_text(PARAMETERS)
    launch = graph.launch(
        "two_cameras",
        source1="head/image",
        source2="/door/image",
        namespace="robot1",
        params_file="p.yaml",
        processes="host",
    )
    show_until(lambda: people and people[-1].cameras == ["camera1"], "fusion to hear the camera")
    assert graph.probe.count_subscribers("/door/image") == 1
    assert graph.parameter("/robot1/hoi/camera1/detection", "max_people") == 32
    assert graph.parameter("/robot1/hoi/camera2/detection", "max_people") == 3
    assert graph.parameter("/robot1/hoi/camera2/detection", "detector_pixels") == 49152
    assert not [name for name, _ in graph.probe.get_topic_names_and_types() if name[:4] == "/hoi"]

    assert not change_pose(Transition.TRANSITION_CONFIGURE)
    assert change_pose(Transition.TRANSITION_DEACTIVATE)
    keyframes.clear()
    show_until(lambda: len(keyframes) > 1, "detection to go on without pose")
    boxes.clear()
    assert change_pose(Transition.TRANSITION_ACTIVATE)
    show_until(lambda: boxes, "pose to return")

    [process] = launch.children()
    assert launch.stop(signal.SIGHUP) == 128 + signal.SIGHUP
    wait_until(lambda: not is_running(process), "the nodes to end")
    assert "Traceback" not in launch.output
