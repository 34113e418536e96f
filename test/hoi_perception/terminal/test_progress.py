from hoi_perception.terminal import progress


def test_a_log_gets_lines_and_a_quick_job_none(monkeypatch, capsys):
    assert list(progress.tracked("ab", "Reading")) == ["a", "b"]
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "PLAIN_EVERY_S", -1)
    list(progress.tracked("ab", "Reading"))
    assert capsys.readouterr() == ("", "Reading: 50%\nReading: 100%\n")
