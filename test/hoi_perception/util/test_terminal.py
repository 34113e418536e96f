from hoi_perception.util import terminal


def test_a_log_gets_lines_and_a_quick_job_none(monkeypatch, capsys):
    assert list(terminal.with_progress("ab", "Reading")) == ["a", "b"]
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(terminal, "PLAIN_EVERY_S", -1)
    list(terminal.with_progress("ab", "Reading"))
    assert capsys.readouterr() == ("", "Reading: 50%\nReading: 100%\n")
