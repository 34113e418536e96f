"""Which rules hold for whom: a condition that a person has met for so long."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from pathlib import Path

from hoi_mapping.floor.zones import Zones, contains
from hoi_mapping.records import Activity, FusedPerson, People
from hoi_mapping.settings.robot import LYING, Action, RobotSettings, Rule
from hoi_perception.stages.classification.logistic.model import load_model
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import unknown_name

UNSEEN_S = 2.0
"""Someone unseen for longer has left, though a rule's `pause_s` may keep their count."""
LONGEST_STEP_S = 3.0
"""A longer step between two stamps is a jump of the clock or an outage, and is not counted."""


@dataclass(eq=False)
class RuleActivation:
    """One person meeting one rule's condition, with short pauses. Times are the monitor's."""

    rule: Rule
    person: FusedPerson
    """As last seen with a position."""
    xy_map: Floats
    activity: Activity | None
    """As last seen."""
    condition: str
    """The same in every robot's node, and different for each call."""
    counted_s: float
    """How long the condition has been met. Pauses are left out."""
    met_s: float
    """When the condition was last met."""
    seen_s: float
    due_since_s: float = inf
    unwatched_since_s: float | None = None
    """When the person vanished together with a camera that saw them."""
    is_served: bool = False
    """A robot has made the visit, or it is given up."""

    @property
    def reason(self) -> str:
        return f"person {self.person.id} ({self.rule.condition})"


class RuleMonitor:
    def __init__(self, settings: RobotSettings, zones: Zones) -> None:
        self._rules = [rule for rule in settings.rules if rule.do != "prefer_quiet"]
        self._zones = zones
        self._hold_s = settings.hold_s
        self._longest_step_s = max(settings.stale_s, LONGEST_STEP_S)
        self._activations: dict[tuple[int, str, int], RuleActivation] = {}
        self._last: People | None = None
        self._jumped_to_s = -inf
        self.time_s = 0.0
        """The time that was watched. It stands still through outages and jumps of the clock."""

    def observe(self, people: People) -> None:
        last, self._last = self._last, people
        last_s, step_s = self.time_s, people.time_s - (last or people).time_s
        if 0 <= step_s <= self._longest_step_s:
            self.time_s += step_s
        else:
            self._jumped_to_s = people.time_s
        is_same_session = last is not None and last.session == people.session
        before = {each.id: each for each in last.people} if last and is_same_session else {}
        for person in people.people:
            for number, rule in enumerate(self._rules):
                key = number, people.session, person.id
                has_begun = last is not None and _is_event(rule, before.get(person.id), person)
                self._follow(key, person, has_begun or not rule.has_event, last_s, people.time_s)
        present = {person.id for person in people.people}
        for key, activation in list(self._activations.items()):
            if key[1] != people.session or activation.person.id not in present:
                self._hold_if_unwatched(activation, people.cameras, last_s)
            if self.time_s - activation.met_s > activation.rule.longest_pause_s:
                del self._activations[key]
            elif activation.counted_s >= activation.rule.for_s - 1e-6:
                activation.due_since_s = min(activation.due_since_s, self.time_s)

    def forget(self) -> None:
        self._activations.clear()

    def due(self, action: Action) -> list[RuleActivation]:
        """The activations that have lasted long enough, of people who have not left."""
        return [
            activation
            for activation in self._activations.values()
            if activation.rule.do == action
            and 0 <= self.time_s - activation.due_since_s <= activation.rule.longest_hold_s
            and self.time_s - activation.seen_s <= UNSEEN_S
        ]

    def _follow(
        self,
        key: tuple[int, str, int],
        person: FusedPerson,
        may_begin: bool,
        last_s: float,
        stamp_s: float,
    ) -> None:
        if person.position_map is None:
            return
        rule, now_s, xy_map = self._rules[key[0]], self.time_s, person.position_map[:2]
        activation = self._activations.get(key)
        activity = _activity_named(rule, person)
        is_met = self._is_met(rule, person, activity, xy_map)
        if activation is None or (activity and _is_another_call(activation, activity)):
            if is_met and may_begin:
                condition = rule.condition
                if rule.is_call and activity:
                    condition += f" {episode_id(activity)}"
                counted_s = self._already_lasted_s(rule, activity, stamp_s)
                self._activations[key] = RuleActivation(
                    rule, person, xy_map, activity, condition, counted_s, now_s, now_s
                )
            return
        if is_met:
            if activation.met_s == last_s and activation.unwatched_since_s is None:
                activation.counted_s += _active_s(activation.activity, activity, now_s - last_s)
            activation.met_s, activation.activity = now_s, activity
        activation.person, activation.xy_map, activation.seen_s = person, xy_map, now_s
        activation.unwatched_since_s = None

    def _is_met(
        self, rule: Rule, person: FusedPerson, activity: Activity | None, xy_map: Floats
    ) -> bool:
        posture = person.held_posture.name if person.held_posture else person.posture
        return (
            (rule.activity is None or activity is not None or rule.activity == posture == LYING)
            and rule.posture in (None, posture)
            and (rule.zone is None or bool(contains(self._zones[rule.zone], xy_map)))
            and (not rule.has_event or _is_after_event(rule, person))
        )

    def _already_lasted_s(self, rule: Rule, activity: Activity | None, stamp_s: float) -> float:
        """An episode knows how long it has lasted, but not in which zone or posture."""
        if activity is None or rule.zone or rule.posture or rule.has_event:
            return 0.0
        if activity.id:
            return activity.active_s
        return max(stamp_s - max(activity.start_s, self._jumped_to_s), 0.0)

    def _hold_if_unwatched(
        self, activation: RuleActivation, cameras: tuple[str, ...], last_s: float
    ) -> None:
        """Someone whose camera has stopped has not left."""
        if activation.seen_s != last_s or set(activation.person.cameras) <= set(cameras):
            return
        if activation.unwatched_since_s is None:
            activation.unwatched_since_s = last_s
        if self.time_s - activation.unwatched_since_s <= self._hold_s:
            activation.seen_s = activation.met_s = self.time_s


def episode_id(activity: Activity) -> str:
    return activity.id or f"{activity.verb} at {activity.start_s:.3f}"


def _activity_named(rule: Rule, person: FusedPerson) -> Activity | None:
    for activity in person.interactions:
        if activity.verb == rule.activity and rule.object in (None, activity.object):
            return activity
    return None


def _active_s(before: Activity | None, now: Activity | None, step_s: float) -> float:
    """How much of a step counts. Fusion knows of the pauses within an episode."""
    if before and now and now.id and now.id == before.id:
        return max(now.active_s - before.active_s, 0.0) if step_s else 0.0
    return step_s


def _is_another_call(activation: RuleActivation, activity: Activity) -> bool:
    last = activation.activity
    is_answered = activation.rule.is_call and activation.is_served
    return is_answered and last is not None and episode_id(last) != episode_id(activity)


def _is_after_event(rule: Rule, person: FusedPerson) -> bool:
    """Fusion's stays change in the instant of its transitions, and unlike those cannot be lost."""
    if rule.becomes:
        return person.held_posture is not None and person.held_posture.name == rule.becomes
    zones = {stay.name for stay in person.zones}
    return rule.enters in zones if rule.enters else rule.leaves not in zones


def _is_event(rule: Rule, before: FusedPerson | None, now: FusedPerson) -> bool:
    """Someone who appears in a zone has entered it, but one who appears elsewhere has not left."""
    if not (rule.has_event and _is_after_event(rule, now)):
        return False
    return not (_is_after_event(rule, before) if before else rule.leaves)


def unknown_class_warnings(rules: tuple[Rule, ...], model: Path | None = None) -> Iterator[str]:
    """A warning for each rule that names a class that the model does not have."""
    classes = load_model(model).classes
    verbs = {each.verb for each in classes} | {LYING}
    for number, rule in enumerate(rules, 1):
        objects = {name for each in classes if each.verb == rule.activity for name in each.objects}
        if rule.activity and rule.activity not in verbs:
            warning = unknown_name("activity", rule.activity, verbs)
        elif rule.object and rule.object not in objects:
            warning = unknown_name(f"{rule.activity} object", rule.object, objects)
        else:
            continue
        if model:
            yield f"Robot rule {number} can never apply: in {model} {warning}"
        else:
            yield f"Robot rule {number} needs a taught model: in the default one {warning}"
