"""Writes rosbag2 recordings for tests.

write_bag(tmp_path / "bag", camera_messages(open_source(clip), compressed=True))
"""

import sqlite3
from contextlib import closing

import cv2
import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

START_S = 1_700_000_000.0
TYPES = get_typestore(Stores.ROS2_JAZZY)
VIDEO_DEFINITIONS = {
    "foxglove_msgs/msg/CompressedVideo": """
        builtin_interfaces/Time timestamp
        string frame_id
        uint8[] data
        string format
    """,
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": """
        std_msgs/Header header
        int32 width
        int32 height
        string encoding
        uint64 pts
        uint8 flags
        bool is_bigendian
        uint8[] data
    """,
}
for name, definition in VIDEO_DEFINITIONS.items():
    TYPES.register(get_types_from_msg(definition, name))


def message(kind, *fields):
    package, name = kind.split("/")
    return TYPES.types[f"{package}/msg/{name}"](*fields)


def header(stamp_s, frame_id):
    stamp = message("builtin_interfaces/Time", *divmod(round(stamp_s * 1e9), 10**9))
    return message("std_msgs/Header", stamp, frame_id)


def raw_image(pixels, encoding="bgr8", stamp_s=START_S, frame_id="optical", padding=0):
    """Byte order follows the array's."""
    height, width = pixels.shape[:2]
    rows = np.frombuffer(pixels.tobytes(), np.uint8).reshape(height, -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    layout = height, width, encoding, int(pixels.dtype.byteorder == ">"), rows.shape[1]
    return message("sensor_msgs/Image", header(stamp_s, frame_id), *layout, rows.ravel())


def compressed_image(payload, format_text="jpeg", stamp_s=START_S, frame_id="optical"):
    data = np.frombuffer(payload, np.uint8)
    return message("sensor_msgs/CompressedImage", header(stamp_s, frame_id), format_text, data)


def foxglove_video(payload, format_text, stamp_s=START_S, frame_id="optical"):
    stamp, data = header(stamp_s, frame_id).stamp, np.frombuffer(payload, np.uint8)
    return message("foxglove_msgs/CompressedVideo", stamp, frame_id, data, format_text)


def ffmpeg_packet(payload, encoding, stamp_s=START_S, frame_id="optical"):
    fields = 0, 0, encoding, 0, 0, False, np.frombuffer(payload, np.uint8)
    return message("ffmpeg_image_transport_msgs/FFMPEGPacket", header(stamp_s, frame_id), *fields)


def camera_info(intrinsics, frame_id="optical"):
    projection = np.column_stack([intrinsics.matrix, np.zeros(3)])
    return message(
        "sensor_msgs/CameraInfo",
        *(
            header(0, frame_id),
            *intrinsics.size[::-1],
            intrinsics.distortion_model,
            intrinsics.distortion,
        ),
        *(intrinsics.matrix.ravel(), np.eye(3).ravel(), projection.ravel(), 0, 0),
        message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
    )


def tf_message(parent, child, xyz, quaternion_xyzw=(0, 0, 0, 1), stamp_s=0.0):
    transform = message(
        "geometry_msgs/Transform",
        message("geometry_msgs/Vector3", *xyz),
        message("geometry_msgs/Quaternion", *quaternion_xyzw),
    )
    stamped = message("geometry_msgs/TransformStamped", header(stamp_s, parent), child, transform)
    return message("tf2_msgs/TFMessage", [stamped])


def camera_messages(
    frames,
    namespace="/camera",
    *,
    intrinsics=None,
    compressed=False,
    frame_id="optical",
    start_s=START_S,
):
    """(topic, recorded_s, message) for frames, as a driver would publish them."""
    if intrinsics:
        yield f"{namespace}/camera_info", start_s, camera_info(intrinsics, frame_id)
    for frame in frames:
        stamp_s = start_s + frame.time_s
        if compressed:
            jpeg = cv2.imencode(".jpg", frame.image)[1]
            image = compressed_image(jpeg, "rgb8; jpeg compressed bgr8", stamp_s, frame_id)
            yield f"{namespace}/image_raw/compressed", stamp_s, image
        else:
            yield (
                f"{namespace}/image_raw",
                stamp_s,
                raw_image(frame.image, "bgr8", stamp_s, frame_id),
            )
        if frame.depth_m is not None:
            depth = raw_image(frame.depth_m.astype(np.float32), "32FC1", stamp_s, frame_id)
            yield f"{namespace}/depth/image_raw", stamp_s + 0.01, depth


def write_bag(path, messages, storage="mcap", compression="none"):
    """`storage` is mcap or sqlite3; `compression` is none, file, message or storage."""
    writer = Writer(path, version=9, storage_plugin=StoragePlugin[storage.upper()])
    writer.set_compression(CompressionMode[compression.upper()], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for topic, recorded_s, content in sorted(messages, key=lambda each: each[1]):
            kind = content.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=TYPES)
            cdr = TYPES.serialize_cdr(content, kind)
            writer.write(connections[topic], round(recorded_s * 1e9), cdr)
    return path


def as_humble(bag):
    """Gives a sqlite3 bag Humble's schema, and a topic whose type has no definition."""
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database:
        database.executescript("""
            UPDATE schema SET schema_version = 3, ros_distro = 'humble';
            DROP TABLE message_definitions;
            ALTER TABLE topics DROP COLUMN type_description_hash;
            INSERT INTO topics VALUES (9, '/odd', 'vendor/msg/Odd', 'cdr', '- history: 3');
            INSERT INTO messages VALUES (NULL, 9, 1700000001000000000, x'00010000ff');
        """)
    return bag
