"""Writes small videos for tests."""

from fractions import Fraction

import av
import numpy as np


def write_video(
    path, images, times_s=None, *, codec="libx264", turn=None, options=None, fps=25, **coding
):
    """`turn` is (degrees anticlockwise, mirrored) for a player to apply, as phones record it.

    `coding` sets attributes of the encoder.
    """
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=fps)
        stream.width, stream.height = (size := _frame(images[0])).width, size.height
        for name, value in coding.items():
            setattr(stream.codec_context, name, value)
        if times_s:
            stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        if turn:
            stream.set_display_rotation(turn[0], hflip=turn[1])
        for index, image in enumerate(images):
            frame = _frame(image)
            if times_s:
                frame.pts, frame.time_base = round(times_s[index] * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def hand_held(image, count):
    """On a fixed camera, a figure that never moves is a poster."""
    return [np.roll(image, abs(index % 10 - 5) * 3, axis=1) for index in range(count)]


def video_packets(images, codec="libx264", keyframe_every=10, b_frames=0):
    """(frame number, bytes) in the order of decoding."""
    encoder = av.CodecContext.create(codec, "w")
    encoder.height, encoder.width = images[0].shape[:2]
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 10)
    tuning = f"keyint={keyframe_every}:bframes={b_frames}:b-adapt=0:scenecut=0"
    encoder.options = {"x264-params": tuning, "x265-params": f"{tuning}:log-level=none", "qp": "10"}
    packets = []
    for number, image in enumerate(images):
        frame = _frame(image)
        frame.pts = number
        packets += encoder.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in [*packets, *encoder.encode()]]


def _frame(image):
    is_frame = isinstance(image, av.VideoFrame)
    return image if is_frame else av.VideoFrame.from_ndarray(image, format="bgr24")
