"""The topics of one camera, relative to its namespace."""

from hoi_msgs import msg
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from hoi_perception.geometry.calibration.camera_info import intrinsics_from_camera_info
from hoi_perception.nodes.base.pubsub import LATCHED, Topic
from hoi_perception.nodes.messages import conversions, images
from hoi_perception.sources.ros_images import decode_depth, decode_image

IMAGE = Topic("image", Image, images.encode_image, decode_image, qos=1)
DEPTH = Topic("depth_image", Image, images.encode_depth, decode_depth, qos=1)
CAMERA_INFO = Topic(
    "camera_info", CameraInfo, images.encode_intrinsics, intrinsics_from_camera_info
)
ANNOTATED = Topic("annotated", Image, images.encode_image, decode_image, qos=1)
PREVIEW = Topic("preview/compressed", CompressedImage, images.encode_jpeg, decode_image, qos=1)
"""The annotated image, small and at a low rate."""
STILL = Topic("still/compressed", CompressedImage, images.encode_jpeg, decode_image, qos=1)
"""A whole frame with nothing drawn on it, once a second."""
INTRINSICS = Topic(
    "lens", CameraInfo, images.encode_intrinsics, intrinsics_from_camera_info, LATCHED
)
"""The calibration in use, sent only when it changes."""

DETECTIONS = Topic(
    "detections",
    msg.Detections,
    conversions.encode_detections,
    conversions.decode_detections,
    in_memory=True,
)
DETECTION_REQUESTS = Topic(
    "detection_requests",
    msg.DetectionRequest,
    conversions.encode_request,
    conversions.decode_request,
    in_memory=True,
)
NEEDS_OBJECTS: Topic[bool] = Topic(
    "classifier_inputs",
    msg.ClassifierInputs,
    lambda needs_objects: msg.ClassifierInputs(needs_objects=needs_objects),
    lambda message: message.needs_objects,
    LATCHED,
)
"""Whether the classifier's model relies on fresh detections of objects."""
SKIPPED: Topic[None] = Topic(
    "skipped", msg.Detections, lambda _: msg.Detections(), lambda _: None, in_memory=True
)
"""With `lossless`: the header of each frame that is not a keyframe."""
BODIES = Topic(
    "bodies", msg.Bodies, conversions.encode_bodies, conversions.decode_bodies, in_memory=True
)
PAIR_FEATURES = Topic(
    "pair_features",
    msg.PairFeatures,
    conversions.encode_features,
    conversions.decode_features,
    in_memory=True,
)
INTERACTIONS = Topic(
    "interactions",
    msg.Interactions,
    conversions.encode_interactions,
    conversions.decode_interactions,
    in_memory=True,
)
