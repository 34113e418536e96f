"""Gives running nodes new parameters, through their lifecycle where they need that."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter, parameter_value_to_python

from hoi_bringup.launching.page import NodeParameters
from hoi_perception.util.addresses import redact_secrets
from hoi_perception.util.errors import UserError

_TIMEOUT_S = 60.0
"""A node may be loading its models."""
_MATCHING_S = 0.3
"""For a new client and its service to find each other."""
_TRIES, _TRY_S = 10, 1.5
_SERVICES = {
    "get_parameters": GetParameters,
    "set_parameters_atomically": SetParametersAtomically,
    "get_state": GetState,
    "change_state": ChangeState,
}
_STEPS = {
    ("inactive", "unconfigured"): ["cleanup"],
    ("active", "unconfigured"): ["deactivate", "cleanup"],
    ("unconfigured", "inactive"): ["configure"],
    ("unconfigured", "active"): ["configure", "activate"],
    ("inactive", "active"): ["activate"],
}


def reconfigure(owner: Node, states_before: dict[str, str], wanted: NodeParameters) -> None:
    """Blocks, so call it on a thread. Nodes that are not running are left out.

    A node that fails with its new settings stays in `states_before`, until a call brings it back.
    """
    running = owner.get_fully_qualified_node_names()
    if not (wanted := {name: values for name, values in wanted.items() if name in running}):
        return
    # With an executor of its own, since only the spinning thread may add clients to a node.
    caller = Node(
        "_reconfiguration",
        context=owner.context,
        use_global_arguments=False,
        enable_rosout=False,
        start_parameter_services=False,
    )
    executor, failures = SingleThreadedExecutor(context=owner.context), []
    try:
        remotes = {name: _Remote(caller, executor, name) for name in wanted}
        time.sleep(_MATCHING_S)
        for name, values in wanted.items():
            try:
                remotes[name].set(values, states_before)
            except UserError as error:
                failures.append(f"{name} {error}")
    finally:
        executor.shutdown()
        caller.destroy_node()
    if failures:
        raise UserError("; ".join(failures))


class _Remote:
    def __init__(self, caller: Node, executor: SingleThreadedExecutor, name: str) -> None:
        self._executor, self._name = executor, name
        executor.add_node(caller)
        self._clients = {
            service: caller.create_client(kind, f"{name}/{service}")
            for service, kind in _SERVICES.items()
        }

    def set(self, values: Mapping[str, Any], states_before: dict[str, str]) -> None:
        held = self._get(list(values))
        changes = [
            Parameter(name, value=value).to_parameter_msg()
            for (name, value), old in zip(values.items(), held, strict=False)
            if (redact_secrets(value) if isinstance(value, str) else value) != old
        ]
        if changes and not self._try_to_set(changes):
            states_before.setdefault(self._name, self._state())
            self._go_to("unconfigured")
            self._try_to_set(changes)
        if self._name in states_before:
            self._go_to(states_before[self._name])
            del states_before[self._name]

    def _state(self) -> str:
        return str(self._call("get_state").current_state.label)

    def _try_to_set(self, changes: list[Any]) -> bool:
        return bool(self._call("set_parameters_atomically", parameters=changes).result.successful)

    def _go_to(self, state: str) -> None:
        for step in _STEPS.get((self._state(), state), []):
            transition = Transition(id=getattr(Transition, f"TRANSITION_{step.upper()}"))
            if not self._call("change_state", transition=transition).success:
                raise UserError(f"could not {step} with the new settings")

    def _call(self, service: str, timeout_s: float = _TIMEOUT_S, **fields: Any) -> Any:
        answer = self._clients[service].call_async(_SERVICES[service].Request(**fields))
        self._executor.spin_until_future_complete(answer, timeout_s)
        if not answer.done():
            raise UserError("does not answer")
        return answer.result()

    def _get(self, names: list[str]) -> list[Any]:
        """Asks until it answers. `wait_for_service` fails while DDS remembers a killed node."""
        for _ in range(_TRIES):
            with suppress(UserError):
                values = self._call("get_parameters", _TRY_S, names=names).values
                return list(map(parameter_value_to_python, values))
        raise UserError("does not answer")
