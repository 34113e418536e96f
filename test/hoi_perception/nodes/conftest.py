import pytest


@pytest.fixture
def short_silence(monkeypatch):
    for module in ("watchdog", "frame_input", "geometry", "stamps"):
        monkeypatch.setattr(f"hoi_perception.nodes.{module}.SILENCE_S", 0.5)
