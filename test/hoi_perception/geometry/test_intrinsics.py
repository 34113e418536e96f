from types import SimpleNamespace

import numpy as np
import pytest

from hoi_perception.geometry.calibration.camera_info import (
    calibration_yaml,
    intrinsics_from_camera_info,
    intrinsics_from_driver,
    load_intrinsics,
)
from hoi_perception.util.errors import UserError

MODELS = {
    "plumb_bob": [-0.36, 0.19, 0.001, -0.002, -0.04],
    "rational_polynomial": [0.5, -2.6, 0.0004, -0.0002, 1.5, 0.38, -2.4, 1.45],
    "equidistant": [-0.01, 0.04, -0.04, 0.007],
}
FILE = """\
image_width: 640
image_height: 480
camera_name: 007
camera_matrix: {rows: 3, cols: 3, data: [440, 0, 320, 0, 440, 240, 0, 0, 1]}
distortion_coefficients: {rows: 1, cols: 4, data: [-5e-2, 1e-05, 0, 0]}
"""


KALIBR = """\
cam0:
  camera_model: pinhole
  intrinsics: [440, 441, 320, 240]
  distortion_model: radtan
  distortion_coeffs: [-0.05, 0.01, 0.001, 0.002]
  resolution: [640, 480]
  rostopic: /left/image_raw
"""


def camera_info(model="plumb_bob", **changes):
    fields = {
        "width": 640,
        "height": 480,
        "k": [440, 0, 320, 0, 440, 240, 0, 0, 1],
        "d": MODELS.get(model, []),
        "distortion_model": model,
        "binning_x": 0,
        "binning_y": 0,
        "roi": SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0),
    }
    return SimpleNamespace(**fields | changes)


@pytest.mark.parametrize("model", MODELS)
def test_corner_pixels_go_to_rays_and_back(model):
    intrinsics = intrinsics_from_camera_info(camera_info(model))
    corners = np.array([[[0.0, 0], [639, 0]], [[0, 479], [639, 479]]])
    rays = intrinsics.rays(corners)
    assert intrinsics.project(3 * rays) == pytest.approx(corners, abs=0.05)
    assert abs(rays[0, 0, 0] + 320 / 440) > 0.02, "the distortion was ignored"
    assert intrinsics.project(intrinsics.rays(np.empty((0, 2)))).shape == (0, 2)


def test_the_equidistant_model_maps_angles_to_radii():
    intrinsics = intrinsics_from_camera_info(camera_info("equidistant", d=[0, 0, 0, 0]))
    assert intrinsics.project(np.array([np.tan(0.6), 0, 1])) == pytest.approx(
        [320 + 440 * 0.6, 240]
    )


def test_another_resolution_sees_the_same_rays():
    intrinsics = intrinsics_from_camera_info(camera_info())
    corner = np.array([-0.5, -0.5])
    assert intrinsics.for_size((1280, 960)).rays(corner) == pytest.approx(
        intrinsics.rays(corner), abs=1e-4
    )
    with pytest.raises(UserError, match=r"640x480.*1280x720.*squeezed"):
        intrinsics.for_size((1280, 720))


def test_a_cropped_and_binned_image():
    roi = SimpleNamespace(x_offset=120, y_offset=40, width=400, height=400)
    intrinsics = intrinsics_from_camera_info(camera_info(roi=roi, binning_x=2, binning_y=2))
    assert intrinsics.size == (200, 200)
    assert intrinsics.rays(np.array([99.75, 99.75])) == pytest.approx([0, 0, 1])


def test_a_rectified_image_takes_p_and_no_distortion():
    info = camera_info(p=[400, 0, 310, -24, 0, 410, 250, 0, 0, 0, 1, 0])
    assert intrinsics_from_camera_info(info, "/left/image_raw").distortion.any()
    rectified = intrinsics_from_camera_info(info, "/left/image_rect_color")
    assert rectified.rays(np.array([630.0, 45.0])) == pytest.approx([0.8, -0.5, 1])


def test_so_does_a_file_that_is_given_for_a_rectified_topic(tmp_path):
    projection = "projection_matrix: {data: [400, 0, 310, 0, 0, 410, 250, 0, 0, 0, 1, 0]}"
    (tmp_path / "intrinsics.yaml").write_text(FILE + projection)
    assert load_intrinsics(tmp_path / "intrinsics.yaml", "/left/image_raw").distortion.any()
    rectified = load_intrinsics(tmp_path / "intrinsics.yaml", "/left/image_rect_color")
    assert rectified.rays(np.array([630.0, 45.0])) == pytest.approx([0.8, -0.5, 1])


def test_zero_k_means_uncalibrated():
    assert intrinsics_from_camera_info(camera_info("", k=[0] * 9)) is None


def test_a_files_crop_and_binning_count_too(tmp_path):
    crop = "binning_x: 2\nbinning_y: 2\nroi: {x_offset: 120, y_offset: 40, width: 400, height: 300}"
    (tmp_path / "intrinsics.yaml").write_text(FILE + crop)
    intrinsics = load_intrinsics(tmp_path / "intrinsics.yaml")
    assert intrinsics.size == (200, 150)
    assert intrinsics.rays(np.array([99.75, 99.75])) == pytest.approx([0, 0, 1])


def test_a_file_that_opencv_wrote(tmp_path):
    (tmp_path / "intrinsics.yaml").write_text(
        "%YAML:1.0\n---\nimage_width: 640\nimage_height: 480\n"
        "camera_matrix: !!opencv-matrix\n   dt: d\n   data: [ 440., 0., 3.2e+02, 0., 440.,\n"
        "       240., 0., 0., 1. ]\n"
        "distortion_coefficients: !!opencv-matrix\n   data: [ -5.0e-02, 0., 0., 0., 0. ]\n"
    )
    intrinsics = load_intrinsics(tmp_path / "intrinsics.yaml")
    assert (intrinsics.matrix[0].tolist(), intrinsics.distortion[0]) == ([440, 0, 320], -0.05)


def test_a_file_of_zeros_says_that_it_is_no_calibration(tmp_path, caplog):
    (tmp_path / "intrinsics.yaml").write_text(FILE.replace("440", "0"))
    assert load_intrinsics(tmp_path / "intrinsics.yaml") is None
    assert "intrinsics.yaml: camera_matrix is zero" in caplog.text


def test_a_file_is_read_and_written(tmp_path):
    path = tmp_path / "intrinsics.yaml"
    path.write_text(FILE)
    path.write_text(calibration_yaml(load_intrinsics(path)))
    intrinsics = load_intrinsics(path)
    assert (intrinsics.size, intrinsics.distortion_model, intrinsics.matrix[1, 2]) == (
        (640, 480),
        "plumb_bob",
        240,
    )
    assert intrinsics.distortion.tolist() == [-0.05, 1e-5, 0, 0, 0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("camera_name: 007", "distortion_model: fisheye", "'fisheye' is not one of"),
        ("0, 0]}", "0, 0, 1]}\ndistortion_model: equidistant", "4 distortion coefficients, not 5"),
        ("1e-05, 0, 0", "0, " * 13 + "0.1", "14 distortion coefficients, not 15"),
        ("320, 0, 440, 240", "500, 0, 440, 375", "another image size.* 1024x768, not 640x480"),
        ("320, 0, 440, 240", "645, 0, 440, 355", "another image size.* 1280x720, not 640x480"),
        ("320, 0, 440, 240", "240, 0, 440, 180", "another image size.* 480x360, not 640x480"),
        ("[440,", "[-440,", "focal lengths over 0"),
        ("[440,", "[", "line 4"),
        ("image_height: 480", "", "image_height"),
        ("320, 0, 440, 240, 0, 0, 1", "0, 0, 440, 0, 320, 240, 1", "row by row"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, old, new, cause):
    path = tmp_path / "intrinsics.yaml"
    path.write_text(FILE.replace(old, new))
    with pytest.raises(UserError, match=f"intrinsics.yaml.*{cause}"):
        load_intrinsics(path)


@pytest.mark.parametrize("zeros", [0, 6])
def test_eight_coefficients_are_rational_whatever_they_are_called(zeros):
    given = MODELS["rational_polynomial"]
    intrinsics = intrinsics_from_camera_info(camera_info(d=given + [0] * zeros))
    assert intrinsics.distortion_model == "rational_polynomial"
    assert intrinsics.distortion.tolist() == given


def test_a_crop_is_used_and_an_off_centre_point_is_named():
    def warning(**changes):
        intrinsics = intrinsics_from_driver(camera_info(**changes))
        return intrinsics.for_size_with_warning(intrinsics.size)[1]

    assert not warning(k=[440, 0, 345, 0, 440, 220, 0, 0, 1])
    assert "(320, 240) is far from the centre of its 640x360" in warning(height=360)
    corner = SimpleNamespace(x_offset=0, y_offset=0, width=400, height=300)
    assert "unless the image is a crop" in warning(roi=corner)


def test_a_kalibr_file_gives_the_camera_of_the_topic(tmp_path):
    (path := tmp_path / "camchain.yaml").write_text(KALIBR)
    left = load_intrinsics(path)
    assert (left.size, left.matrix[:2].tolist()) == ((640, 480), [[440, 0, 320], [0, 441, 240]])
    assert left.distortion.tolist() == [-0.05, 0.01, 0.001, 0.002, 0]

    second = KALIBR.replace("cam0", "cam1").replace("left", "right")
    path.write_text(KALIBR + second.replace("radtan", "equidistant") + "  T_cn_cnm1: [[1, 0]]")
    assert load_intrinsics(path, "/right/image_raw/compressed").distortion_model == "equidistant"
    with pytest.raises(UserError, match="holds cam0, cam1, and the source has no topic"):
        load_intrinsics(path)
    path.write_text(KALIBR.replace("pinhole", "omni"))
    with pytest.raises(UserError, match="cam0 is omni-radtan; calibrate it as pinhole"):
        load_intrinsics(path)
