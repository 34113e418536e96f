import pytest

from hoi_perception.util.files import atomic_write


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    file = tmp_path / "model.json"
    file.write_text("old")
    with pytest.raises(OSError, match="full"), atomic_write(file) as temporary:
        temporary.write_text("half of the n")
        raise OSError("the disk is full")
    assert [*tmp_path.iterdir()] == [file]
    assert file.read_text() == "old"


def test_a_link_stays_a_link_and_a_private_file_stays_private(tmp_path):
    file, link = tmp_path / "site.yaml", tmp_path / "link.yaml"
    file.touch(0o600)
    link.symlink_to(file)
    with atomic_write(link) as temporary:
        temporary.write_text("new")
    assert link.is_symlink()
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)
