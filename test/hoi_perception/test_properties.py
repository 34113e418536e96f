"""What must hold of the parsers and the geometry for any input. The examples are seeded."""

from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bag_writing import compressed_image, raw_image
from hoi_perception.geometry import boxes
from hoi_perception.geometry.calibration.camera_info import calibration_yaml, load_intrinsics
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.learning.labels.files import read_labels
from hoi_perception.learning.labels.numbers import parse_time_s
from hoi_perception.learning.teaching.ranges import parse_range
from hoi_perception.sources.ros_images import decode_depth, decode_image
from hoi_perception.util.addresses import name_of, redact_secrets
from hoi_perception.util.errors import UserError
from hoi_perception.util.stamps import Timeline

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def vectors(length, low, high):
    return st.tuples(*[st.floats(low, high)] * length).map(np.array)


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@st.composite
def both_intrinsics(draw):
    focal_px, centre_px = draw(vectors(2, 500, 2000)), draw(vectors(2, -30, 30)) + np.r_[320, 240]
    matrix = np.array([[focal_px[0], 0, centre_px[0]], [0, focal_px[1], centre_px[1]], [0, 0, 1]])
    model, count = draw(
        st.sampled_from([("plumb_bob", 5), ("rational_polynomial", 8), ("equidistant", 4)])
    )
    return Intrinsics((640, 480), matrix, draw(vectors(count, -0.01, 0.01)), model)


TRANSFORMS = st.builds(
    Transform.from_quaternion,
    vectors(3, -100, 100),
    vectors(4, -1, 1).filter(lambda quaternion: np.linalg.norm(quaternion) > 0.1),
)
BOXES = st.builds(lambda xy, size: np.r_[xy, xy + size][None], *[vectors(2, 1, 99)] * 2)
ENCODINGS = st.sampled_from(
    ["rgb8", "bgra16", "mono16", "bayer_rggb8", "yuyv", "nv21", "nv24", "16UC1", "32FC1", ""]
)


@seeded
@given(ENCODINGS, st.integers(0, 9), st.integers(0, 9), st.integers(0, 40), st.integers(0, 400))
def test_any_image_message_is_decoded_at_its_size_or_refused(encoding, width, height, step, size):
    layout = {"width": width, "height": height, "step": step, "data": np.ones(size, np.uint8)}
    message = replace(raw_image(np.zeros((1, 1), np.uint8), encoding), **layout)
    with suppress(UserError):
        assert decode_image(message).shape == (height, width, 3)
    with suppress(UserError):
        assert decode_depth(message).shape == (height, width)


@seeded
@given(
    st.sampled_from([".png", ".jpg", ".tif", ".bmp", ".webp", ".ppm"]),
    st.sampled_from(["jpeg", "bayer_rggb8; png compressed ", "32FC1; png compressed "]),
    st.dictionaries(st.integers(0, 199), st.integers(0, 255), max_size=3),
)
def test_a_damaged_image_is_decoded_or_refused(suffix, format_text, damage):
    encoded = cv2.imencode(suffix, np.eye(16, dtype=np.uint8)[..., None].repeat(3, 2))[1]
    for place, value in damage.items():
        encoded[place % len(encoded)] = value
    with suppress(UserError):
        assert decode_image(compressed_image(encoded, format_text)).shape[2:] == (3,)


@seeded
@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=8), st.booleans())
def test_no_password_survives_masking(odd, is_in_a_sentence):
    url = f"rtsp://admin:hunter{odd}secret@door/live"
    assume(not is_in_a_sentence or url.split() == [url])
    shown = redact_secrets(f"cannot read {url} now") if is_in_a_sentence else name_of(url)
    is_ambiguous = bool(set(odd) & set("/?#"))
    masked = "rtsp://***" if is_ambiguous else "rtsp://***@door/***"
    assert shown == (f"cannot read {masked} now" if is_in_a_sentence else masked)


@seeded
@given(st.lists(st.none() | st.floats(0, 2e9), min_size=1))
def test_a_timeline_starts_at_zero_and_advances(stamps_s):
    times_s = list(map(Timeline().time_s, stamps_s))
    assert times_s[0] == 0
    assert (np.diff(times_s) > 0).all()


@seeded
@given(st.integers(0, 99), st.integers(0, 59), st.integers(0, 599), st.sampled_from(".,"))
def test_a_time_means_the_same_however_it_is_written(hours, minutes, tenths, point):
    seconds = f"{tenths / 10:04.1f}".replace(".", point)
    total_s = pytest.approx(3600 * hours + 60 * minutes + tenths / 10)
    assert parse_time_s(f"{hours}:{minutes:02}:{seconds}") == total_s
    assert parse_time_s(f"{hours}h {minutes} min {seconds}s") == total_s


@seeded
@given(texts("last", "to", "1", "05", "e9", "nan", "s", "m", *"-:., "))
def test_any_range_is_forward_or_refused(text):
    with suppress(UserError):
        assert parse_range(text).start_s < parse_range(text).end_s


@seeded
@given(texts("calling,1,2\n", "calling", "1", "2:03", "nan", "\r\n", "\0", "é", *',;"\n -'))
def test_any_label_table_is_read_or_explained_in_one_line(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "labels.csv"
    path.write_text(f"label,start,end\n{rows}")
    try:
        assert all(0 <= each.start_s < each.end_s for each in read_labels(path, path))
    except UserError as error:
        assert "labels.csv" in str(error)
        assert "\n" not in str(error)


@seeded
@given(both_intrinsics(), vectors(2, 0, 479), st.sampled_from([0.25, 1, 3]))
def test_a_pixel_goes_to_its_ray_and_back_at_any_resolution(intrinsics, pixel, scale):
    fitted = intrinsics.for_size((int(640 * scale), int(480 * scale)))
    expected = (pixel + 0.5) * scale - 0.5
    assert fitted.project(intrinsics.rays(pixel) * 2.5) == pytest.approx(expected, abs=0.05)


@seeded
@given(both_intrinsics())
def test_a_calibration_survives_its_file(tmp_path_factory, intrinsics):
    path = tmp_path_factory.getbasetemp() / "intrinsics.yaml"
    path.write_text(calibration_yaml(intrinsics))
    read = load_intrinsics(path)
    assert read.matrix == pytest.approx(intrinsics.matrix)
    assert read.distortion == pytest.approx(intrinsics.distortion, abs=1e-8)


@seeded
@given(TRANSFORMS, TRANSFORMS, vectors(3, -100, 100))
def test_transforms_compose_invert_and_interpolate(first, second, point):
    moved = pytest.approx(first.apply(point), abs=0.01)
    assert (first @ second).apply(second.inverse().apply(point)) == moved
    assert second.towards(first, 1).apply(point) == moved
    assert Transform.from_quaternion(first.translation, first.quaternion_xyzw).apply(point) == moved


@seeded
@given(BOXES, BOXES)
def test_overlap_is_a_symmetric_share(first, second):
    assert 0 <= boxes.iou(first, second) == boxes.iou(second, first) <= 1 + 1e-9
    assert boxes.iou(first, first) == pytest.approx(1)
