import numpy as np
from hoi_msgs.msg import InteractionEvent, People
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from camera_feed import Caller
from graph import wait_until
from hoi_bringup.launching import SiteParameters
from hoi_bringup.nodes.kinds import node_class
from hoi_bringup.site import Site
from hoi_mapping.nodes.fusion_node import FusionNode
from hoi_mapping.nodes.messages.conversions import encode_transforms
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.messages.images import encode_intrinsics
from hoi_perception.util.stamps import seconds

INTRINSICS = Intrinsics(
    (640, 480), np.array([[500, 0, 320], [0, 500, 240], [0, 0, 1.0]]), np.zeros(5)
)


def says(statuses, text):
    wait_until(lambda: text in getattr(statuses.get("/hoi/fusion"), "message", ""), text)


def test_a_wrong_frame_is_named_and_can_be_overridden(graph):
    level = Transform.from_quaternion((0, 0, 2), (-0.5, 0.5, -0.5, 0.5))
    mounts = encode_transforms({"body": Transform.identity(), "optical": level}, 0)
    graph.probe.create_publisher(TFMessage, "/tf_static", LATCHED).publish(mounts)
    frames = {"blank": "", "lost": "nowhere", "upward": "body", "mended": "body"}
    for camera, frame in frames.items():
        intrinsics = encode_intrinsics(INTRINSICS)
        intrinsics.header.frame_id = frame
        graph.probe.create_publisher(CameraInfo, f"/hoi/{camera}/lens", LATCHED).publish(intrinsics)
        Caller(graph, camera, frame)
    cameras = {camera: {"source": f"/{camera}/image"} for camera in frames}
    cameras["mended"]["frame"] = "optical"
    site = SiteParameters(Site(cameras=cameras))
    planned = {"fusion": site.fusion(), "markers": site.markers()}
    statuses, markers = graph.statuses(), graph.collect(MarkerArray, "/hoi/markers/site")
    graph.host(*(node_class(k)(planned[k], context=graph.context) for k in ("fusion", "markers")))

    says(statuses, "blank: no position: it has no `pose`, and the image's frame_id is empty")
    says(statuses, "lost: no position: it has no `pose`, and no transform from 'map' to 'nowhere'")
    says(statuses, "upward: the camera points at the ceiling")
    wait_until(lambda: "mended" not in statuses["/hoi/fusion"].message, "the override to count")
    drawn_in = lambda: {each.header.frame_id for each in markers[-1].markers}  # noqa: E731
    wait_until(lambda: markers and "optical" in drawn_in(), "the frustum in the optical frame")


def test_a_camera_with_a_wrong_clock_fuses_is_lost_and_returns(graph):
    people, statuses = graph.collect(People, "/hoi/people"), graph.statuses()
    events = graph.collect(InteractionEvent, "/hoi/events")
    Caller(graph, "steady")
    shaky = Caller(graph, "shaky", clock_offset_s=-3 * 3600)
    settings = {"cameras": {"steady": {}, "shaky": {}}, "camera_timeout_s": 1, "same_scene": True}
    graph.host(FusionNode(settings, context=graph.context))

    def wait_for_one_caller(*cameras):
        def seen():
            return [(tuple(p.cameras), bool(p.interactions)) for p in people[-1].people]

        wait_until(lambda: people and seen() == [(cameras, True)], f"one caller in {cameras}")

    wait_for_one_caller("shaky", "steady")
    says(statuses, "s behind, which is corrected")
    shaky.is_on = False
    wait_for_one_caller("steady")
    says(statuses, "shaky: timed out")
    shaky.is_on = True
    wait_for_one_caller("shaky", "steady")
    assert all(seconds(event.header.stamp) >= seconds(event.start) for event in events)
