import pytest

from hoi_perception.nodes.namespaces import (
    camera_namespace,
    outer_namespace,
    ros_name,
    site_namespace,
)


@pytest.mark.parametrize(
    ("namespace", "site", "outer"),
    [
        ("/hoi", "/hoi", ""),
        ("/robot1/hoi/desks", "/robot1/hoi", "/robot1"),
        ("/hoi/hoi/desks", "/hoi/hoi", "/hoi"),
        (f"/hoi/{camera_namespace('hoi')}", "/hoi", ""),
        ("/robot1", "/robot1", "/robot1"),
        ("/", "", ""),
    ],
)
def test_a_node_finds_its_site_and_its_robot(namespace, site, outer):
    assert (site_namespace(namespace), outer_namespace(namespace)) == (site, outer)


def test_any_text_gives_a_ros_name():
    assert [ros_name(text) for text in ("front door", "1", "机")] == ["front_door", "n1", "ue69cba"]
