"""Fusion's records to hoi_msgs and back."""

import math
from collections.abc import Mapping

from geometry_msgs.msg import TransformStamped
from hoi_msgs import msg
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from hoi_mapping import records
from hoi_perception.geometry.transforms import Transform
from hoi_perception.nodes.messages.conversions import decode_reported, encode_reported
from hoi_perception.nodes.messages.fields import flat, shaped_or_none, stamp
from hoi_perception.util.stamps import seconds

MAP_FRAME = "map"


def map_header(time_s: float) -> Header:
    return Header(stamp=stamp(time_s), frame_id=MAP_FRAME)


def episode_header(episode: records.Episode) -> Header:
    return map_header(episode.start_s if episode.end_s is None else episode.end_s)


def encode_people(people: records.People) -> msg.People:
    return msg.People(
        header=map_header(people.time_s),
        people=[encode_person(person) for person in people.people],
        cameras=list(people.cameras),
    )


def decode_people(message: msg.People) -> records.People:
    return records.People(
        time_s=seconds(message.header.stamp),
        people=tuple(map(_decode_person, message.people)),
        cameras=tuple(message.cameras),
    )


def encode_episode(episode: records.Episode) -> msg.InteractionEvent:
    event = msg.InteractionEvent
    return event(
        header=episode_header(episode),
        kind=event.STARTED if episode.end_s is None else event.ENDED,
        person=int(episode.person),
        verb=episode.verb,
        object=episode.object or "",
        start=stamp(episode.start_s),
        score=float(episode.score),
        position_map=flat(episode.position_map, "d"),
    )


def decode_episode(message: msg.InteractionEvent) -> records.Episode:
    return records.Episode(
        person=message.person,
        verb=message.verb,
        object=message.object or None,
        start_s=seconds(message.start),
        end_s=seconds(message.header.stamp) if message.kind == message.ENDED else None,
        score=message.score,
        position_map=shaped_or_none(message.position_map, 3),
    )


def encode_person(person: records.FusedPerson) -> msg.FusedPerson:
    sigma_m = person.position_sigma_m
    return msg.FusedPerson(
        id=int(person.id),
        cameras=list(person.cameras),
        track_ids=list(person.track_ids),
        position_map=flat(person.position_map, "d"),
        position_sigma_m=math.nan if sigma_m is None else float(sigma_m),
        landmarks_map=flat(person.landmarks_map),
        posture=person.posture or "",
        interactions=[
            msg.Activity(
                verb=activity.verb,
                object=activity.object or "",
                score=float(activity.score),
                start=stamp(activity.start_s),
                object_position_map=flat(activity.object_position_map, "d"),
            )
            for activity in person.interactions
        ],
        reported=encode_reported(person.reported),
    )


def _decode_person(message: msg.FusedPerson) -> records.FusedPerson:
    return records.FusedPerson(
        id=message.id,
        cameras=tuple(message.cameras),
        track_ids=tuple(message.track_ids),
        position_map=shaped_or_none(message.position_map, 3),
        position_sigma_m=None if math.isnan(message.position_sigma_m) else message.position_sigma_m,
        landmarks_map=shaped_or_none(message.landmarks_map, -1, 3),
        posture=message.posture or None,
        interactions=tuple(
            records.Activity(
                verb=activity.verb,
                object=activity.object or None,
                score=activity.score,
                start_s=seconds(activity.start),
                object_position_map=shaped_or_none(activity.object_position_map, 3),
            )
            for activity in message.interactions
        ),
        reported=decode_reported(message.reported),
    )


def encode_transforms(poses_by_frame: Mapping[str, Transform], time_s: float) -> TFMessage:
    message = TFMessage()
    for frame, pose in poses_by_frame.items():
        stamped = TransformStamped(header=map_header(time_s), child_frame_id=frame)
        shift, turn = stamped.transform.translation, stamped.transform.rotation
        shift.x, shift.y, shift.z = pose.translation.tolist()
        turn.x, turn.y, turn.z, turn.w = pose.quaternion_xyzw.tolist()
        message.transforms.append(stamped)
    return message
