import numpy as np
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage

from bag_writing import START_S, foxglove_video, tf_message, write_bag
from graph import wait_until
from hoi_perception.nodes.bag_node import BagNode
from hoi_perception.nodes.inputs.tf_listener import TF_STATIC_QOS
from hoi_perception.sources.ros_images import decode_image
from hoi_perception.util.stamps import seconds
from video_writing import video_packets


def test_a_video_is_played_as_images_with_its_robots_tf_under_the_prefix(graph, tmp_path):
    images = [np.full((48, 64, 3), 40 * number, np.uint8) for number in range(6)]
    messages = [
        ("/cam/video", START_S + sent / 20, foxglove_video(data, "h264", START_S + number))
        for sent, (number, data) in enumerate(video_packets(images, b_frames=2))
    ]
    mount = "/robot1/tf_static", START_S, tf_message("map", "optical", (1, 2, 3))
    values = {
        "bag": write_bag(tmp_path / "bag", [*messages, mount]),
        "answers": {"/cam/video": "camera/interactions"},
        "prefix": "/played",
        "loop": True,
    }
    played = graph.collect(Image, "/played/cam/video")
    transforms = graph.collect(TFMessage, "/played/tf_static", TF_STATIC_QOS)
    graph.host(BagNode(values, context=graph.context))

    def shown():
        return {
            (seconds(each.header.stamp) - START_S, round(decode_image(each).mean() / 40))
            for each in list(played)
        }

    wait_until(lambda: len(shown()) >= 6 and transforms, "every frame, and TF")
    assert shown() == {(number, number) for number in range(6)}
