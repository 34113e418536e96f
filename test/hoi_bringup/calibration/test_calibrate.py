"""`hoi calibrate` on rendered images of a floor, through a distorting lens."""

import re
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hoi_bringup.calibration.tying import FloorMove
from hoi_bringup.commands.calibrate import command
from hoi_bringup.site import load_site
from hoi_perception.geometry.calibration.camera_info import calibration_yaml, load_intrinsics
from hoi_perception.geometry.calibration.fit import on_floor, pinhole
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.errors import UserError
from simulated_room import INTRINSICS, looking

POSE = looking((2, 1.5, 0), (0.5, -1, 2.2))
FLOOR = [(1, 0.5), (3, 0.5), (3.5, 2), (1, 3), (2, 1.5)]
SITE = "# Office\ncameras:\n  desk:\n    source: desk.png  # a still\n    calibration: desk.yaml\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("desk.png", np.full((*INTRINSICS.size[::-1], 3), 120, np.uint8))
    (tmp_path / "desk.yaml").write_text(calibration_yaml(INTRINSICS))
    (tmp_path / "site.yaml").write_text(SITE)
    return tmp_path / "site.yaml"


def pixel(x, y, intrinsics=INTRINSICS):
    return intrinsics.project(POSE.inverse().apply(np.array([x, y, 0.0]))).round().astype(int)


def points(floor=FLOOR, intrinsics=INTRINSICS, stated=None):
    pairs = zip(floor, stated or floor, strict=True)
    return ["{},{}={},{}".format(*pixel(*true, intrinsics), *said) for true, said in pairs]


def floor_error_m(site, true_intrinsics=INTRINSICS):
    camera = load_site(site).cameras["desk"]
    pixels = np.array([pixel(*xy, true_intrinsics) for xy in FLOOR], dtype=float)
    found = on_floor(pixels, load_intrinsics(camera.calibration), camera.pose.transform())
    return np.linalg.norm(found[:, :2] - FLOOR, axis=1).max()


def photograph_sheet(svg, x_m, y_m, yaw_deg):
    """The sheet's own squares, at the size it states, laid on the floor."""
    page_mm, page_cells = re.search(
        r'width="([\d.]+)mm".*?viewBox="\S+ \S+ (\S+)', svg, re.S
    ).groups()
    cells = np.full((8, 8), 230, np.uint8)
    for column, row in re.findall(r"M(\d) (\d)h1", svg):
        cells[int(row) + 1, int(column) + 1] = 20
    fine = INTRINSICS.for_size((2 * INTRINSICS.size[0], 2 * INTRINSICS.size[1]))
    grid = np.dstack(np.meshgrid(*map(np.arange, fine.size))).reshape(-1, 2)
    x, y, _ = np.nan_to_num(on_floor(grid, fine, POSE), nan=99).T
    on_page = (x - x_m + 1j * (y - y_m)) * np.exp(-1j * np.radians(yaw_deg))
    on_page *= 1000 * float(page_cells) / float(page_mm)
    column, row = np.floor([on_page.real + 4, 4 - on_page.imag]).astype(int)
    image = np.pad(cells, 1, constant_values=120)[row.clip(-1, 8) + 1, column.clip(-1, 8) + 1]
    return cv2.resize(image.reshape(fine.size[::-1]), INTRINSICS.size, interpolation=cv2.INTER_AREA)


def test_four_points_place_the_camera_and_draw_the_floor(site):
    options = [f"--point={point}" for point in points(FLOOR[:4])]
    run = [sys.executable, "-m", "hoi_bringup", "calibrate", site, *options]
    said = subprocess.run(run, capture_output=True, text=True, check=True).stdout
    assert re.search(r"2\.20 m high.*Error: 0\.\d px .* about \d cm", said, re.S)
    assert site.read_text().startswith(SITE)
    assert floor_error_m(site) < 0.02
    image = cv2.imread("desk-floor.png").astype(int)
    on_a_line, between = (image[v, u] for u, v in (pixel(2, 1.5), pixel(2.5, 1.5)))
    assert on_a_line[2] - on_a_line[0] > 50
    assert between.tolist() == [120] * 3


def test_the_printed_marker_places_the_camera(site, capsys):
    sheet = site.with_name("marker.svg")
    command(print_marker=sheet, marker_size=0.4)
    cv2.imwrite("desk.png", photograph_sheet(sheet.read_text(), 1.6, 0.6, 30))
    command(site, marker="1.6,0.6,30", marker_size=0.4)
    stated_cm = int(re.search(r"about (\d+) cm", capsys.readouterr().out)[1])
    assert floor_error_m(site) < min(0.1, stated_cm / 100)


def test_with_no_calibration_the_focal_length_is_fitted(site):
    plain = replace(INTRINSICS, distortion=np.zeros(5))
    site.write_text(SITE.replace("    calibration: desk.yaml\n", ""))
    command(site, point=points(intrinsics=plain))
    assert load_intrinsics(site.with_name("desk-lens.yaml")).matrix[0, 0] == pytest.approx(
        700, rel=0.02
    )
    assert floor_error_m(site, plain) < 0.03


def test_points_close_together_give_a_warning(site, caplog):
    command(site, point=points([(2, 1.5), (2.2, 1.5), (2.2, 1.7), (2, 1.7)]))
    assert "error is large" in caplog.text


def test_an_earlier_pose_is_replaced_only_when_asked(site):
    command(site, point=points(stated=[(x + 5, y) for x, y in FLOOR]))
    with pytest.raises(UserError, match="--overwrite"):
        command(site, point=points())
    command(site, point=points(), overwrite=True)
    assert floor_error_m(site) < 0.02


def test_with_no_clues_it_only_draws(site):
    command(site)
    assert cv2.imread("desk-pixels.png")[200, 300].tolist() != [120] * 3
    assert site.read_text() == SITE


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"point": points()[:3]}, "four different points"),
        ({"point": points([(1, 1), (2, 1), (3, 1), (2, 2)])}, "one line"),
        ({"point": points(stated=[(y, x) for x, y in FLOOR])}, "mirrored"),
        ({"point": points(stated=[*FLOOR[:4], (2, 2.5)])}, "2,2.5 contradicts"),
        ({"point": ["5000,10=1,1", *points()]}, "outside the 1280x720"),
        ({"point": ["10,20=1,5,2,5"]}, "takes U,V=X,Y"),
        ({"marker": "0,0,nan"}, "takes X,Y,YAW"),
        ({"marker": "0,0,0"}, "no marker found"),
        ({"camera": "door"}, "cameras in .*: desk"),
    ],
)
def test_bad_clues_are_named_and_change_nothing(site, options, cause):
    with pytest.raises(UserError, match=cause):
        command(site, **options)
    assert site.read_text() == SITE


PLAIN = replace(INTRINSICS, distortion=np.zeros(5))
UNCALIBRATED = SITE.replace("    calibration: desk.yaml\n", "")


def test_overwrite_fits_its_own_focal_length_again(site):
    site.write_text(UNCALIBRATED)
    command(site, point=points(intrinsics=pinhole(PLAIN.size, 0.3)))
    command(site, point=points(intrinsics=PLAIN), overwrite=True)
    assert floor_error_m(site, PLAIN) < 0.03


def test_a_wrong_calibration_is_blamed_and_kept(site):
    wrong = calibration_yaml(pinhole(PLAIN.size, 0.25))
    site.with_name("desk.yaml").write_text(wrong)
    with pytest.raises(UserError, match="they fit another focal length"):
        command(site, point=points(intrinsics=PLAIN), overwrite=True)
    assert site.with_name("desk.yaml").read_text() == wrong


def test_the_wrong_point_is_blamed_when_the_focal_length_is_fitted_too(site):
    site.write_text(UNCALIBRATED)
    floor = [*FLOOR, (2.5, 3)]
    with pytest.raises(UserError, match="the one at 5,2 contradicts"):
        command(site, point=points(floor, PLAIN, [*floor[:2], (5, 2), *floor[3:]]))


def squeezed_points(pose, floor):
    """Of a 16:9 image that is stored as 4:3."""
    cv2.imwrite("desk.png", np.zeros((432, 576, 3), np.uint8))
    intrinsics = pinhole((576, 432), 600 / 576, 0.75)
    pixels = intrinsics.project(pose.inverse().apply(np.pad(floor, ((0, 0), (0, 1))))).round()
    return ["{:g},{:g}={},{}".format(*uv, *xy) for uv, xy in zip(pixels, floor, strict=True)]


def test_a_squeezed_image_is_recognised_where_the_points_show_it(site, capsys):
    site.write_text(UNCALIBRATED)
    rolled = POSE @ Transform.from_quaternion((0, 0, 0), (0, 0, 0.1, 1))
    command(site, point=squeezed_points(rolled, [(1, 0.8), (2.5, 0.5), (3.5, 2), (1, 3), (2, 1.5)]))
    assert re.search(r"2\.(19|20|21) m high.*not square", capsys.readouterr().out, re.S)


def test_points_that_fit_a_squeezed_image_as_well_need_an_answer(site):
    site.write_text(UNCALIBRATED)
    floor = [(1.8, 1.2), (1.8, -1.2), (3, -1.5), (3, 1.5), (2.4, 0)]
    given = squeezed_points(looking((3.4, 0, 0), (0, 0, 2.2)), floor)
    with pytest.raises(UserError, match="33° down if the pixels are not square"):
        command(site, point=given)
    command(site, point=given, squeezed=True)
    assert load_site(site).cameras["desk"].pose.xyz == pytest.approx((0, 0, 2.2), abs=0.05)


def test_two_points_tie_a_placed_camera_and_its_neighbour_to_the_map(site):
    def entry(name, pose):
        xyz, turn = pose.translation.tolist(), pose.quaternion_xyzw.tolist()
        place = f"pose: {{xyz: {xyz}, quaternion_xyzw: {turn}}}"
        return f"  {name}: {{source: desk.png, calibration: desk.yaml, {place}}}\n"

    door, far = looking((0, 0, 0), (4, 4, 2)), looking((40, 0, 0), (44, 4, 2))
    astray = FloorMove(1.0, np.array([2.0, -1]), 1.07).apply_to_pose
    entries = entry("desk", astray(POSE)), entry("door", astray(door)), entry("far", far)
    site.write_text("cameras:\n" + "".join(entries))
    command(site, "desk", point=points([FLOOR[0], FLOOR[2]]), overwrite=True)
    assert floor_error_m(site) < 0.03
    cameras = load_site(site).cameras
    assert cameras["door"].pose.xyz == pytest.approx((4, 4, 2), abs=0.05)
    assert cameras["far"].pose.xyz == (44, 4, 2)
