"""Which rules hold for whom: an activity or posture that has lasted so long, perhaps in a zone."""

from collections.abc import Iterator
from dataclasses import dataclass

from hoi_mapping.floor.zones import Zones, contains
from hoi_mapping.records import Activity, FusedPerson, People
from hoi_mapping.settings.robot import Action, Rule
from hoi_perception.stages.classification.logistic.model import load_model
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import unknown_name

UNSEEN_S = 2.0
"""Someone unseen for longer has left, though a rule's `pause_s` may keep counting for them."""


@dataclass(eq=False)
class RuleActivation:
    """An interval in which one person meets one rule's condition, apart from short pauses."""

    rule: Rule
    person: FusedPerson
    """As last seen with a position."""
    xy_map: Floats
    start_s: float
    met_s: float
    """When the condition was last met."""
    seen_s: float
    activity: Activity | None

    @property
    def reason(self) -> str:
        what = " and ".join(filter(None, (self.rule.activity, self.rule.posture))) or "present"
        where = f" in {self.rule.zone}" if self.rule.zone else ""
        return f"person {self.person.id} ({what}{where})"


class RuleMonitor:
    def __init__(self, rules: tuple[Rule, ...], zones: Zones) -> None:
        self._rules = [rule for rule in rules if rule.do != "prefer_quiet"]
        self._zones = zones
        self._activations: dict[tuple[int, int], RuleActivation] = {}
        self.time_s = 0.0

    def observe(self, people: People) -> None:
        if people.time_s < self.time_s:
            self.forget()
        self.time_s = people.time_s
        for person in people.people:
            if person.position_map is not None:
                for number in range(len(self._rules)):
                    self._follow(number, person, person.position_map[:2])
        self._activations = {
            key: activation
            for key, activation in self._activations.items()
            if self.time_s - activation.met_s <= activation.rule.pause_s
        }

    def forget(self) -> None:
        self._activations.clear()

    def due(self, action: Action) -> list[RuleActivation]:
        """The activations that have lasted long enough, of people who are still here."""
        return [
            activation
            for activation in self._activations.values()
            if activation.rule.do == action
            and activation.met_s - activation.start_s >= activation.rule.for_s
            and self.time_s - activation.seen_s <= UNSEEN_S
        ]

    def _follow(self, number: int, person: FusedPerson, xy_map: Floats) -> None:
        rule, now_s = self._rules[number], self.time_s
        activity = _activity_named(rule, person)
        is_met = (
            (activity is not None or rule.activity is None)
            and rule.posture in (None, person.posture)
            and (rule.zone is None or bool(contains(self._zones[rule.zone], xy_map)))
        )
        activation = self._activations.get((number, person.id))
        if activation is None or now_s - activation.seen_s > max(rule.pause_s, UNSEEN_S):
            if is_met:
                # An episode knows when it began, but not in which zone or posture.
                start_s = (
                    activity.start_s if activity and not (rule.zone or rule.posture) else now_s
                )
                activation = RuleActivation(rule, person, xy_map, start_s, now_s, now_s, activity)
                self._activations[number, person.id] = activation
            return
        activation.person, activation.xy_map, activation.seen_s = person, xy_map, now_s
        if is_met:
            activation.met_s, activation.activity = now_s, activity


def _activity_named(rule: Rule, person: FusedPerson) -> Activity | None:
    for activity in person.interactions:
        if activity.verb == rule.activity and rule.object in (None, activity.object):
            return activity
    return None


def unknown_class_warnings(rules: tuple[Rule, ...]) -> Iterator[str]:
    """A warning for each rule that names a class that the default model does not have."""
    classes = load_model(None).classes
    verbs = {each.verb for each in classes}
    for number, rule in enumerate(rules, 1):
        objects = {name for each in classes if each.verb == rule.activity for name in each.objects}
        if rule.activity and rule.activity not in verbs:
            warning = unknown_name("activity", rule.activity, verbs)
        elif rule.object and rule.object not in objects:
            warning = unknown_name(f"{rule.activity} object", rule.object, objects)
        else:
            continue
        yield f"Robot rule {number} needs a taught model: in the default one {warning}"
