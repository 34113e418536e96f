"""The lifecycle, parameters and diagnostics that every node shares."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any, ClassVar, Generic, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.context import Context
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter

from hoi_perception.nodes.base.diagnostics import (
    INPUT_TIMEOUT_S,
    DiagnosticsPublisher,
    Problem,
    RateMonitor,
    Watchdog,
)
from hoi_perception.nodes.base.parameters import Parameters, overrides
from hoi_perception.nodes.base.pubsub import Callback, Record, Topic, add_subscriber, channel
from hoi_perception.nodes.base.readiness import READY, ReadinessPublisher
from hoi_perception.nodes.namespaces import ROOT_NAMESPACE
from hoi_perception.settings import Settings
from hoi_perception.util.errors import USER_ERRORS, UserError, error_message

JOIN_TIMEOUT_S = 0.5

NodeSettings = TypeVar("NodeSettings", bound=Settings)


class ManagedNode(LifecycleNode, Generic[NodeSettings]):
    """A subclass fills in the hooks. Callbacks run one at a time, so they must be short.

    The subscriptions, timers and services that `configure` or `activate` creates are destroyed
    when that step is undone; anything else goes on `until_cleanup` or `until_deactivation`.
    """

    kind: ClassVar[str]
    """The node's default name."""
    settings_type: type[NodeSettings]
    dynamic_parameters: ClassVar[frozenset[str]] = frozenset()
    """The parameters that can change while the node runs."""
    stops_last: ClassVar[bool] = False
    """At exit, stay active briefly to receive the episodes that fusion closes."""

    settings: NodeSettings

    def __init__(
        self,
        values: Mapping[str, Any] | None = None,
        *,
        namespace: str = ROOT_NAMESPACE,
        remappings: Mapping[str, str] | None = None,
        context: Context | None = None,
    ) -> None:
        rules = [w for pair in (remappings or {}).items() for w in ("-r", ":=".join(pair))]
        super().__init__(
            self.kind,
            namespace=namespace,
            context=context,
            cli_args=["--ros-args", *rules],
            parameter_overrides=overrides(values or {}),
        )
        meaning = ParameterDescriptor(description="Configure and activate without being told to.")
        self.autostart = self.declare_parameter("autostart", True, meaning).value
        self._setting_parameters = Parameters(self, self.settings_type)
        self.add_on_set_parameters_callback(self._check_changes)
        self._refuse_impossible_transitions()
        self.until_cleanup, self.until_deactivation = ExitStack(), ExitStack()
        self.failure: Problem | None = None
        self.join_timeout_s = JOIN_TIMEOUT_S
        """How long deactivation waits for a thread that is at work."""
        self._watchdog = Watchdog(self)
        self._diagnostics = DiagnosticsPublisher(self)
        self.publisher_checks: list[Callable[[], None]] = []
        """Each adapts a subscription to the publishers that have been found."""
        self.every(1.0, self._report)
        self.every(INPUT_TIMEOUT_S, self._watchdog.compare_qos)
        self.advertise()
        # Last, so that a node that discovers it has also discovered the other publishers.
        self._readiness = ReadinessPublisher(self, READY)

    def advertise(self) -> None:
        """Create the node's publishers. The settings are not known yet."""

    def configure(self) -> None:
        """Load what `self.settings` names. A UserError fails the transition with one line."""

    def activate(self) -> None:
        """Create subscriptions and timers."""

    def deactivate(self) -> None:
        """Publish final messages. Also runs at exit, while messages can still be sent."""

    def on_parameter_change(self, settings: NodeSettings) -> None:
        """Apply changed `dynamic_parameters`, or refuse them with a UserError."""

    def problems(self) -> Iterable[Problem]:
        """Called once a second while active."""
        return ()

    def metrics(self) -> Mapping[str, object]:
        """Values for /diagnostics, read once a second while it has subscribers."""
        return {}

    @property
    def state(self) -> str:
        return str(self._state_machine.current_state[1])

    @property
    def now_s(self) -> float:
        """ROS time: simulated when `use_sim_time` is set."""
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def subscribe(
        self, topic: Topic[Record], callback: Callback[Record], optional: bool = False
    ) -> None:
        """Subscribes until deactivation. A timeout is reported unless the topic is `optional`."""
        monitor = RateMonitor()

        def receive(record: Record, header: Any) -> None:
            monitor.tick()
            callback(record, header)

        self.until_deactivation.callback(add_subscriber(self, topic, receive))
        # A publisher in this process reports its own problems.
        if not (optional or channel(self, topic.name).has_local_publisher):
            self.until_deactivation.enter_context(self._watchdog.watching(topic.name, monitor))

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        """On the steady clock, so that it also fires while /clock stands still."""
        self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    # rclpy's default QoS warnings double the cost of every wake-up, and `qos_mismatches` says more.
    def create_publisher(self, *args: Any, **kwargs: Any) -> Any:
        no_events = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*args, event_callbacks=no_events, **kwargs)

    def create_subscription(self, *args: Any, **kwargs: Any) -> Any:
        no_events = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*args, event_callbacks=no_events, **kwargs)

    def destroy_node(self) -> None:
        # rclpy leaves this alive, and with it the process's shared memory in /dev/shm.
        self._state_machine.destroy_when_not_in_use()
        LifecycleNode.destroy_node(self)

    def all_problems(self) -> list[Problem]:
        return [*self._watchdog.problems(), *self.problems()]

    def report_failure(self) -> None:
        """Gets a failed transition into /diagnostics before the process ends."""
        if self.failure:
            self._diagnostics.send_final(self.state, self.failure)

    def end_process(self, reason: BaseException) -> None:
        """Raise `reason` where the executor spins. For other threads."""

        def throw() -> None:
            raise reason

        if executor := self.executor:
            executor.create_task(throw)

    def on_configure(self, _: LifecycleState) -> TransitionCallbackReturn:
        def step() -> None:
            self.settings = self._setting_parameters.read()
            self.configure()

        return self._transition(step, self.until_cleanup)

    def on_activate(self, _: LifecycleState) -> TransitionCallbackReturn:
        def step() -> None:
            self.activate()
            self.until_deactivation.callback(self.deactivate)
            self._readiness.publish_progress(self._undiscovered_inputs)

        return self._transition(step, self.until_deactivation)

    def on_deactivate(self, _: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self.until_deactivation.close)

    def on_cleanup(self, _: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self.until_cleanup.close)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def _refuse_impossible_transitions(self) -> None:
        """rclpy raises on one, such as CONFIGURE while active, and that would end the process."""
        change_state = self._service_change_state.callback

        def change_if_possible(request: Any, response: Any) -> Any:
            asked, possible = request.transition, self._state_machine.available_transitions
            if asked.label or asked.id in {transition[0] for transition in possible}:
                return change_state(request, response)
            self.get_logger().warning(f"transition {asked.id} is not possible while {self.state}")
            return response

        self._service_change_state.callback = change_if_possible

    def _transition(self, step: Callable[[], None], undo: ExitStack) -> TransitionCallbackReturn:
        before = {entity for entity, _ in self._entities()}
        self.failure = None
        result = self._attempt(step)
        for entity, destroy in self._entities():
            if entity not in before:
                undo.callback(destroy, entity)
        if self.failure:
            undo.close()
        return result

    def _undiscovered_inputs(self) -> set[str]:
        inputs = {subscription.topic_name for subscription in self.subscriptions}
        undiscovered = {name for name in inputs if not self.count_publishers(name)}
        for follow in self.publisher_checks:
            follow()
        return undiscovered

    def _entities(self) -> Iterator[tuple[Any, Callable[[Any], object]]]:
        yield from ((each, self.destroy_subscription) for each in self.subscriptions)
        yield from ((each, self.destroy_timer) for each in self.timers)
        yield from ((each, self.destroy_service) for each in self.services)

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        try:
            step()
        except Exception as error:  # rclpy would swallow it.
            self.failure = Problem(error_message(error), is_error=True)
            self._diagnostics.log([self.failure])
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _check_changes(self, changes: list[Parameter]) -> SetParametersResult:
        names = {change.name for change in changes} & set(self.settings_type.model_fields)
        if not names or self.state == "unconfigured":
            return SetParametersResult(successful=True)
        try:
            if fixed := sorted(names - self.dynamic_parameters):
                raise UserError(f"{fixed[0]} is read at configure: clean the node up first")
            settings = self._setting_parameters.read(changes)
            self.on_parameter_change(settings)
        except USER_ERRORS as error:
            return SetParametersResult(successful=False, reason=error_message(error))
        self.settings = settings
        return SetParametersResult(successful=True)

    def _report(self) -> None:
        if self.state == "active":
            self._diagnostics.send(self.state, self.all_problems(), self.metrics)
        else:
            self._diagnostics.send(self.state, filter(None, [self.failure]), dict)
