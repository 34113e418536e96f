"""Which of a head's classes a person's labels allow."""

from collections.abc import Collection

from hoi_perception.labels.meaning import Label
from hoi_perception.training.fitting import HeadPlan

_MAY_HOLD_A_DRINK = (
    Label("pouring liquid"),
    Label("blowing bubbles"),
    Label("holding", "wine glass"),
)


def allowed_classes(plan: HeadPlan, labels: Collection[Label]) -> tuple[int, ...]:
    """0 is "none". Several mean that the labels leave it open."""
    named = [
        index
        for index, verb in enumerate(plan.labels, start=1)
        if any(label.names(verb, plan.objects) for label in labels)
    ]
    if "drinking" in plan.labels:
        if any(label.verb == "holding or drinking" for label in labels):
            return (1, 2)
        if not named and any(label in labels for label in _MAY_HOLD_A_DRINK):
            return (0, 1)
    # Whoever uses a thing also holds it, and the later label says more.
    return (named[-1],) if named else (0,)


def object_index(plan: HeadPlan, labels: Collection[Label]) -> int | None:
    """Which of the head's objects the person has, if the labels say."""
    names = {label.object for label in labels} & set(plan.objects)
    return plan.objects.index(str(names.pop())) if len(names) == 1 else None
