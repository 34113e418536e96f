from pathlib import Path

import pytest

from hoi_bringup.site import load_site
from hoi_perception.util.errors import UserError

EXAMPLES = Path(__file__).parents[2] / "config"


def load(folder, text):
    (folder / "site.yaml").write_text(text)
    return load_site(folder / "site.yaml")


def test_paths_count_from_the_file(tmp_path):
    site = load(
        tmp_path,
        """
        cameras:
          desk: {source: color, depth: depth, calibration: desk.yaml, perception: {model: mine}}
        map: maps/office.yaml
        store: {path: all.db}
        perception: {detector: yolo.onnx}
        """,
    )
    desk = site.cameras["desk"]
    paths = desk.source, desk.depth, desk.calibration, desk.perception.model
    paths += desk.perception.detector, site.map, site.store.path
    names = "color depth desk.yaml mine yolo.onnx maps/office.yaml all.db"
    assert list(map(Path, paths)) == [tmp_path / name for name in names.split()]


@pytest.mark.parametrize(
    "source", ["0", "/dev/video2", "rtsp://door/live", "realsense:012345", "/camera/image_raw"]
)
def test_other_sources_stay_as_written(tmp_path, source):
    camera = load(tmp_path, f"cameras:\n  a:\n    source: {source}").cameras["a"]
    assert (camera.source, camera.is_topic) == (source, source == "/camera/image_raw")


def test_a_cameras_perception_settings_go_over_the_sites(tmp_path):
    site = load(
        tmp_path,
        """
        perception: {max_people: 4, every_frame: yes}
        cameras:
          a: {source: 0}
          b: {source: 1, perception: {every_frame: no}}
        """,
    )
    chosen = [(c.perception.max_people, c.perception.every_frame) for c in site.cameras.values()]
    assert chosen == [(4, True), (4, False)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cameras: {}", "at least 1"),
        ("cameras: {a: {source: 0, perception: {max_peple: 2}}}", "did you mean max_people"),
        ("cameras: {a: {source: 0, pose: {xyz: [1, 2, 3]}}}", "a.pose.quaternion_xyzw: is missing"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize("name", ["two_cameras", "realsense", "robot_bag"])
def test_the_examples_load(name):
    assert load_site(EXAMPLES / f"{name}.yaml").cameras


def test_rotate_and_ignore_stand_next_to_the_source(tmp_path):
    corners = "[[[0, 0], [9, 0], [9, 9]]]"
    site = load(
        tmp_path,
        f"""
        perception: {{rotate: 180}}
        cameras:
          a: {{source: 0, rotate: -90, ignore: {corners}}}
          b: {{source: 1}}
        """,
    )
    chosen = [(c.perception.rotate, c.perception.ignore) for c in site.cameras.values()]
    assert chosen == [(270, (((0, 0), (9, 0), (9, 9)),)), (180, ())]
    other = f"perception: {{ignore: {corners.replace('9', '5')}}}"
    with pytest.raises(UserError, match="`ignore` is given twice"):
        load(tmp_path, f"cameras: {{a: {{source: 0, ignore: {corners}, {other}}}}}")


def test_a_pose_says_which_way_is_up(tmp_path):
    level = "{xyz: [0, 0, 2], quaternion_xyzw: [-0.5, 0.5, -0.5, 0.5]}"
    site = load(tmp_path, f"cameras: {{a: {{source: 0, pose: {level}}}, b: {{source: 1}}}}")
    assert [each.perception.up for each in site.cameras.values()] == [(0, -1, 0), None]
