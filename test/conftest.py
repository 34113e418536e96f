from pathlib import Path

import pytest

from graph import graph  # noqa: F401

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of public footage that may lie beside the checkout."""
    if not DATA.is_dir():
        pytest.skip("needs the footage in ../shared/data, which is not part of the repository")
    return DATA
