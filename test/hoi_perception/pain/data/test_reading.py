import json

import numpy as np
import pytest

from hoi_perception.pain.data.dataset import ABSENT, HICO_VERBS
from hoi_perception.pain.data.detections import read_openpose
from hoi_perception.pain.data.images import image_sizes
from hoi_perception.pain.data.reading import read_dataset
from hoi_perception.pain.settings import DataSettings
from hoi_perception.util.errors import UserError
from pain_examples import triplet, write_json, write_lines, write_openpose

HUMAN, CUP = [1, 2, 30, 40], [5, 6, 9, 10]


def read(path, **settings):
    return read_dataset(path, DataSettings(**settings))


def named(dataset):
    rows = zip(dataset.triplets.verbs, dataset.triplets.objects, strict=True)
    return [(dataset.verbs[v], None if o == ABSENT else dataset.objects[o]) for v, o in rows]


def ppdm(folder, name, *links):
    boxes = [{"bbox": HUMAN, "category_id": 1}, {"bbox": CUP, "category_id": 77}]
    links = [{"subject_id": 0, "object_id": box, "category_id": verb} for box, verb in links]
    record = {"file_name": name, "annotations": boxes, "hoi_annotation": links}
    return write_json(folder / "ppdm.json", [record])


def test_ppdm_hico_counts_verbs_and_pixels_from_one(tmp_path, caplog):
    dataset = read(ppdm(tmp_path, "HICO_train2015_1.jpg", (1, 37), (5, 37)))
    assert named(dataset) == [("hold", "cell_phone")]
    assert dataset.triplets.human_xyxy.tolist() == [[0, 1, 29, 39]]
    assert "record 1 (HICO_train2015_1.jpg)" in caplog.text


def test_ppdm_vcoco_counts_from_zero_and_has_absent_objects(tmp_path):
    dataset = read(ppdm(tmp_path, "COCO_val2014_1.jpg", (1, 12), (-1, 1)))
    assert named(dataset) == [("talk_on_phone_instr", "cell phone"), ("stand", None)]
    assert np.isnan(dataset.triplets.object_xyxy[1]).all()


def test_ppdm_names_a_verb_out_of_range(tmp_path):
    with pytest.raises(UserError, match=r"record 1 \(HICO_1.jpg\): verb 0 is not within 1 to 117"):
        read(ppdm(tmp_path, "HICO_1.jpg", (1, 0)))


def test_hico_verbs_are_in_the_published_order(data):
    assert json.loads((data / "hicodet/instances_test2015.json").read_text())["verbs"] == [
        *HICO_VERBS
    ]


def test_two_formats_of_the_same_vcoco_images_agree(data):
    own = read(data / "vcoco/images.json", split="test")
    whole = read(data / "vcoco/triplets_test.json")
    part = whole.subset(np.array([whole.names.index(name) for name in own.names]))
    assert (own.benchmark, len(own.names)) == ("v-coco", 160)
    assert sorted(named(own)) == sorted(named(part))
    assert np.allclose(own.people().xyxy, part.people().xyxy)


def test_own_names_may_be_new_and_spelt_freely(tmp_path):
    triplets = [
        triplet("Wiping", HUMAN, CUP, "cloth"),
        triplet("wiping ", HUMAN, CUP, "Cell_phone"),
    ]
    file = write_lines(tmp_path / "own.jsonl", {"a.jpg": triplets, "sub\\b.jpg": []})
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    dataset = read(file)
    assert named(dataset) == [("wiping", "cloth"), ("wiping", "cell phone")]
    assert (dataset.benchmark, dataset.names) == ("own", ["a.jpg", "sub/b.jpg"])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (triplet("wiping", [20, 20, 5, 5]), "a corner, not a size"),
        (triplet("wiping", [0, 0, 5, "wide"]), r"human_box\[3\]"),
        ({"human_box": HUMAN, "verb": "wiping", "object": "cup", "box": CUP}, "object_box"),
        (triplet("wiping", HUMAN, CUP, None), "needs the object's name"),
        (triplet(" ", HUMAN), "no verb"),
    ],
)
def test_a_bad_annotation_is_named_by_file_and_line(tmp_path, bad, message):
    file = write_lines(tmp_path / "own.jsonl", {"a.jpg": [], "b.jpg": [bad]})
    with pytest.raises(UserError, match=f"own.jsonl, line 2: .*{message}"):
        read(file)


@pytest.mark.parametrize("content", ["", "[]", "{}", "[1]", '{"a": ', "null"])
def test_other_json_is_refused(tmp_path, content):
    (tmp_path / "odd.json").write_text(content)
    with pytest.raises(UserError, match=r"odd\.json"):
        read(tmp_path / "odd.json")


def test_a_missing_image_is_named(tmp_path):
    dataset = read(write_lines(tmp_path / "own.jsonl", {"a.jpg": [triplet("wiping", HUMAN)]}))
    with pytest.raises(UserError, match=r"own\.jsonl, a\.jpg: there is no"):
        image_sizes(dataset, [tmp_path / "a.jpg"])


def test_photo_labels_get_the_detectors_object_boxes(data, tmp_path):
    header, *rows = (data / "photos/train.csv").read_text().splitlines()
    chosen = [[row for row in rows if f",{name}," in row][:3] for name in ("phoning", "applauding")]
    (tmp_path / "l.csv").write_text("\n".join([header, *chosen[0], chosen[1][0]]))
    dataset = read_dataset(tmp_path / "l.csv", DataSettings(), data / "photos")
    assert ("calling", "cell phone") in named(dataset)
    assert (dataset.verbs, len(dataset.triplets), len(dataset.people().xyxy)) == (["calling"], 3, 4)


def test_openpose_files(tmp_path):
    person = np.tile([3.0, 4.0, 0.9], (25, 1))
    person[7] = 0
    keypoints = read_openpose(write_openpose(tmp_path / "a.json", [person]))
    assert keypoints[0, 6:8].tolist() == [[3, 4, 1], [0, 0, 0]]
    assert read_openpose(write_openpose(tmp_path / "b.json", [])).shape == (0, 25, 3)
    with pytest.raises(UserError, match=r"c.json: people\[0\].pose_keypoints_2d: .* 75"):
        read_openpose(write_openpose(tmp_path / "c.json", [person[:18]]))
