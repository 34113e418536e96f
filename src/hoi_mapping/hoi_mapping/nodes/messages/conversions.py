"""Fusion's records to hoi_msgs and back."""

import math
from collections.abc import Mapping

import numpy as np
from geometry_msgs.msg import Pose, PoseArray, TransformStamped
from hoi_msgs import msg
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from hoi_mapping import records
from hoi_perception.geometry.transforms import Transform
from hoi_perception.nodes.messages.conversions import decode_reported, encode_reported
from hoi_perception.nodes.messages.fields import flat, shaped_or_none, stamp
from hoi_perception.util.stamps import seconds

MAP_FRAME = "map"


def map_header(time_s: float, frame: str = MAP_FRAME) -> Header:
    return Header(stamp=stamp(time_s), frame_id=frame)


def episode_header(episode: records.Episode, frame: str = MAP_FRAME) -> Header:
    return map_header(episode.start_s if episode.end_s is None else episode.end_s, frame)


def encode_people(people: records.People) -> msg.People:
    return msg.People(
        header=map_header(people.time_s),
        people=[encode_person(person) for person in people.people],
        cameras=list(people.cameras),
        coverage=[
            msg.Coverage(
                camera=each.camera,
                position_map=flat(each.position_map, "d"),
                footprint_map=flat(each.footprint_map, "d"),
                dismissed_ids=list(each.dismissed_ids),
            )
            for each in people.coverage
        ],
        session=people.session,
        steady_s=float(people.steady_s),
    )


def decode_people(message: msg.People) -> records.People:
    return records.People(
        time_s=seconds(message.header.stamp),
        people=tuple(map(_decode_person, message.people)),
        cameras=tuple(message.cameras),
        coverage=tuple(
            records.Coverage(
                camera=each.camera,
                position_map=np.array(each.position_map),
                footprint_map=np.reshape(each.footprint_map, (-1, 2)),
                dismissed_ids=tuple(each.dismissed_ids),
            )
            for each in message.coverage
        ),
        session=message.session,
        steady_s=message.steady_s,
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
        id=episode.id,
        zones=list(episode.zones),
        cameras=list(episode.cameras),
        recovered=episode.recovered,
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
        id=message.id,
        zones=tuple(message.zones),
        cameras=tuple(message.cameras),
        recovered=message.recovered,
    )


def encode_transition(transition: records.Transition) -> msg.Transition:
    return msg.Transition(
        header=map_header(transition.time_s),
        id=transition.id,
        kind=transition.kind,
        person=int(transition.person),
        name=transition.name,
        position_map=flat(transition.position_map, "d"),
        cameras=list(transition.cameras),
        previous_posture=transition.previous_posture or "",
        duration_s=float(transition.duration_s),
        unseen=transition.unseen,
    )


def decode_transition(message: msg.Transition) -> records.Transition:
    return records.Transition(
        id=message.id,
        kind=message.kind,
        person=message.person,
        name=message.name,
        time_s=seconds(message.header.stamp),
        position_map=shaped_or_none(message.position_map, 3),
        cameras=tuple(message.cameras),
        previous_posture=message.previous_posture or None,
        duration_s=message.duration_s,
        unseen=message.unseen,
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
                id=activity.id,
                active_s=float(activity.active_s),
            )
            for activity in person.interactions
        ],
        reported=encode_reported(person.reported),
        velocity_map=flat(person.velocity_map, "d"),
        heading_rad=math.nan if person.heading_rad is None else float(person.heading_rad),
        zones=list(map(_encode_stay, person.zones)),
        held_posture=_encode_stay(person.held_posture) if person.held_posture else msg.Stay(),
    )


def _encode_stay(stay: records.Stay) -> msg.Stay:
    return msg.Stay(name=stay.name, duration_s=float(stay.duration_s))


def _decode_stay(message: msg.Stay) -> records.Stay:
    return records.Stay(message.name, message.duration_s)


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
                id=activity.id,
                active_s=activity.active_s,
            )
            for activity in message.interactions
        ),
        reported=decode_reported(message.reported),
        velocity_map=shaped_or_none(message.velocity_map, 3),
        heading_rad=None if math.isnan(message.heading_rad) else message.heading_rad,
        zones=tuple(map(_decode_stay, message.zones)),
        held_posture=_decode_stay(message.held_posture) if message.held_posture.name else None,
    )


def poses_by_id(people: records.People) -> dict[int, Transform]:
    """Of those who have a position: on the floor, with x where they face, if that is known."""
    poses = {}
    for person in people.people:
        if person.position_map is not None:
            half_rad = (person.heading_rad or 0.0) / 2
            turn = (0, 0, math.sin(half_rad), math.cos(half_rad))
            poses[person.id] = Transform.from_quaternion(person.position_map, turn)
    return poses


def encode_poses(people: records.People, frame: str) -> PoseArray:
    message = PoseArray(header=map_header(people.time_s, frame))
    for transform in poses_by_id(people).values():
        pose = Pose()
        place, turn = pose.position, pose.orientation
        place.x, place.y, place.z = transform.translation.tolist()
        turn.x, turn.y, turn.z, turn.w = transform.quaternion_xyzw.tolist()
        message.poses.append(pose)
    return message


def encode_transforms(
    poses_by_frame: Mapping[str, Transform], time_s: float, parent: str = MAP_FRAME
) -> TFMessage:
    message = TFMessage()
    for frame, pose in poses_by_frame.items():
        stamped = TransformStamped(header=map_header(time_s, parent), child_frame_id=frame)
        shift, turn = stamped.transform.translation, stamped.transform.rotation
        shift.x, shift.y, shift.z = pose.translation.tolist()
        turn.x, turn.y, turn.z, turn.w = pose.quaternion_xyzw.tolist()
        message.transforms.append(stamped)
    return message
