import pytest

from hoi_bringup.calibration.site_editing import edited_site
from hoi_perception.util.errors import UserError

POSE = {"pose": {"xyz": [1, 2, 3], "quaternion_xyzw": [0, 0, 0, 1]}}
NEW = "{xyz: [1, 2, 3], quaternion_xyzw: [0, 0, 0, 1]}"
EDITS = {
    "added after the last key": (
        "# Büro\ncameras:\n  desk:  # N\n    source: 0  # usb\n\n  # next\n  door: {source: 1}\n",
        f"# Büro\ncameras:\n  desk:  # N\n    source: 0  # usb\n    pose: {NEW}\n\n  # next\n"
        "  door: {source: 1}\n",
    ),
    "flow style": (
        "cameras: {desk: {source: 0}}",
        f"cameras: {{desk: {{source: 0, pose: {NEW}}}}}",
    ),
    "from Notepad": (
        "\ufeffcameras:\r\n desk:\r\n  perception:\r\n   device: GPU",
        f"\ufeffcameras:\r\n desk:\r\n  perception:\r\n   device: GPU\r\n  pose: {NEW}",
    ),
    "replaced between comments": (
        "cameras:\n desk:\n  pose:\n   xyz:\n   - 0\n   - 0\n   - 9  # high\n   # turn\n"
        "   quaternion_xyzw: [1, 0, 0, 0]\n# end\n",
        "cameras:\n desk:\n  pose:\n   xyz:\n   - 1\n   - 2\n   - 3  # high\n   # turn\n"
        "   quaternion_xyzw: [0, 0, 0, 1]\n# end\n",
    ),
    "an empty key": (
        "cameras:\n desk:\n  pose:  # to do\n  source: 0\n",
        f"cameras:\n desk:\n  pose: {NEW} # to do\n  source: 0\n",
    ),
    "beside hand-made layout, and values that YAML would convert": (
        "---\nzones:\n  a: [[0,0],   # door\n      [1,0], [1,1]]\ncameras:\n    desk:\n"
        "        source: 012345\n        fps: ~\n        perception: &p {device: 'GPU'}\n"
        "    door: {source: 1,   perception: *p}\n",
        "---\nzones:\n  a: [[0,0],   # door\n      [1,0], [1,1]]\ncameras:\n    desk:\n"
        "        source: 012345\n        fps: ~\n        perception: &p {device: 'GPU'}\n"
        f"        pose: {NEW}\n    door: {{source: 1,   perception: *p}}\n",
    ),
    "a BOM and one line": (
        "\ufeffcameras: {desk: {source: 0}}\n",
        f"\ufeffcameras: {{desk: {{source: 0, pose: {NEW}}}}}\n",
    ),
    "an alias": (
        "cameras:\n a: {pose: &p {xyz: [0]}}\n desk:\n  pose: *p\n",
        f"cameras:\n a: {{pose: &p {{xyz: [0]}}}}\n desk:\n  pose: {NEW}\n",
    ),
}


@pytest.mark.parametrize(("before", "after"), EDITS.values(), ids=EDITS)
def test_only_the_pose_changes(tmp_path, before, after):
    path = tmp_path / "site.yaml"
    path.write_bytes(before.encode())
    assert edited_site(path, "desk", POSE).decode() == after


@pytest.mark.parametrize(
    "content",
    [
        b"cameras:\n desk: &both\n  source: 0\n door: *both\n",
        "cameras: {desk: {}}".encode("utf-16"),
    ],
)
def test_an_edit_that_would_change_more_is_left_to_the_user(tmp_path, content):
    path = tmp_path / "site.yaml"
    path.write_bytes(content)
    with pytest.raises(UserError, match=r"yourself: pose: \{xyz: \[1, 2, 3\]"):
        edited_site(path, "desk", POSE)
