"""From the zone or activity that a user typed to the one in the store."""

from collections.abc import Iterable

from hoi_mapping.floor.zones import WHOLE_SITE
from hoi_mapping.store.reader import Store
from hoi_mapping.store.schema import PRESENCE
from hoi_perception.classes import POSTURES, VERBS, normalise_text
from hoi_perception.util.errors import UserError, unknown_name


def zone_named(store: Store, text: str) -> str:
    return text and _named("zone", text, [*store.zones(), WHOLE_SITE])


def activity_named(store: Store, text: str, under_way: Iterable[str] = ()) -> str:
    """A taught verb is known once it is recorded. Until then, nothing may be looking for it."""
    known = [*store.layer_names(), *under_way, *VERBS, *POSTURES, PRESENCE]
    return text and _named("activity", text, list(dict.fromkeys(known)))


def _named(kind: str, text: str, known: list[str]) -> str:
    """Case and underscores matter only between names that differ in no other way."""
    if text in known:
        return text
    for name in known:
        if normalise_text(name) == normalise_text(text):
            return name
    raise UserError(unknown_name(kind, text, known))
