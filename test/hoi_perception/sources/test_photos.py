import cv2
import numpy as np
import pytest
from PIL import Image

from hoi_perception.errors import UserError
from hoi_perception.sources.open import open_source
from hoi_perception.sources.photos import read_photo
from hoi_perception.sources.settings import SourceSettings

RGB = np.zeros((32, 48, 3), np.uint8)
RGB[:16, :16] = (255, 0, 0)
RGB[16:] = 200


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, RGB[:, ::-1]), (3, np.rot90(RGB, 2)), (6, np.rot90(RGB)), (8, np.rot90(RGB, -1))],
)
def test_exif_orientation_is_applied(tmp_path, orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored).save(tmp_path / "a.jpg", exif=exif, quality=98)
    assert np.abs(read_photo(tmp_path / "a.jpg").astype(int) - RGB[..., ::-1]).mean() < 4


@pytest.mark.parametrize(
    ("mode", "name"),
    [("RGBA", "a.png"), ("P", "a.png"), ("L", "a.png"), ("CMYK", "a.jpg"), ("RGB", "ü.webp")],
)
def test_any_channels_become_bgr(tmp_path, mode, name):
    photo = Image.fromarray(RGB).convert(mode)
    photo.save(tmp_path / name, quality=98)
    expected = np.asarray(photo.convert("RGB"))[..., ::-1]
    assert np.abs(read_photo(tmp_path / name).astype(int) - expected).mean() < 4


@pytest.mark.parametrize("white", [1023, 4095, 65535])
def test_sixteen_bits_keep_their_brightness(tmp_path, white):
    cv2.imwrite(str(tmp_path / "a.png"), np.rint(RGB * (white / 255)).astype(np.uint16))
    assert np.array_equal(read_photo(tmp_path / "a.png"), RGB)


def test_a_bad_photo_is_reported_and_the_rest_go_on(tmp_path, caplog):
    for name in ("10.JPG", "2.png"):
        Image.fromarray(RGB).save(tmp_path / name)
    for name in ("3.jpg", "4.heic", "._2.png", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"junk")
    with open_source(str(tmp_path)) as source:
        frames = list(source)
    assert [(frame.source, frame.is_photo) for frame in frames] == [
        ("2.png", True),
        ("10.JPG", True),
    ]
    assert source.skipped == 2
    assert "3.jpg is damaged" in caplog.text
    assert "4.heic is a HEIC photo" in caplog.text


def test_a_folder_without_a_readable_photo_is_an_error(tmp_path):
    with pytest.raises(UserError, match="holds no photos"):
        open_source(str(tmp_path))
    (tmp_path / "a.jpg").touch()
    with pytest.raises(UserError, match="no frame that can be read"):
        list(open_source(str(tmp_path)))


def test_a_folder_with_depth_and_a_rate_is_a_recording(data):
    rgbd = data / "rgbd"
    settings = SourceSettings(
        depth=str(rgbd / "depth"), calibration=rgbd / "calibration.yaml", fps=10
    )
    last = list(open_source(str(rgbd / "color"), settings))[-1]
    millimetres = np.asarray(Image.open(rgbd / "depth/00039.png"))
    assert (last.time_s, last.is_photo, last.lens.matrix[0, 0]) == (1.9, False, 617.25)
    np.testing.assert_allclose(
        last.depth_m, np.where(millimetres, millimetres / 1000, np.nan), 1e-6
    )


def test_depth_of_another_size_is_refused(tmp_path, caplog):
    cv2.imwrite(str(tmp_path / "a.jpg"), RGB)
    cv2.imwrite(str(tmp_path / "depth.png"), np.ones((20, 20), np.uint16))
    (frame,) = open_source(
        str(tmp_path / "a.jpg"), SourceSettings(depth=str(tmp_path / "depth.png"))
    )
    assert frame.depth_m is None
    assert "unaligned depth" in caplog.text


@pytest.mark.parametrize(
    ("shape", "focal_px", "warning"),
    [((240, 320), 308.625, "rescaled"), ((360, 640), None, "another shape")],
)
def test_a_calibration_for_another_size(data, tmp_path, caplog, shape, focal_px, warning):
    cv2.imwrite(str(tmp_path / "a.jpg"), np.zeros(shape, np.uint8))
    (frame,) = open_source(
        str(tmp_path), SourceSettings(calibration=data / "rgbd/calibration.yaml")
    )
    assert (frame.lens and frame.lens.matrix[0, 0]) == focal_px
    assert warning in caplog.text


def test_a_motion_photo_is_read_and_a_cut_one_is_not(tmp_path):
    jpeg = cv2.imencode(".jpg", RGB)[1].tobytes()
    (tmp_path / "a.jpg").write_bytes(jpeg + b"\0\0\0\x18ftypmp42" * 100)
    assert read_photo(tmp_path / "a.jpg").shape == RGB.shape
    (tmp_path / "a.jpg").write_bytes(jpeg[:200])
    with pytest.raises(UserError, match=r"a\.jpg is damaged"):
        read_photo(tmp_path / "a.jpg")


def test_too_large_a_photo_is_refused_by_its_header(tmp_path, monkeypatch):
    monkeypatch.setattr(cv2, "imdecode", lambda *_: pytest.fail("it was decoded"))
    (tmp_path / "a.pgm").write_bytes(b"P5 16000 16000 255 ")
    with pytest.raises(UserError, match=r"a\.pgm is too large.*250,000,000"):
        read_photo(tmp_path / "a.pgm")
