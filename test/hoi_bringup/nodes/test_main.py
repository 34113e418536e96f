"""How a process of nodes fails: with one line, the interpreter's name and no password."""

import sys
from pathlib import Path

import pytest

from graph import wait_until

WITHOUT = "import sys; sys.modules[{!r}] = None; from hoi_bringup.nodes.main import main; main()"


@pytest.mark.parametrize(
    "module", ["pydantic", "rclpy", "hoi_perception.stages.classification.pain"]
)
def test_a_missing_module_is_named_with_the_interpreter(graph, module):
    """The last is imported only as the node is configured."""
    arguments = "classifier", "--ros-args", "-p", "classifier:=pain"
    program = graph.run(sys.executable, "-c", WITHOUT.format(module), *arguments)
    assert program.wait() == 2
    [line] = program.output.splitlines()
    assert module in line
    assert sys.executable in line


def test_an_error_that_quotes_an_address_masks_its_password(graph):
    program = graph.nodes("camera", source="rtps:/admin:hunter2@127.0.0.1/live")
    assert program.wait() == 2
    assert "***@127.0.0.1" in program.output
    assert "hunter2" not in program.output


def test_an_rmw_that_is_not_installed_is_named(graph):
    launch = graph.launch("one_camera", variables={"RMW_IMPLEMENTATION": "rmw_gone_cpp"})
    assert launch.wait() == 1
    [line] = launch.output.splitlines()
    assert "RMW_IMPLEMENTATION is rmw_gone_cpp, but this ROS 2 has only rmw_" in line


def test_each_node_has_an_executable_that_takes_ros_arguments(graph):
    from ament_index_python import get_package_prefix

    from hoi_bringup.nodes.kinds import KINDS

    folder = Path(get_package_prefix("hoi_bringup"), "lib", "hoi_bringup")
    assert {path.name for path in folder.iterdir()} == {"hoi", "nodes", *KINDS}
    graph.run(folder / "features", "--ros-args", "-r", "__ns:=/lab", "-r", "bodies:=/people")
    wait_until(lambda: graph.probe.count_subscribers("/people"), "the remapped subscription")
    wait_until(lambda: "/lab/features" in graph.probe.get_fully_qualified_node_names(), "its name")


def test_a_launch_that_ros_refuses_ends_and_says_why(graph):
    launch = graph.launch("one_camera", variables={"ROS_DOMAIN_ID": "lab"}, processes="host")
    assert launch.wait() == 1
    [line] = launch.output.splitlines()
    assert "ROS_DOMAIN_ID" in line
