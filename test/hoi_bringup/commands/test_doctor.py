import sys
from pathlib import Path

import numpy as np

from bag_writing import START_S, camera_info, raw_image, tf_message, write_bag
from hoi_bringup.commands import doctor
from hoi_bringup.site import Site, load_site
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.settings import PerceptionSettings
from rtsp_camera import rtsp_camera

GREY = np.full((48, 64, 3), 128, np.uint8)
INTRINSICS = Intrinsics((64, 48), np.array([[50, 0, 32], [0, 50, 24], [0, 0, 1.0]]), np.zeros(5))


def test_every_source_is_tried_without_ros(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    messages = [
        ("/cam/camera_info", START_S, camera_info(INTRINSICS)),
        ("/tf_static", START_S, tf_message("base", "optical", (0, 0, 1))),
    ]
    for time_s in START_S + np.arange(20) / 10:
        depth = raw_image(np.ones((48, 64), np.uint16), "16UC1", time_s, "depth")
        messages += [("/cam/image", time_s, raw_image(GREY, stamp_s=time_s))]
        messages += [("/raw/depth", time_s, depth)]
    with rtsp_camera(GREY) as stream:
        sources = {
            "topic": "/usb/image",
            "typo": tmp_path / "gone.mp4",
            "bag": write_bag(tmp_path / "bag", messages),
            "door": stream.url,
        }
        cameras = {name: {"source": str(source)} for name, source in sources.items()}
        site = Site(cameras=cameras, perception={"model": tmp_path}, map=tmp_path / "map.yaml")
        findings = list(doctor.findings(site, PerceptionSettings()))
    for level, subject, words in [
        ("error", "graph", "lacks rclpy"),
        ("error", "typo", "no such file"),
        ("ok", "bag", "64x48 images with a calibration"),
        ("warning", "bag", "align_depth.enable:=true"),
        ("warning", "bag", "its tree ends at 'base'"),
        ("warning", "bag", "run `hoi calibrate`"),
        ("warning", "door", "has no calibration: run `hoi calibrate`"),
        ("error", "map", "No such file"),
        ("error", "models", "is not a model"),
    ]:
        assert any(each[:2] == (level, subject) and words in each.text for each in findings), words


def test_a_misspelt_activity_and_a_camera_off_the_map_fail_the_site(tmp_path):
    office = Path(__file__).parents[3] / "config/office"
    text = (office / "site.yaml").read_text().replace("map.yaml", str(office / "map.yaml"))
    text = text.replace("activity: calling", "activity: caling").replace("[11.7,", "[117,")
    (tmp_path / "site.yaml").write_text(text)
    findings = doctor.run_checks(load_site(tmp_path / "site.yaml"), PerceptionSettings())
    camera, rule = (each for each in findings if each.level == "error")
    assert camera.subject == "kitchen"
    assert "(117.0, 4.2) is off the map" in camera.text
    assert "rule 1 can never apply: there is no activity 'caling'; did you mean" in rule.text
