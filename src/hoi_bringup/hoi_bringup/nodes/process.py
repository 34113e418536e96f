"""Starts, spins and stops one process of nodes."""

import logging
import os

import rclpy
from rclpy.utilities import remove_ros_args

from hoi_bringup.interrupts import uninterrupted
from hoi_bringup.launching.processes import NODES_VARIABLE, NodePlan, ProcessPlan
from hoi_bringup.nodes.dds import start_ros
from hoi_bringup.nodes.kinds import KINDS, node_class
from hoi_perception.nodes.base.node_host import NodeHost
from hoi_perception.util.errors import USER_ERROR_EXIT_CODE, UserError


def run(arguments: list[str]) -> int:
    """Returns the exit code. Ctrl-C is a normal end."""
    logging.basicConfig(format="hoi: %(message)s")
    start_ros(arguments)
    try:
        return _host(_planned(remove_ros_args(arguments)[1:]))
    except (KeyboardInterrupt, SystemExit):
        return 0
    finally:
        rclpy.shutdown()


def _planned(kinds: list[str]) -> tuple[NodePlan, ...]:
    if kinds:
        order = {kind: place for place, kind in enumerate(KINDS)}
        return tuple(NodePlan.alone(kind) for kind in sorted(kinds, key=lambda k: order.get(k, -1)))
    if NODES_VARIABLE not in os.environ:
        raise UserError(f"name the nodes to run, out of {', '.join(KINDS)}")
    return ProcessPlan.from_text(os.environ[NODES_VARIABLE]).nodes


def _host(plans: tuple[NodePlan, ...]) -> int:
    host = NodeHost(
        [
            node_class(plan.kind)(
                plan.parameters, namespace=plan.namespace, remappings=plan.remappings
            )
            for plan in plans
        ]
    )
    try:
        if not host.start():
            return USER_ERROR_EXIT_CODE
        while True:
            with uninterrupted():
                host.executor.spin_once()
    finally:
        with uninterrupted():
            host.stop()
