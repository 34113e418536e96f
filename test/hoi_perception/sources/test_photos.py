import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.sources.photos import read_photo
from hoi_perception.util.errors import UserError

RGB = np.zeros((32, 48, 3), np.uint8)
RGB[:16, :16] = (255, 0, 0)
RGB[16:] = 200


def save(pixels, path, **options):
    if path.suffix.lower() == ".heic":  # Not as Pillow's plugin, which the product must add itself.
        pillow_heif.from_pillow(Image.fromarray(pixels)).save(path, quality=98, **options)
    else:
        Image.fromarray(pixels).save(path, quality=98, **options)
    return path


@pytest.mark.parametrize("suffix", ["jpg", "HEIC", "avif", "webp", "png", "tif"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, RGB[:, ::-1]), (3, np.rot90(RGB, 2)), (6, np.rot90(RGB)), (8, np.rot90(RGB, -1))],
)
def test_exif_orientation_is_applied(tmp_path, orientation, stored, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    photo = save(stored, tmp_path / f"a.{suffix}", exif=exif.tobytes())
    assert np.abs(read_photo(photo).astype(int) - RGB[..., ::-1]).mean() < 4


def test_a_heic_photo_that_was_only_renamed(tmp_path):
    photo = save(RGB, tmp_path / "a.heic").rename(tmp_path / "a.jpg")
    assert np.abs(read_photo(photo).astype(int) - RGB[..., ::-1]).mean() < 4


def test_an_hdr_photo_is_tone_mapped(tmp_path):
    grey = np.full((32, 48, 3), 97, np.uint8)  # 38% of PQ's range is a grey card's 26 nits.
    photo = save(grey, tmp_path / "a.heic", transfer_characteristics=16, color_primaries=9)
    assert read_photo(photo).mean() == pytest.approx(255 * (26 / 203) ** (1 / 2.4), abs=3)


@pytest.mark.parametrize("suffix", ["heic", "avif", "webp", "png", "tif", "16-bit.png"])
def test_a_cut_photo_is_named_and_no_library_prints(tmp_path, capfd, suffix):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    pixels = noise[..., 0].astype(np.uint16) if "16" in suffix else noise
    photo = save(pixels, tmp_path / f"a.{suffix}")
    photo.write_bytes(photo.read_bytes()[: photo.stat().st_size * 2 // 3])
    capfd.readouterr()
    with pytest.raises(UserError, match=f"a.{suffix} is damaged"):
        read_photo(photo)
    assert capfd.readouterr() == ("", "")


def test_a_bad_colour_profile_is_passed_over_in_silence(tmp_path, capfd):
    photo = save(RGB, tmp_path / "a.png", icc_profile=b"junk" * 50)
    assert np.array_equal(read_photo(photo), RGB[..., ::-1])
    assert capfd.readouterr() == ("", "")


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
    assert "4.heic is damaged" in caplog.text


def test_videos_among_photos_are_reported_but_for_a_live_photos_own(tmp_path, caplog):
    save(RGB, tmp_path / "IMG_1.HEIC")
    for name in ("IMG_1.MOV", "IMG_1.AAE", "._IMG_1.HEIC", "labels.csv"):
        (tmp_path / name).write_bytes(b"junk")
    assert [frame.source for frame in open_source(str(tmp_path))] == ["IMG_1.HEIC"]
    assert not caplog.text
    (tmp_path / "IMG_2.MOV").write_bytes(b"junk")
    open_source(str(tmp_path))
    assert "left out IMG_2.MOV:" in caplog.text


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
    assert (last.time_s, last.is_photo, last.intrinsics.matrix[0, 0]) == (1.9, False, 617.25)
    np.testing.assert_allclose(
        last.depth_m, np.where(millimetres, millimetres / 1000, np.nan), 1e-6
    )


def test_depth_without_a_calibration_is_said_to_go_unused(data, caplog):
    rgbd = data / "rgbd"
    list(open_source(str(rgbd / "color"), SourceSettings(depth=str(rgbd / "depth"))))
    assert caplog.text.count("depth is not used") == 1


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
    [((240, 320), 308.625, "rescaled"), ((360, 640), None, "another aspect ratio")],
)
def test_a_calibration_for_another_size(data, tmp_path, caplog, shape, focal_px, warning):
    cv2.imwrite(str(tmp_path / "a.jpg"), np.zeros(shape, np.uint8))
    (frame,) = open_source(
        str(tmp_path), SourceSettings(calibration=data / "rgbd/calibration.yaml")
    )
    assert (frame.intrinsics and frame.intrinsics.matrix[0, 0]) == focal_px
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
