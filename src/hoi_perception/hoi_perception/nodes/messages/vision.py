"""A camera's result as vision_msgs, for tools that do not know hoi_msgs."""

from collections.abc import Iterator

from rclpy.node import Node
from std_msgs.msg import Header
from vision_msgs import msg

from hoi_perception.records import Interactions, Person
from hoi_perception.util.arrays import Floats


class Detections2DPublisher:
    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(msg.Detection2DArray, "detections_2d", 10)

    def publish(self, interactions: Interactions, header: Header) -> None:
        if self._publisher.get_subscription_count():
            detections = [each for person in interactions.people for each in _detections(person)]
            for detection in detections:
                detection.header = header
            self._publisher.publish(msg.Detection2DArray(header=header, detections=detections))


def _detections(person: Person) -> Iterator[msg.Detection2D]:
    """The person, and then each visible object that they use."""
    scores = {"person": 1.0}
    if person.posture:
        scores[person.posture] = person.posture_score
    objects = {}
    for each in person.interactions:
        scores.setdefault(each.verb, each.score)
        if each.object and each.object_xyxy is not None and each.object not in objects:
            objects[each.object] = _detection(
                f"{person.body.id}/{each.object}", each.object_xyxy, {each.object: each.score}
            )
    yield _detection(str(person.body.id), person.body.xyxy, scores)
    yield from objects.values()


def _detection(identity: str, xyxy: Floats, scores: dict[str, float]) -> msg.Detection2D:
    x0, y0, x1, y1 = map(float, xyxy)
    centre = msg.Pose2D(position=msg.Point2D(x=(x0 + x1) / 2, y=(y0 + y1) / 2))
    hypotheses = (
        msg.ObjectHypothesis(class_id=name, score=float(score)) for name, score in scores.items()
    )
    return msg.Detection2D(
        id=identity,
        bbox=msg.BoundingBox2D(center=centre, size_x=x1 - x0, size_y=y1 - y0),
        results=[msg.ObjectHypothesisWithPose(hypothesis=each) for each in hypotheses],
    )
