import numpy as np
import pytest

from bag_writing import START_S, compressed_image, ffmpeg_packet, foxglove_video, write_bag
from hoi_perception.sources.open import open_source
from hoi_perception.util.errors import UserError
from video_writing import video_packets


def numbered(count=20, shape=(48, 64, 3)):
    """Red images whose green level gives their number."""
    return [np.full(shape, (30, 10 * number, 200), np.uint8) for number in range(count)]


def read(tmp_path, packets, wrap=compressed_image, format_text="h264"):
    """The source, and each frame with the number that it shows."""
    messages = [
        ("/cam/video", START_S + sent / 10, wrap(data, format_text, START_S + number / 10))
        for sent, (number, data) in enumerate(packets)
    ]
    with open_source(str(write_bag(tmp_path / "bag", messages, "sqlite3"))) as source:
        frames = list(source)
    for frame in frames:
        assert frame.image[9, 9, ::2] == pytest.approx((30, 200), abs=6)
    return source, frames, [round(frame.image[..., 1].mean() / 10) for frame in frames]


@pytest.mark.parametrize(
    ("wrap", "format_text", "encoder"),
    [
        (compressed_image, "h264", "libx264"),
        (compressed_image, "bgr8; H.265 compressed", "libx265"),
        (foxglove_video, "h264", "libx264"),
        (foxglove_video, "h265", "libx265"),
        (ffmpeg_packet, "libx264", "libx264"),
        (ffmpeg_packet, "hevc_nvenc", "libx265"),
        (ffmpeg_packet, "h264;yuv420p;bgr8;rgb8", "libx264"),
        (ffmpeg_packet, "libvpx-vp9", "libvpx-vp9"),
    ],
)
def test_every_frame_is_decoded_at_its_stamp(tmp_path, caplog, wrap, format_text, encoder):
    source, frames, shown = read(tmp_path, video_packets(numbered(), encoder), wrap, format_text)
    assert shown == [frame.index for frame in frames] == list(range(20))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(20) / 10, abs=1e-5)
    assert (source.start_stamp_s, caplog.text) == (START_S, "")


@pytest.mark.parametrize("encoder", ["libx264", "libx265"])
@pytest.mark.parametrize("is_stamped_as_sent", [False, True])
def test_b_frames_come_out_in_order(tmp_path, encoder, is_stamped_as_sent):
    packets = video_packets(numbered(), encoder, b_frames=3)
    assert packets != sorted(packets)
    if is_stamped_as_sent:
        packets = list(enumerate(data for _, data in packets))
    _, frames, shown = read(tmp_path, packets, format_text=encoder)
    assert shown == list(range(20))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(20) / 10, abs=1e-5)


@pytest.mark.parametrize("encoder", ["libx264", "libx265"])
def test_a_recording_that_starts_between_keyframes(tmp_path, caplog, encoder):
    source, frames, shown = read(
        tmp_path, video_packets(numbered(), encoder)[4:], format_text=encoder
    )
    assert (shown, source.skipped) == (list(range(10, 20)), 6)
    assert source.start_stamp_s + frames[0].time_s == pytest.approx(START_S + 1, abs=1e-4)
    assert "skipped" in caplog.text


def test_parameter_sets_in_a_message_of_their_own(tmp_path, caplog):
    (_, first), *rest = video_packets(numbered())
    picture = first.index(b"\0\0\x01\x65")
    _, _, shown = read(tmp_path, [(0, first[:picture]), (0, first[picture:]), *rest])
    assert (shown, caplog.text) == (list(range(20)), "")


def test_the_resolution_may_change(tmp_path):
    large = video_packets(numbered(5, (96, 128, 3)))
    packets = video_packets(numbered(5)) + [(5 + number, data) for number, data in large]
    _, frames, _ = read(tmp_path, packets)
    assert [frame.size for frame in frames] == [(64, 48)] * 5 + [(128, 96)] * 5


def test_an_unknown_codec_is_named(tmp_path, caplog):
    with pytest.raises(UserError, match="holds no frame"):
        read(tmp_path, [(0, b"?")], foxglove_video, "wavelets")
    assert "cannot decode the video codec 'wavelets'" in caplog.text
