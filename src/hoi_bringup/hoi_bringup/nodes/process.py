"""Starts, spins and stops one process of nodes."""

import logging
from pathlib import Path, PurePosixPath
from typing import Any

import rclpy
from rclpy.exceptions import ParameterException
from rclpy.utilities import remove_ros_args

from hoi_bringup.interrupts import uninterrupted
from hoi_bringup.nodes.dds import start_ros
from hoi_bringup.nodes.kinds import CAMERA_KINDS, KINDS, node_class
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.node_host import NodeHost
from hoi_perception.nodes.namespaces import ROOT_NAMESPACE
from hoi_perception.util.errors import USER_ERROR_EXIT_CODE, UserError


def run(arguments: list[str]) -> int:
    """Returns the exit code. Ctrl-C is a normal end."""
    logging.basicConfig(format="hoi: %(message)s")
    start_ros(arguments)
    try:
        return _host([_create(name, arguments) for name in _names(arguments)])
    except (KeyboardInterrupt, SystemExit):
        return 0
    finally:
        rclpy.shutdown()


def _names(arguments: list[str]) -> list[PurePosixPath]:
    """The executable's own node, or those that `nodes` is given, in the order of the data flow."""
    executable, *names = remove_ros_args(arguments)
    if (kind := Path(executable).name) in KINDS:
        names.append(kind)
    if not names:
        raise UserError(f"name the nodes to run, out of {', '.join(KINDS)}")
    order = {kind: place for place, kind in enumerate(KINDS)}
    return sorted(map(PurePosixPath, names), key=lambda name: order.get(name.name, -1))


def _create(name: PurePosixPath, arguments: list[str]) -> ManagedNode[Any]:
    """`pose` goes where the other nodes look for it by default, and `desks/pose` under `__ns`."""
    default = f"{ROOT_NAMESPACE}/camera" if name.name in CAMERA_KINDS else ROOT_NAMESPACE
    remappings = {}
    if len(name.parts) > 1:
        given = (word.removeprefix("__ns:=") for word in arguments if word.startswith("__ns:="))
        remappings["__ns"] = str(next(given, ROOT_NAMESPACE) / name.parent)
    try:
        return node_class(name.name)(namespace=default, remappings=remappings)
    except ParameterException as error:
        raise UserError(f"{name}: {error}") from None


def _host(nodes: list[ManagedNode[Any]]) -> int:
    host = NodeHost(nodes)
    try:
        if not host.start():
            return USER_ERROR_EXIT_CODE
        while True:
            with uninterrupted():
                host.executor.spin_once()
    finally:
        with uninterrupted():
            host.stop()
