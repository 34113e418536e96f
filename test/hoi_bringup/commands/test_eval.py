"""`hoi eval` with the real models, on short pieces of real footage."""

import json
import subprocess
import sys

import pytest

from bag_writing import as_humble, camera_messages, write_bag
from hoi_bringup.options import chosen_site
from hoi_bringup.running.evaluation import evaluate_intervals
from hoi_bringup.running.run import run_site
from hoi_bringup.site import Camera, Site
from hoi_perception.classes import start_after_s
from hoi_perception.learning.evaluation.photos import evaluate_photos
from hoi_perception.learning.labels.files import read_labels
from hoi_perception.settings import PerceptionSettings, SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.errors import UserError

PHOTOS = ("phoning_002", "phoning_005", "drinking_015", "applauding_001")


def hoi_eval(*arguments):
    command = [sys.executable, "-m", "hoi_bringup", "eval", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def photo_labels(data, tmp_path):
    header, *rows = (data / "photos/train.csv").read_text().splitlines()
    rows = [row for row in rows if any(name in row for name in PHOTOS)]
    (tmp_path / "train").mkdir()
    for name in (row.split(",")[0] for row in rows):
        (tmp_path / name).symlink_to(data / "photos" / name)
    (tmp_path / "labels.csv").write_text("\n".join([header, *rows]))
    return tmp_path / "labels.csv"


def test_two_runs_agree_and_a_bad_photo_is_reported(photo_labels, tmp_path):
    (tmp_path / "broken.jpg").write_text("not an image")
    photo_labels.write_text(photo_labels.read_text() + "\nbroken.jpg,reading")
    out = tmp_path / "out"
    tables, document = (hoi_eval(photo_labels, "--out", out, *more) for more in ([], ["--json"]))
    assert "Photos: 4 read, 4 scored, 1 unreadable" in tables.stdout
    assert "line 6: skipped a photo" in tables.stderr
    assert document.stdout == (out / "earlier/1/evaluation.json").read_text()
    assert json.loads(document.stdout)["interactions"]["mean_ap"]["value"] > 0.9
    assert (out / "confusion.png").read_bytes() == (out / "earlier/1/confusion.png").read_bytes()


def test_photos_are_scored_as_hoi_run_scores_them(photo_labels, tmp_path):
    site = Site(cameras={"photos": Camera(source=str(tmp_path / "train"))})
    run_site(site, tmp_path / "out")
    lines = map(json.loads, (tmp_path / "out/frames.jsonl").read_text().splitlines())
    names = sorted(path.name for path in (tmp_path / "train").iterdir())
    people = {name: line["people"][0] for name, line in zip(names, lines, strict=True)}
    rows = (f"train/{name},none,{str(person['box'])[1:-1]}" for name, person in people.items())
    photo_labels.write_text("\n".join(["file,label,x0,y0,x1,y1", *rows]))
    metrics = evaluate_photos(read_labels(photo_labels), PerceptionSettings()).interactions
    tops = [p["interactions"][0]["score"] for p in people.values() if p["interactions"]]
    assert sum(each.count for each in metrics.calibration) == len(tops) > 0
    assert sum(each.count * each.mean_score for each in metrics.calibration) == pytest.approx(
        sum(tops), abs=0.01
    )


def test_far_photos_keep_their_person_and_need_a_box(photo_labels):
    near, far = (
        evaluate_photos(read_labels(photo_labels), PerceptionSettings(), far)
        for far in (False, True)
    )
    assert (far.coverage.frames_scored, far.coverage.people_missed) == (4, 0)
    assert far.interactions.calibration != near.interactions.calibration
    photo_labels.write_text("file,label\ntrain/drinking_015.jpg,drinking")
    with pytest.raises(UserError, match="line 2: --far needs the person's box"):
        evaluate_photos(read_labels(photo_labels), PerceptionSettings(), far=True)


def test_the_same_frames_score_the_same_in_a_video_and_in_every_kind_of_bag(data, tmp_path):
    clip = data / "clips/subject3_adl20.mp4"
    frames = list(open_source(str(clip)))
    bags = [
        write_bag(tmp_path / name, camera_messages(frames), storage)
        for name, storage in [("mcap", "mcap"), ("jazzy", "sqlite3"), ("humble", "sqlite3")]
    ]
    as_humble(bags[-1])
    labels = tmp_path / "labels.csv"
    labels.write_text("label,start_s,end_s\ncalling,0,9\nsitting,0,9\n")

    def site_of(file):
        return chosen_site(str(file), None, SourceSettings(), PerceptionSettings())

    video, *others = (
        evaluate_intervals(read_labels(labels, source), site_of)
        .model_dump_json()
        .replace(f'"{source.name}"', "FILE")
        for source in (clip, *bags)
    )
    assert others == [video] * 3
    report = json.loads(video.replace("FILE", "null"))
    assert report["coverage"]["frames_read"] == report["coverage"]["frames_scored"] == len(frames)
    assert report["episodes"]["classes"]["calling"]["f1"] == 1
    assert start_after_s("calling") - 0.1 < report["episodes"]["onset_delay_s"] < 4
    assert report["activities"]["classes"]["calling"]["found"] == 1


@pytest.mark.parametrize(
    ("table", "option", "cause"),
    [
        ("file,label,start,end\na.mp4,calling,x,1", "--json", "line 2: start_s: 'x' is not a time"),
        ("file,label,start,end\na.mp4,calling,0,1", "--far", "--far applies to photos"),
        ("file,label\na.mp4,calling", "--json", "line 2: a.mp4 is not a photo"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, table, option, cause):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "labels.csv").write_text(table)
    result = hoi_eval(tmp_path / "labels.csv", option, "--out", tmp_path / "out")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr
