from pathlib import Path

from hoi_bringup.nodes.kinds import KINDS
from hoi_bringup.nodes.reference import reference
from hoi_mapping.nodes import topics as space_topics
from hoi_perception.nodes import topics as camera_topics
from hoi_perception.nodes.links import Topic

DOCS = Path(__file__).parents[3] / "docs"


def test_the_parameter_page_is_up_to_date():
    assert (DOCS / "parameters.md").read_text() == reference() + "\n", "its first lines say how"


def test_the_manual_names_every_node_and_topic():
    declared = [*vars(camera_topics).values(), *vars(space_topics).values()]
    names = [*KINDS, *(each.name for each in declared if isinstance(each, Topic))]
    manual = (DOCS / "nodes.md").read_text()
    assert [name for name in names if f"`{name}`" not in manual] == []
