import pytest


@pytest.fixture
def short_silence(monkeypatch):
    for module in (
        "base.watchdog",
        "inputs.frame_input",
        "inputs.intrinsics_and_depth",
        "inputs.stamps",
    ):
        monkeypatch.setattr(f"hoi_perception.nodes.{module}.SILENCE_S", 0.5)
