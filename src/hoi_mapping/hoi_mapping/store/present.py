"""The latest instant, kept in the store so that other processes can ask what is happening now."""

import time
from typing import Any

from hoi_mapping.records import People


def snapshot(people: People) -> dict[str, Any]:
    return {
        "received_s": time.time(),
        "cameras": list(people.cameras),
        "people": [
            {
                "id": person.id,
                "xy": [None] * 2
                if person.position_map is None
                else person.position_map[:2].tolist(),
                "posture": person.posture or "",
                "doing": [
                    [activity.verb, activity.object or "", people.time_s - activity.start_s]
                    for activity in person.interactions
                ],
            }
            for person in people.people
        ],
    }
