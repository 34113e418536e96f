import pytest

from hoi_mapping.outputs.folder import locked_output
from hoi_perception.util.errors import UserError


def test_earlier_results_move_aside_and_everything_else_stays(tmp_path):
    for name in ("space.db", "notes.txt"):
        (tmp_path / name).write_text("kept")
    for run in "abc":
        with locked_output(tmp_path):
            (tmp_path / "overlay").mkdir()
            for name in ("frames.jsonl", "overlay/a.jpg"):
                (tmp_path / name).write_text(run)
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert {str(path.relative_to(tmp_path)): path.read_text() for path in files} == {
        **dict.fromkeys(("space.db", "notes.txt"), "kept"),
        **dict.fromkeys(("earlier/1/frames.jsonl", "earlier/1/overlay/a.jpg"), "a"),
        **dict.fromkeys(("earlier/2/frames.jsonl", "earlier/2/overlay/a.jpg"), "b"),
        **dict.fromkeys(("frames.jsonl", "overlay/a.jpg"), "c"),
    }


def test_two_runs_cannot_share_a_folder(tmp_path):
    with (
        locked_output(tmp_path),
        pytest.raises(UserError, match="another run"),
        locked_output(tmp_path),
    ):
        pass
