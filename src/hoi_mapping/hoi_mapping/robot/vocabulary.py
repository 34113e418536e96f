"""Warns of rules that name what the default model never reports. A taught model may."""

from collections.abc import Iterator

from hoi_mapping.settings import Rule
from hoi_perception.errors import unknown_name
from hoi_perception.logistic.model import load_model


def doubtful_names(rules: tuple[Rule, ...]) -> Iterator[str]:
    classes = load_model(None).classes
    verbs = {each.verb for each in classes}
    for number, rule in enumerate(rules, 1):
        objects = {name for each in classes if each.verb == rule.activity for name in each.objects}
        if rule.activity and rule.activity not in verbs:
            doubt = unknown_name("activity", rule.activity, verbs)
        elif rule.object and rule.object not in objects:
            doubt = unknown_name(f"{rule.activity} object", rule.object, objects)
        else:
            continue
        yield f"Robot rule {number} needs a taught model: in the default one {doubt}"
