import shutil

from hoi_perception.learning.training.extraction import PhotoFeatures
from hoi_perception.learning.training.labelled_people import read_people
from hoi_perception.settings import FeatureSettings


def people_of(folder, *rows):
    for row in rows:
        (folder / row.partition(",")[0]).touch()
    (folder / "labels.csv").write_text("\n".join(["file,label", *rows]))
    return read_people(folder / "labels.csv")


def test_the_ignored_and_those_with_only_a_posture_are_not_learnt_as_idle(tmp_path):
    rows = "a.jpg,ignore", "b.jpg,calling", "b.jpg,ignore", "c.jpg,sitting", "d.jpg,none"
    assert [person.file.name for person in people_of(tmp_path, *rows)] == ["d.jpg"]


def test_a_bad_photo_is_reported_and_the_rest_go_on(data, tmp_path, caplog):
    shutil.copy(min(data.glob("photos/train/phoning*")), tmp_path / "good.jpg")
    people = people_of(tmp_path, "empty.jpg,calling", "good.jpg,calling")
    (example,) = PhotoFeatures(FeatureSettings()).examples(people, "near")
    assert example.person.file.name == "good.jpg" and example.features
    assert "skipped a photo" in caplog.text and "empty.jpg" in caplog.text


def test_the_cache_tells_apart_photos_of_one_name_and_size(data, tmp_path):
    people, seen = people_of(tmp_path, "a.jpg,calling"), []
    for photo in sorted(data.glob("photos/train/phoning*"))[:2]:
        people[0].file.write_bytes(photo.read_bytes().ljust(500_000, b"\0"))
        (example,) = PhotoFeatures(FeatureSettings(), tmp_path / "cache").examples(people, "near")
        seen.append(example.bodies.people[0].xyxy.tolist())
    assert seen[0] != seen[1]
