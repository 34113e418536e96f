from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from hoi_msgs.msg import Bodies
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from pydantic import Field
from rcl_interfaces.msg import ParameterEvent
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import Header

from graph import wait_until
from hoi_perception.nodes.base.managed_node import ManagedNode
from hoi_perception.nodes.base.pubsub import RecordPublisher, Topic
from hoi_perception.settings import Settings
from hoi_perception.util.errors import UserError

encoded = []
NUMBERS = Topic(
    "numbers",
    Bodies,
    lambda number: encoded.append(number) or Bodies(image_width=number),
    lambda message: message.image_width,
    in_memory=True,
)


class EarSettings(Settings):
    source: str = "none"
    rate: float = Field(default=1.0, gt=0)
    count: int = 1
    folder: Path | None = None
    corners: dict[str, tuple[float, float]] = Field(default={})


class Ear(ManagedNode[EarSettings]):
    kind, settings_type = "ear", EarSettings
    dynamic_parameters = frozenset({"count"})

    def advertise(self):
        self.heard = []

    def activate(self):
        self.subscribe(NUMBERS, lambda number, _: self.heard.append(number))
        self.every(10, lambda: None)

    def on_parameter_change(self, settings):
        if settings.count == 13:
            raise UserError("unlucky")


class Mouth(ManagedNode[Settings]):
    kind, settings_type = "mouth", Settings

    def advertise(self):
        self.numbers = RecordPublisher(self, NUMBERS)


def change_state(graph, transition):
    request = Transition(id=transition)
    return graph.call(ChangeState, "/hoi/ear/change_state", transition=request).success


def set_parameter(graph, name, value):
    change = Parameter(name, value=value).to_parameter_msg()
    return graph.call(SetParameters, "/hoi/ear/set_parameters", parameters=[change]).results[0]


def test_parameters_take_the_types_that_yaml_guesses(graph):
    given = {"source": 0, "rate": 10, "count": 3.0, "folder": 2024, "corners": "{a: [1, 2]}"}
    own_subscription = Ear(given, context=graph.context)
    assert graph.host(own_subscription)
    expected = {"source": "0", "rate": 10.0, "count": 3, "corners": {"a": (1, 2)}}
    assert own_subscription.settings == EarSettings(**expected, folder=Path("2024"))


def test_a_bad_setting_fails_configure_and_can_be_corrected(graph):
    statuses = graph.statuses()
    assert not graph.host(Ear({"rate": 0}, context=graph.context))
    status = wait_until(lambda: statuses.get("/hoi/ear"), "diagnostics")
    assert status.level == DiagnosticStatus.ERROR
    assert status.message == "parameter rate: Input should be greater than 0"
    assert set_parameter(graph, "rate", 2).successful
    assert change_state(graph, Transition.TRANSITION_CONFIGURE)


def test_without_autostart_it_follows_transitions_and_leaves_nothing_behind(graph):
    own_subscription = Ear({"autostart": False}, context=graph.context)
    graph.host(own_subscription)
    assert own_subscription.state == "unconfigured"
    idle = len(list(own_subscription.subscriptions)), len(list(own_subscription.timers))
    assert change_state(graph, Transition.TRANSITION_CONFIGURE)
    for _ in range(2):
        assert change_state(graph, Transition.TRANSITION_ACTIVATE)
        assert len(list(own_subscription.subscriptions)) == idle[0] + 1
        assert change_state(graph, Transition.TRANSITION_DEACTIVATE)
        assert (
            len(list(own_subscription.subscriptions)),
            len(list(own_subscription.timers)),
        ) == idle


def test_an_impossible_transition_is_refused_and_the_node_lives_on(graph):
    graph.host(ear := Ear(context=graph.context))
    assert not change_state(graph, Transition.TRANSITION_CONFIGURE)
    assert not change_state(graph, 99)
    assert ear.state == "active"
    assert change_state(graph, Transition.TRANSITION_DEACTIVATE)


def test_only_live_parameters_change_while_it_runs(graph):
    own_subscription = Ear(context=graph.context)
    graph.host(own_subscription)
    assert "read at configure" in set_parameter(graph, "rate", 2.0).reason
    assert set_parameter(graph, "count", 13).reason == "unlucky"
    assert set_parameter(graph, "count", 2).successful
    assert (own_subscription.settings.rate, own_subscription.settings.count) == (1, 2)


def test_a_password_that_is_set_later_is_used_and_not_shown(graph):
    first, second, refused = (f"rtsp://admin:hunter{number}@127.0.0.1/a" for number in (1, 2, 3))
    events = graph.collect(ParameterEvent, "/parameter_events")
    own_subscription = Ear({"source": first, "autostart": False}, context=graph.context)
    graph.host(own_subscription)
    assert set_parameter(graph, "source", second).successful
    assert change_state(graph, Transition.TRANSITION_CONFIGURE)
    assert not set_parameter(graph, "source", refused).successful
    assert set_parameter(graph, "count", 2).successful
    assert own_subscription.settings.source == second
    assert own_subscription.get_parameter("source").value == "rtsp://***@127.0.0.1/***"
    wait_until(lambda: events and events[-1].changed_parameters, "the change to be announced")
    assert "hunter" not in repr(events)


def test_a_message_is_built_only_for_a_subscriber_outside_the_process(graph):
    mouth, own_subscription = Mouth(context=graph.context), Ear(context=graph.context)
    graph.host(mouth, own_subscription)
    encoded.clear()
    mouth.numbers.publish(1, Header())
    assert (own_subscription.heard, encoded) == ([1], [])
    outside = graph.collect(Bodies, "/hoi/numbers")
    wait_until(lambda: mouth.numbers.has_subscribers, "the subscription")
    mouth.numbers.publish(2, Header(frame_id="optical"))
    [message] = wait_until(lambda: outside, "the message")
    assert (message.image_width, message.header.frame_id, own_subscription.heard) == (
        2,
        "optical",
        [1, 2],
    )


@pytest.mark.usefixtures("short_timeout")
def test_an_input_timeout_and_a_missing_clock_are_explained(graph):
    statuses = graph.statuses()
    graph.host(Ear({"use_sim_time": True}, context=graph.context))
    wait_until(lambda: "/clock" in getattr(statuses.get("/hoi/ear"), "message", ""), "the cause")
    assert "nothing on /hoi/numbers" in statuses["/hoi/ear"].message
    assert "no publisher" in statuses["/hoi/ear"].message
