import json
import subprocess
import sys


def hoi(*arguments):
    command = [sys.executable, "-m", "hoi_bringup", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_lying_taught_on_one_person_is_found_in_another(data, tmp_path):
    model, clips = tmp_path / "model", data / "clips"
    said = hoi("teach", "lying", *clips.glob("subject1_fall*"), "--when", "last 1", "--out", model)
    assert "held-out" in said
    kept = {path.suffix for path in model.rglob("[!.]*") if path.is_file()}
    assert kept == {".json", ".safetensors"}
    for name, fall_s in (("subject3_fall15", 1.9), ("subject3_fall20", 2.3)):
        hoi("run", clips / f"{name}.mp4", "--model", model, "--out", tmp_path / name)
        episodes = map(json.loads, (tmp_path / name / "events.jsonl").read_text().splitlines())
        (lying,) = (episode for episode in episodes if episode["verb"] == "lying")
        assert lying["object"] is None and lying["start_s"] > fall_s


def test_a_class_from_words_finds_its_photos(data, tmp_path):
    hoi("teach", "playing guitar", "--out", tmp_path)
    header, *rows = (data / "photos/train.csv").read_text().splitlines()
    chosen = [
        row for word in ("guitar", "violin", "smok") for row in [r for r in rows if word in r][:5]
    ]
    table = tmp_path / "photos.csv"
    table.write_text("\n".join([header, *(f"{data}/photos/{row}" for row in chosen)]))
    report = json.loads(
        hoi("eval", table, "--model", tmp_path, "--json", "--out", tmp_path / "out")
    )
    found = report["interactions"]["classes"]["playing guitar"]
    assert found["ap"]["value"] > 0.9 and found["recall"] >= 0.6
    assert "Removed" in hoi("teach", "--forget", "playing_guitar", "--out", tmp_path)


def test_a_model_is_trained_from_a_table_of_photos_and_not_overwritten(data, tmp_path):
    header, *rows = (data / "photos/train.csv").read_text().splitlines()
    chosen = [
        row for word in ("phoning", "applauding") for row in [r for r in rows if word in r][:8]
    ]
    table = tmp_path / "photos.csv"
    table.write_text("\n".join([header, *(f"{data}/photos/{row}" for row in chosen)]))
    command = ["train", table, "--features", "paper", "--out", tmp_path / "model"]
    assert "calling cell phone" in hoi(*command)
    (head,) = json.loads((tmp_path / "model/model.json").read_bytes())["geometry_only"]["heads"]
    groups = {part["group"] for part in head["inputs"]["parts"]}
    assert groups == {"c_o", "c_h", "c_s", "d_s", "d_so", "s_o"}
    again = subprocess.run([sys.executable, "-m", "hoi_bringup", *command], capture_output=True)
    assert again.returncode == 1 and b"already holds a model" in again.stderr
