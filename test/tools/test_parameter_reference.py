from pathlib import Path

from parameter_reference import reference

DOCS = Path(__file__).parents[2] / "docs"


def test_the_parameter_page_is_up_to_date():
    assert (DOCS / "parameters.md").read_text() == reference() + "\n", "its first lines say how"
