import pytest


@pytest.fixture
def short_timeout(monkeypatch):
    for module in (
        "base.diagnostics",
        "inputs.frame_input",
        "inputs.intrinsics_and_depth",
    ):
        monkeypatch.setattr(f"hoi_perception.nodes.{module}.INPUT_TIMEOUT_S", 0.5)
