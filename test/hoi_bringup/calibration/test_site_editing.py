import pytest

from hoi_bringup.calibration.site_editing import backup_folder, edited_site, save_site
from hoi_perception.util.errors import UserError

POSE = {("cameras", "desk", "pose"): {"xyz": [1, 2, 3], "quaternion_xyzw": [0, 0, 0, 1]}}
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
    "mixed line ends, and a space from a web page": (
        "cameras:\r\n desk:\n  source:\u00a00\r",
        f"cameras:\r\n desk:\r\n  source: 0\r\n  pose: {NEW}\r\n",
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
    assert edited_site(path, POSE).decode() == after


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
    with pytest.raises(UserError, match=r"yourself: cameras.desk.pose: \{xyz: \[1, 2, 3\]"):
        edited_site(path, POSE)


SQUARE = [[0, 0], [1, 0], [1, 1]]
DESK = "cameras:\n  desk:\n    source: 0\n"
ZONES = "zones:  # m\n    a: [[0,0],   # door\n        [2,0], [2,2]]\n"
TV = "    ignore:\n      - [[1,1], [9,1], [9,9]]  # TV\n"
OTHER_EDITS = {
    "the first zone": (
        f"{DESK}# end\n",
        {("zones", "a"): SQUARE},
        f"{DESK}zones:\n  a: {SQUARE}\n# end\n",
    ),
    "a zone under an empty key": (
        f"zones:  # m\n{DESK}",
        {("zones", "a"): SQUARE},
        f"zones:  # m\n  a: {SQUARE}\n{DESK}",
    ),
    "a zone whose name needs quotes": (
        f"{ZONES}\n# Next\n{DESK}",
        {("zones", "b: #1"): SQUARE},
        f"{ZONES}    'b: #1': {SQUARE}\n\n# Next\n{DESK}",
    ),
    "a zone in JSON": (
        '{"cameras": {"desk": {"source": "0"}}}',
        {("zones", "a"): SQUARE},
        f'{{"cameras": {{"desk": {{"source": "0"}}}}, zones: {{a: {SQUARE}}}}}',
    ),
    "a zone redrawn": (
        f"{ZONES}    b: [[5, 5], [6, 5], [6, 6]] # sofa\n{DESK}",
        {("zones", "b"): SQUARE},
        f"{ZONES}    b: {SQUARE} # sofa\n{DESK}",
    ),
    "the last zone removed": (
        f"{ZONES}# Next\n{DESK}",
        {("zones", "a"): None},
        f"zones:  # m\n# Next\n{DESK}",
    ),
    "a zone removed from one line": (
        f"zones: {{a: {SQUARE}, b: {SQUARE}}}\n{DESK}",
        {("zones", "a"): None},
        f"zones: {{b: {SQUARE}}}\n{DESK}",
    ),
    "an item added": (
        DESK + TV,
        {("cameras", "desk", "ignore", 1): SQUARE},
        f"{DESK}{TV}      - {SQUARE}\n",
    ),
    "an item removed": (
        f"{DESK}    ignore:\n      - {SQUARE}\n{TV.partition(chr(10))[2]}",
        {("cameras", "desk", "ignore", 0): None},
        DESK + TV,
    ),
    "the first item": (
        DESK,
        {("cameras", "desk", "ignore", 0): SQUARE},
        f"{DESK}    ignore:\n      - {SQUARE}\n",
    ),
    "the last item removed from one line": (
        f"{DESK}    ignore: [{SQUARE}]\n",
        {("cameras", "desk", "ignore", 0): None},
        f"{DESK}    ignore: []\n",
    ),
    "a zone in an empty mapping": (
        f"zones: {{}}\n{DESK}",
        {("zones", "a"): SQUARE},
        f"zones:\n  a: {SQUARE}\n{DESK}",
    ),
    "an item added to one line": (
        f"{DESK}    ignore: [{SQUARE}]\n",
        {("cameras", "desk", "ignore", 1): SQUARE},
        f"{DESK}    ignore: [{SQUARE}, {SQUARE}]\n",
    ),
}


@pytest.mark.parametrize(("before", "changes", "after"), OTHER_EDITS.values(), ids=OTHER_EDITS)
def test_entries_are_added_and_removed_between_the_users_lines(tmp_path, before, changes, after):
    path = tmp_path / "site.yaml"
    path.write_text(before)
    assert edited_site(path, changes).decode() == after


def test_each_save_keeps_the_file_before_it_and_an_invalid_one_changes_nothing(tmp_path):
    path = tmp_path / "site.yaml"
    path.write_text(original := f"{DESK}{ZONES}robot: {{rules: [{{do: slow_down, zone: a}}]}}\n")
    save_site(path, POSE)
    second = path.read_text()
    save_site(path, {("zones", "b"): SQUARE})
    third = path.read_text()
    with pytest.raises(UserError, match=r"not saved: site\.yaml.*no zone 'a'"):
        save_site(path, {("zones", "a"): None})
    assert path.read_text() == third
    kept = sorted(backup_folder(path).iterdir())
    assert [each.read_text() for each in kept] == [original, second]
