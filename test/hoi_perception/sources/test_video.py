from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.errors import UserError
from video_writing import write_video


def frames_of(path):
    with open_source(str(path)) as source:
        return list(source)


def noise(count):
    return list(np.random.default_rng(0).integers(0, 256, (count, 48, 64, 3), np.uint8))


@pytest.mark.parametrize("name", ["12:30 100%d.mp4", "a.mkv"])
def test_times_are_the_containers_and_count_from_zero(tmp_path, caplog, name):
    video = write_video(tmp_path / name, noise(5), [7, 7.04, 7.3, 7.31, 9])
    frames = frames_of(video)
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.04, 0.3, 0.31, 2])
    assert [(frame.source, frame.index) for frame in frames] == [(video.name, i) for i in range(5)]
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.h264", "libx264"), ("a.avi", "mpeg4"), ("a.avi", "libx264"), ("a.mkv", "libx264")],
)
def test_other_containers_and_a_bare_stream(tmp_path, name, codec):
    still = noise(1) * 12  # H.264 stores such frames out of order.
    frames = frames_of(write_video(tmp_path / name, still, codec=codec, fps=10))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(12) / 10)


def test_a_bare_stream_can_be_told_its_rate(tmp_path):
    (tmp_path / "a.mjpeg").write_bytes(cv2.imencode(".jpg", noise(1)[0])[1].tobytes() * 4)
    frames = open_source(str(tmp_path / "a.mjpeg"), SourceSettings(fps=5))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(4) / 5)


def test_a_sound_files_cover_is_no_video(tmp_path):
    with av.open(str(tmp_path / "song.m4a"), "w", "mp4") as song:
        sound, cover = song.add_stream("aac", 8000), song.add_stream("png", pix_fmt="rgb24")
        cover.disposition = av.stream.Disposition.attached_pic.value
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 1024), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        song.mux(cover.encode(av.VideoFrame.from_ndarray(noise(1)[0])) + cover.encode())
        song.mux(sound.encode(silence) + sound.encode())
    with pytest.raises(UserError, match=r"song\.m4a holds no video"):
        frames_of(tmp_path / "song.m4a")


def test_time_goes_on_where_joined_files_start_over(tmp_path):
    part = write_video(tmp_path / "part.ts", noise(50)).read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 2)
    times_s = [frame.time_s for frame in frames_of(tmp_path / "joined.ts")]
    assert times_s == pytest.approx(np.arange(100) / 25)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_a_phones_rotation_is_applied(tmp_path, quarters, mirrored):
    stored = np.zeros((48, 64, 3), np.uint8)
    stored[:16, :32] = (0, 0, 255)
    video = write_video(tmp_path / "phone.mp4", [stored] * 2, turn=(90 * quarters, mirrored))
    shown = np.rot90(stored, quarters)[:, :: -1 if mirrored else 1]
    for frame in frames_of(video):
        assert np.abs(frame.image.astype(int) - shown).mean() < 4


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.ts", {})]
)
def test_a_cut_off_file_yields_what_it_holds(tmp_path, caplog, name, options):
    video = write_video(tmp_path / name, noise(60), options=options)
    whole = frames_of(video)
    assert not caplog.text
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 6 // 10])
    cut = frames_of(video)
    assert 28 <= len(cut) < 45
    assert np.array_equal(cut[20].image, whole[20].image)
    assert name == "a.ts" or "cut short" in caplog.text  # A transport stream states no length.


def test_a_damaged_frame_is_counted_and_the_rest_go_on(tmp_path):
    video = write_video(tmp_path / "a.mp4", noise(20))
    with av.open(str(video)) as container:
        position = list(container.demux())[10].pos
    content = bytearray(video.read_bytes())
    content[position : position + 64] = b"\xff" * 64
    video.write_bytes(content)
    with open_source(str(video)) as source:
        assert (len(list(source)), source.skipped) == (19, 1)


def test_pixels_agree_with_opencvs_decoder(data):
    clip = data / "clips/subject3_fall19.mp4"
    with open_source(str(clip)) as source:
        first = next(iter(source))
    assert np.abs(first.image.astype(int) - cv2.VideoCapture(str(clip)).read()[1]).mean() < 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.mp4", None, "no such file"),
        ("empty.mp4", b"", "is empty"),
        ("words.mp4", b"not a video" * 99, "not a video"),
        ("notes.txt", b"some notes\n" * 99, "no video|not a video"),
        ("words.jpg", b"not a photo", "not an image"),
        ("words.mcap", b"not a bag" * 9, "cannot be read as a bag"),
        ("words.db3", b"not a bag" * 99, "cannot be read as a bag"),
        ("old.bag", b"#ROSBAG V2.0\n", "rosbags-convert"),
    ],
)
def test_a_bad_source_is_named_with_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=f"{name}.*({cause})"):
        frames_of(tmp_path / name)


def test_an_mp4_without_its_index_is_explained(tmp_path):
    video = write_video(tmp_path / "a.mp4", noise(20))
    video.write_bytes(video.read_bytes()[:5000])
    with pytest.raises(UserError, match="cut off before its index"):
        frames_of(video)


def test_a_setting_that_would_do_nothing_is_refused(tmp_path):
    video = write_video(tmp_path / "a.mp4", noise(2))
    with pytest.raises(UserError, match="`depth` does not apply"):
        open_source(str(video), SourceSettings(depth="depth"))


@pytest.mark.parametrize(("aspect", "width"), [("2", 128), ("4/3", 85), ("12/11", 64)])
def test_a_recorders_oblong_pixels_are_made_square(tmp_path, aspect, width):
    video = write_video(tmp_path / "a.mp4", noise(2), sample_aspect_ratio=Fraction(aspect))
    assert {frame.size for frame in frames_of(video)} == {(width, 48)}


def test_a_title_in_another_code_page(tmp_path):
    video = write_video(tmp_path / "a.mkv", noise(2))
    video.write_bytes(video.read_bytes().replace(b"Lavf", "Küch".encode("cp1252")))
    assert len(frames_of(video)) == 2


@pytest.mark.parametrize(
    ("pixel_format", "colourspace", "colour_range"),
    [("yuv420p", 1, 1), ("yuv420p", 5, 2), ("yuv420p10le", 9, 1)],
    ids=["BT.709", "full range", "10-bit BT.2020"],
)
def test_a_phones_colour_spaces(tmp_path, pixel_format, colourspace, colour_range):
    image = np.full((48, 64, 3), (40, 200, 90), np.uint8)
    coding = {"pix_fmt": pixel_format, "colorspace": colourspace, "color_range": colour_range}
    frame = av.VideoFrame.from_ndarray(image, format="bgr24").reformat(
        format=pixel_format, dst_colorspace=colourspace, dst_color_range=colour_range
    )
    [decoded] = frames_of(write_video(tmp_path / "a.mov", [frame], **coding))
    np.testing.assert_allclose(decoded.image, image, atol=4)


def hdr_video(path, signal_bgr, transfer):
    """`signal_bgr` has a colour for each patch, as shares of the signal's range."""
    levels = np.rint(np.multiply(signal_bgr, 65535)).astype(np.uint16)
    frame = av.VideoFrame.from_ndarray(levels[None].repeat(48, 0).repeat(16, 1), format="bgr48le")
    frame = frame.reformat(format="yuv420p10le", dst_colorspace=9, dst_color_range=1)
    coding = {"colorspace": 9, "color_range": 1, "color_primaries": 9, "color_trc": transfer}
    return write_video(path, [frame], pix_fmt="yuv420p10le", **coding)


# A grey card, white and the peak are ITU-R BT.2408's. The colour is BT.709's (60, 90, 180).
@pytest.mark.parametrize(
    ("transfer", "greys", "colour"),
    [(18, (0.38, 0.75, 1), (0.237, 0.348, 0.536)), (16, (0.38, 0.58, 0.75), (0.287, 0.362, 0.458))],
    ids=["HLG", "PQ"],
)
def test_hdr_is_shown_as_on_an_ordinary_screen(tmp_path, transfer, greys, colour):
    patches = [*([grey] * 3 for grey in (0, *greys)), colour]
    [frame] = frames_of(hdr_video(tmp_path / "a.mov", patches, transfer))
    expected = [*([level] * 3 for level in (0, 108, 232, 251)), (60, 90, 180)]
    np.testing.assert_allclose(frame.image[24, 8::16], expected, atol=5)


def test_a_colour_space_that_ffmpeg_lacks_is_named(tmp_path):
    video = write_video(tmp_path / "a.mkv", noise(2), colorspace=8)  # YCgCo
    with pytest.raises(UserError, match=r"a\.mkv has a colour space that cannot be converted"):
        frames_of(video)


def test_a_second_video_track_is_not_left_out_in_silence(tmp_path, caplog):
    with av.open(str(tmp_path / "dashcam.mkv"), "w") as container:
        for stream in [container.add_stream("mpeg4", 25, width=64, height=48) for _ in range(2)]:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(noise(1)[0])) + stream.encode())
    assert len(frames_of(tmp_path / "dashcam.mkv")) == 1
    assert "dashcam.mkv: of its 2 video tracks, only the default one" in caplog.text


def test_the_size_and_the_pixel_aspect_may_change_in_a_stream(tmp_path):
    wide = write_video(tmp_path / "wide.ts", [np.zeros((72, 128, 3), np.uint8)] * 3)
    squeezed = [np.zeros((72, 64, 3), np.uint8)] * 3
    squeezed = write_video(tmp_path / "squeezed.ts", squeezed, sample_aspect_ratio=Fraction(2))
    large = write_video(tmp_path / "large.ts", [np.zeros((144, 256, 3), np.uint8)] * 3)
    (tmp_path / "a.ts").write_bytes(b"".join(part.read_bytes() for part in (wide, squeezed, large)))
    with open_source(str(tmp_path / "a.ts")) as source:
        assert [frame.size for frame in source] == [(128, 72)] * 6 + [(256, 144)] * 3


def test_ten_bits_in_a_16_bit_video_keep_their_brightness(tmp_path):
    levels = np.full((48, 64), 512, np.uint16)
    levels[0, :3] = 65535
    frame = av.VideoFrame.from_ndarray(levels, "gray16le")
    path = write_video(tmp_path / "infrared.mkv", [frame], codec="ffv1", pix_fmt="gray16le")
    assert frames_of(path)[0].image[24, 32].tolist() == pytest.approx([128] * 3, abs=1)
