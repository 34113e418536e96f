"""Each activity's colour, the same in the report and in rviz."""

from zlib import crc32

from hoi_mapping.store.schema import PRESENCE
from hoi_perception.classes import POSTURES, VERBS

_KNOWN = {
    PRESENCE: "#3056b5",
    **{name: verb.colour for name, verb in VERBS.items()},
    **{name: colour for name, (colour, _) in POSTURES.items()},
}
_TAUGHT = ("#0e86c4", "#a39200", "#b4532a", "#2e7d32", "#6a1b4d", "#4a47d6", "#00616b")


def colour(activity: str) -> str:
    return _KNOWN.get(activity) or _TAUGHT[crc32(activity.encode()) % len(_TAUGHT)]


def rgb(activity: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour(activity)[1:]))
