"""`hoi run` with the real models, on short pieces of real footage."""

import itertools
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import chdir, closing

import av
import cv2
import numpy as np
import pytest

from bag_writing import START_S, camera_messages, tf_message, write_bag
from hoi_bringup.running.recognition import Recognition
from hoi_bringup.running.run import run_site
from hoi_bringup.site import Camera, Site
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.errors import UserError
from namespaces import in_namespace
from rtsp_camera import PASSWORD, rtsp_camera
from video_writing import hand_held, write_video

LEVEL_CAMERA_XYZW = (-0.5, 0.5, -0.5, 0.5)  # Looks along the x axis.


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def site_of(**sources):
    return Site(cameras={name: Camera(source=str(source)) for name, source in sources.items()})


def hoi_run(*arguments):
    command = [sys.executable, "-m", "hoi_bringup", "run", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def stored_episodes(out):
    with closing(sqlite3.connect(out / "space.db")) as store:
        return store.execute("SELECT verb FROM episodes").fetchall()


@pytest.fixture(scope="module")
def photo(data):
    return next(data.glob("photos/**/drinking_015.jpg"))


@pytest.fixture(scope="module")
def still(photo):
    """An image to hold still as a video, so that these tests do not hang on the model's skill."""
    return cv2.resize(cv2.imread(str(photo)), (400, 300), interpolation=cv2.INTER_AREA)


def test_a_video_run_twice(still, tmp_path, capsys):
    times_s = [0, 0.1, 0.15, *np.arange(3, 30) / 10]
    video, out = write_video(tmp_path / "a.mp4", hand_held(still, 30), times_s), tmp_path / "out"
    run_site(site_of(desk=video), out, overlay=True)
    frames, (episode,) = records(out / "frames.jsonl"), records(out / "events.jsonl")
    assert [frame["time_s"] for frame in frames] == pytest.approx(times_s)
    assert (episode["person"], episode["verb"], episode["end_s"]) == (1, "drinking", 2.9)
    assert "person 1 starts drinking (" in capsys.readouterr().out
    assert "drinking" in (out / "report.html").read_text().lower()
    with av.open(str(out / "overlay.mp4")) as overlay:
        assert [frame.time for frame in overlay.decode()] == pytest.approx(times_s)

    run_site(site_of(desk=video), out)
    assert records(out / "frames.jsonl") == records(out / "earlier/1/frames.jsonl") == frames
    assert stored_episodes(out) == [("drinking",)]
    files = {"frames.jsonl", "events.jsonl", "space.db", "report.html", "earlier"}
    assert {path.name for path in out.iterdir()} - {"transitions.jsonl"} == files
    assert records(out / "events.jsonl") == records(out / "earlier/1/events.jsonl")


def test_a_folder_of_photos(photo, tmp_path):
    for name in ("a.jpg", "b.jpg"):
        shutil.copy(photo, tmp_path / name)
    (tmp_path / "bad.jpg").write_text("not a photo")
    cv2.imwrite(str(tmp_path / "empty.png"), np.zeros((1, 1), np.uint8))
    out = tmp_path / "out"
    process = hoi_run(tmp_path, "--out", out, "--overlay", "--all-scores")
    _, remarks = process.communicate()
    assert process.returncode == 0, remarks
    assert "bad.jpg is damaged" in remarks
    first, second, empty = records(out / "frames.jsonl")
    assert [each["source"] for each in (first, second, empty)] == ["a.jpg", "b.jpg", "empty.png"]
    assert first["people"][0]["candidates"] == second["people"][0]["candidates"]
    assert first["people"][0]["interactions"][0]["verb"] == "drinking"
    assert empty["people"] == records(out / "events.jsonl") == stored_episodes(out) == []
    assert sorted(path.name for path in out.glob("overlay/*")) == [
        "a.jpg",
        "b.jpg",
        "empty.png.jpg",
    ]


def test_two_cameras_in_a_bag_line_up_by_their_stamps(still, tmp_path):
    frames = list(open_source(str(write_video(tmp_path / "a.mp4", [still] * 4))))
    late = camera_messages(frames, "/late", start_s=START_S + 0.1)
    bag = str(write_bag(tmp_path / "bag", [*camera_messages(frames, "/early"), *late]))
    cameras = {name: Camera(source=bag, topic=f"/{name}/image_raw") for name in ("late", "early")}
    run_site(Site(cameras=cameras), tmp_path / "out", overlay=True)
    lines = records(tmp_path / "out/frames.jsonl")
    assert [line["time_s"] for line in lines] == pytest.approx(
        [0, 0.04, 0.08, 0.1, 0.12, 0.14, 0.18, 0.22]
    )
    assert "".join(line["source"][0] for line in lines) == "eeelelll"
    assert {path.name for path in tmp_path.glob("out/overlay/*")} == {"early.mp4", "late.mp4"}


def test_recordings_of_different_times_are_not_joined_in_silence(still, tmp_path, caplog):
    frames = list(open_source(str(write_video(tmp_path / "a.mp4", [still]))))
    bags = {
        name: write_bag(tmp_path / name, camera_messages(frames, start_s=START_S + after_s))
        for name, after_s in (("morning", 0), ("noon", 3 * 3600))
    }
    with Recognition(site_of(**bags)):
        assert "noon is dated 180 min after morning" in caplog.text


def test_a_robots_depth_camera_places_people_from_a_bag(data, tmp_path):
    rgbd = data / "rgbd"
    settings = SourceSettings(
        depth=str(rgbd / "depth"), calibration=rgbd / "calibration.yaml", fps=10
    )
    frames = list(itertools.islice(open_source(str(rgbd / "color"), settings), 4))
    messages = [
        *camera_messages(frames, intrinsics=frames[0].intrinsics),
        ("/tf_static", START_S, tf_message("base", "optical", (0, 0, 1), LEVEL_CAMERA_XYZW)),
        *(
            ("/tf", t, tf_message("map", "base", (10, 5, 0), stamp_s=t))
            for t in (START_S, START_S + 0.3)
        ),
    ]
    run_site(site_of(robot=write_bag(tmp_path / "bag", messages)), tmp_path / "out")
    people = records(tmp_path / "out/frames.jsonl")[-1]["people"]
    assert len(people) == len(records(tmp_path / "out/space.jsonl")[-1]["people"]) == 2
    for person in people:
        x0, y0, x1, y1 = person["box"]
        torso_m = np.nanmedian(
            frames[-1].depth_m[(y0 + y1) // 2 - 20 :][:20, (x0 + x1) // 2 :][:, :10]
        )
        assert person["position"][0] == pytest.approx(10 + torso_m, abs=0.25)


def test_an_interrupted_run_ends_its_episodes_and_leaves_whole_files(still, tmp_path):
    video, out = tmp_path / "long.ts", tmp_path / "out"
    part = write_video(tmp_path / "part.ts", hand_held(still, 50)).read_bytes()
    video.write_bytes(part * 40)
    with hoi_run(video, "--out", out, "--overlay") as process:
        assert "starts drinking" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGINT)
        _, remarks = process.communicate()
    assert process.returncode == 130
    assert "Traceback" not in remarks
    assert [episode["verb"] for episode in records(out / "events.jsonl")] == ["drinking"]
    assert stored_episodes(out) == [("drinking",)]
    assert len(list(open_source(str(out / "overlay.mp4")))) == len(records(out / "frames.jsonl"))


def test_in_a_site_a_photos_line_names_the_camera_and_the_file(photo, tmp_path):
    run_site(site_of(door=photo), tmp_path)
    (line,) = records(tmp_path / "frames.jsonl")
    assert (line["source"], line["photo"]) == ("door", photo.name)


def test_a_name_that_is_not_utf_8(photo, tmp_path):
    copy = shutil.copy(photo, tmp_path / os.fsdecode("Küche.jpg".encode("cp1252")))
    process = hoi_run(copy, "--out", tmp_path, "--overlay")
    findings, remarks = process.communicate(timeout=300)
    assert findings.startswith(r"K\xfcche.jpg: person 1 drinking"), remarks
    assert records(tmp_path / "frames.jsonl")[0]["source"] == r"K\xfcche.jpg"


def test_photos_and_a_video_cannot_share_a_site(still, photo, tmp_path):
    site = site_of(a=photo, b=write_video(tmp_path / "a.mp4", [still]))
    with pytest.raises(UserError, match="camera a is unrelated photos and camera b is a recording"):
        run_site(site, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_camera_that_is_off_at_the_start_joins_the_others(caplog):
    image, deadline_s = np.full((48, 64, 3), 90, np.uint8), time.monotonic() + 120
    with rtsp_camera(image) as desk, rtsp_camera(image) as door:
        door.is_on = False
        with pytest.raises(UserError, match=r"camera is on; there is no camera /dev/video250"):
            Recognition(site_of(door=door.url, usb=250))
        with pytest.raises(UserError, match="check the login"):
            Recognition(site_of(desk=desk.url, typo=desk.url.replace(PASSWORD, "wrong")))
        heard = []
        with Recognition(site_of(door=door.url, usb=250, desk=desk.url)) as recognition:
            for results in recognition.arrivals():
                heard += [result.view.camera for result in results]
                door.is_on = len(heard) >= 3
                if "door" in heard or time.monotonic() > deadline_s:
                    break
    assert (heard[:3], heard[-1]) == (["desk"] * 3, "door")
    assert caplog.text.count("continuing without it") == 2
    assert "has joined" in caplog.text
    assert "camera" not in [thread.name for thread in threading.enumerate()]


def test_a_full_disk_is_named_and_costs_no_earlier_result(tmp_path):
    video = write_video(tmp_path / "a.mp4", [np.full((48, 64, 3), 128, np.uint8)] * 3)
    run_site(site_of(door=video), tmp_path / "first")
    fill = "mount -t tmpfs -o size=1m none out && cp first/* out && ! cat /dev/zero > out/filler"
    (tmp_path / "out").mkdir()
    and_keep = "sh", "-c", '"$@"; echo "status $?"; cp -r out after', "sh"
    command = [
        *and_keep,
        sys.executable,
        "-m",
        "hoi_bringup",
        "run",
        video,
        "--out=out",
        "--overlay",
    ]
    with chdir(tmp_path):
        run = subprocess.run(in_namespace("mount", fill) + command, capture_output=True, text=True)
    assert "status 1" in run.stdout
    assert "out/frames.jsonl: No space left on device" in run.stderr
    assert "cannot write the overlay" in run.stderr
    assert "Traceback" not in run.stderr
    earlier = records(tmp_path / "after" / "earlier" / "1" / "frames.jsonl")
    assert earlier == records(tmp_path / "first" / "frames.jsonl")
    assert (tmp_path / "after/space.db").read_bytes() == (tmp_path / "first/space.db").read_bytes()
