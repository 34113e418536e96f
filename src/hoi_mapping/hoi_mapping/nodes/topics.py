"""What fusion publishes, relative to the space's namespace."""

from hoi_msgs import msg

from hoi_mapping.nodes.messages import conversions
from hoi_perception.nodes.base.pubsub import Topic

PEOPLE = Topic(
    "people", msg.People, conversions.encode_people, conversions.decode_people, in_memory=True
)
EVENTS = Topic(
    "events",
    msg.InteractionEvent,
    conversions.encode_episode,
    conversions.decode_episode,
    qos=1000,
    in_memory=True,
)
TRANSITIONS = Topic(
    "transitions",
    msg.Transition,
    conversions.encode_transition,
    conversions.decode_transition,
    qos=1000,
    in_memory=True,
)
