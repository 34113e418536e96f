import json
import os
import time

from hoi_mapping.outputs.folder import locked_output
from hoi_mapping.outputs.jsonl import ResultLines
from hoi_mapping.outputs.retention import Retention, expire_unused
from hoi_mapping.records import Episode
from hoi_mapping.settings.space import FileRetentionSettings
from hoi_perception.records import Interactions

EMPTY = Interactions(0.4, (640, 480), 0.5, ())
CALL = Episode(1, "calling", "cell phone", 0.4, 8.9, 0.91, None)
SMALL = FileRetentionSettings(frames_mb=0.05)


def run(out, frames, is_live, settings=SMALL):
    with locked_output(out), ResultLines(out) as lines:
        retention, followed = (
            Retention(out, settings, lines, is_live),
            (out / "frames.jsonl").stat(),
        )
        lines.write_episodes([CALL])
        for index in range(frames):
            lines.write_frame("live" if is_live else "file", index, EMPTY)
            retention.apply()
        assert (out / "frames.jsonl").stat().st_ino == followed.st_ino


def frames_of(out, source):
    lines = (line for file in out.rglob("frames.jsonl") for line in file.read_text().splitlines())
    return [line for line in lines if json.loads(line)["source"] == source]


def test_live_frames_are_bounded_over_restarts_and_nothing_else_is_deleted(tmp_path):
    run(tmp_path, 2000, is_live=False)
    for frames in (1000, 20, 2000):
        run(tmp_path, frames, is_live=True)
    kept = frames_of(tmp_path, "live")
    assert 30_000 < len("\n".join(kept)) < 50_000
    assert sorted(json.loads(line)["frame"] for line in kept) == list(range(2000 - len(kept), 2000))
    assert len(frames_of(tmp_path, "file")) == 2000
    assert sum(file.read_text().count("calling") for file in tmp_path.rglob("events.jsonl")) == 4


def test_retention_deletes_every_old_result_and_no_other_file(tmp_path):
    results = ("frames.jsonl", "events.jsonl", "transitions.jsonl", "report.html", "overlay/a.jpg")
    old = [*results, *(f"earlier/1/{name}" for name in results), "earlier/2/notes.txt", "space.db"]
    for name in [*old, "earlier/2/space.jsonl"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("kept")
    for name in old:
        os.utime(tmp_path / name, (time.time() - 31 * 86400,) * 2)
    run(tmp_path, 1, False, FileRetentionSettings(retention_days=30))
    assert {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")} == {
        *("frames.jsonl", "events.jsonl", "space.db", "earlier", "earlier/2"),
        *("earlier/2/notes.txt", "earlier/2/space.jsonl"),
    }


def test_a_run_that_never_stops_expires_its_own_lines(tmp_path, monkeypatch):
    with ResultLines(tmp_path) as lines:
        retention = Retention(tmp_path, FileRetentionSettings(retention_days=30), lines, True)
        lines.write_episodes([CALL])
        lines.write_frame("live", 0, EMPTY)
        start_s = time.time()
        for days, is_kept in ((2, True), (29, True), (31, False)):
            monkeypatch.setattr(time, "time", lambda days=days: start_s + days * 86400)
            retention.apply()
            assert (
                "".join(file.read_text() for file in tmp_path.rglob("*.jsonl")).count("\n")
                == 2 * is_kept
            )


def test_old_results_expire_while_no_camera_works(tmp_path):
    for _ in range(2):
        run(tmp_path, 1, is_live=True)
    for path in tmp_path.rglob("frames.jsonl"):
        os.utime(path, (time.time() - 31 * 86400,) * 2)
    settings = FileRetentionSettings(retention_days=30)
    with locked_output(tmp_path, ()):
        expire_unused(tmp_path, settings)
        assert len(frames_of(tmp_path, "live")) == 2
    expire_unused(tmp_path, settings)
    assert [path.name for path in tmp_path.rglob("*.jsonl")] == ["events.jsonl"] * 2
