import hashlib
import shutil
from dataclasses import replace

import numpy as np

from bag_writing import START_S, camera_messages, write_bag
from fused_people import person, stay
from hoi_mapping.store.reader import read_store
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.recordings import Origin, _digest, identify
from hoi_perception.records import Frame
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source


def fingerprint(*paths):
    return identify([Origin(str(path)) for path in paths]).fingerprint


def two_camera_bag(folder):
    frames = [Frame("a", 0, 0.0, np.zeros((8, 8, 3), np.uint8))]
    return write_bag(folder, [*camera_messages(frames, "/a"), *camera_messages(frames, "/b")])


def bag_recording(path, camera):
    with open_source(str(path), SourceSettings(topic=f"/{camera}/image_raw")) as source:
        return identify([Origin.of(str(path), source)])


def test_a_video_is_known_by_content(tmp_path):
    clip, copy, other = (tmp_path / name for name in ("a.mp4", "b.mp4", "c.mp4"))
    clip.write_bytes(bytes(3_000_000))
    shutil.copy(clip, copy)
    other.write_bytes(b"1" + bytes(2_999_999))
    assert fingerprint(clip) == fingerprint(copy) != fingerprint(other)
    assert fingerprint(clip, other) == fingerprint(other, copy)


def test_videos_from_one_url_are_told_apart_and_the_url_is_not_kept():
    first, second = (identify([Origin("http://door/a?p=hunter2", part)]) for part in "12")
    assert first.fingerprint != second.fingerprint
    assert first.fingerprint == identify([Origin("http://door/a?p=other", "1")]).fingerprint
    assert "hunter2" not in repr(first)


def test_a_bag_is_known_by_its_topic_however_it_is_named(tmp_path):
    bag = two_camera_bag(tmp_path / "bag")
    forms = [bag_recording(path, "a") for path in (bag, *bag.iterdir())]
    assert len(forms) == 3
    assert {(each.fingerprint, each.start_s) for each in forms} == {(forms[0].fingerprint, START_S)}
    assert bag_recording(bag, "b").fingerprint != forms[0].fingerprint


def test_a_run_replaces_what_schema_1_stored_of_the_same_bag(tmp_path):
    bag = two_camera_bag(tmp_path / "bag")
    recording = bag_recording(next(bag.glob("*.mcap")), "a")
    digests = b"".join(sorted(map(_digest, bag.iterdir())))
    former = hashlib.sha256(digests).hexdigest() + "/a/image_raw"
    for each in (replace(recording, fingerprint=former, former_fingerprints=()), recording):
        with Recorder(tmp_path / "space.db", each) as recorder:
            stay(recorder, 0, 10, person(1, (1, 1)))
    with read_store(tmp_path) as store:
        assert store.layer("presence").total_s == 10
