"""One camera's records to hoi_msgs and back. `RecordPublisher` fills in the header."""

from collections.abc import Iterable

import numpy as np
from hoi_msgs import msg

from hoi_perception import records
from hoi_perception.nodes.messages.fields import flat, rows, shaped, shaped_or_none, stamp
from hoi_perception.util.stamps import seconds

_Classes = dict[tuple[str, str | None], int]


def encode_detections(detections: records.Detections) -> msg.Detections:
    return msg.Detections(
        people_boxes_px=flat(detections.people_xyxy),
        people_scores=flat(detections.people_scores),
        people_colours=flat(detections.people_colours),
        objects=[_encode_object(detection) for detection in detections.objects],
        confident_object_score=detections.thresholds.confident_object,
        certain_person_score=detections.thresholds.certain_person,
        new_person_score=detections.thresholds.new_person,
        region_px=flat(detections.region_xyxy),
        quarter_turns=detections.quarter_turns,
    )


def decode_detections(message: msg.Detections) -> records.Detections:
    return records.Detections(
        time_s=seconds(message.header.stamp),
        people_xyxy=shaped(message.people_boxes_px, -1, 4),
        people_scores=shaped(message.people_scores, -1),
        people_colours=rows(message.people_colours, len(message.people_scores)),
        objects=tuple(map(_decode_object, message.objects)),
        thresholds=records.ScoreThresholds(
            message.confident_object_score, message.certain_person_score, message.new_person_score
        ),
        region_xyxy=shaped_or_none(message.region_px, 4),
        quarter_turns=message.quarter_turns,
    )


def encode_request(request: records.DetectionRequest) -> msg.DetectionRequest:
    return msg.DetectionRequest(region_px=flat(request.region_xyxy))


def decode_request(message: msg.DetectionRequest) -> records.DetectionRequest:
    return records.DetectionRequest(shaped_or_none(message.region_px, 4))


def encode_bodies(bodies: records.Bodies) -> msg.Bodies:
    return msg.Bodies(
        image_width=bodies.image_size[0],
        image_height=bodies.image_size[1],
        people=[_encode_body(body) for body in bodies.people],
        appearance=flat(bodies.appearance),
        extractor=bodies.extractor,
        objects=[_encode_object(detection) for detection in bodies.objects],
        quarter_turns=bodies.quarter_turns,
        view_shift_px=flat(bodies.view_shift_px),
    )


def decode_bodies(message: msg.Bodies) -> records.Bodies:
    return records.Bodies(
        time_s=seconds(message.header.stamp),
        image_size=(message.image_width, message.image_height),
        people=tuple(map(_decode_body, message.people)),
        appearance=rows(message.appearance, len(message.people)),
        extractor=message.extractor,
        objects=tuple(map(_decode_object, message.objects)),
        quarter_turns=message.quarter_turns,
        view_shift_px=tuple(message.view_shift_px) or (0.0, 0.0),
    )


def encode_features(features: records.PairFeatures) -> msg.PairFeatures:
    return msg.PairFeatures(
        image_width=features.image_size[0],
        image_height=features.image_size[1],
        extractor=features.extractor,
        quarter_turns=features.quarter_turns,
        people=[
            msg.PersonFeatures(
                body=_encode_body(person.body),
                groups=_encode_groups(person.groups),
                pairs=[
                    msg.Pair(object=_encode_object(pair.object), groups=_encode_groups(pair.groups))
                    for pair in person.pairs
                ],
            )
            for person in features.people
        ],
    )


def decode_features(message: msg.PairFeatures) -> records.PairFeatures:
    return records.PairFeatures(
        time_s=seconds(message.header.stamp),
        image_size=(message.image_width, message.image_height),
        extractor=message.extractor,
        quarter_turns=message.quarter_turns,
        people=tuple(
            records.PersonFeatures(
                body=_decode_body(person.body),
                groups=_decode_groups(person.groups),
                pairs=tuple(
                    records.Pair(_decode_object(pair.object), _decode_groups(pair.groups))
                    for pair in person.pairs
                ),
            )
            for person in message.people
        ),
    )


def encode_interactions(interactions: records.Interactions) -> msg.Interactions:
    classes: _Classes = {}
    people = [_encode_person(person, classes) for person in interactions.people]
    return msg.Interactions(
        image_width=interactions.image_size[0],
        image_height=interactions.image_size[1],
        threshold=float(interactions.threshold),
        class_verbs=[verb for verb, _ in classes],
        class_objects=[name or "" for _, name in classes],
        people=people,
        quarter_turns=interactions.quarter_turns,
    )


def decode_interactions(message: msg.Interactions) -> records.Interactions:
    classes = list(zip(message.class_verbs, message.class_objects, strict=True))
    return records.Interactions(
        time_s=seconds(message.header.stamp),
        image_size=(message.image_width, message.image_height),
        threshold=message.threshold,
        people=tuple(_decode_person(person, classes) for person in message.people),
        quarter_turns=message.quarter_turns,
    )


def encode_reported(interactions: Iterable[records.Interaction]) -> list[msg.Interaction]:
    return [
        msg.Interaction(
            verb=each.verb,
            object=each.object or "",
            score=float(each.score),
            object_box_px=flat(each.object_xyxy),
        )
        for each in interactions
    ]


def decode_reported(messages: Iterable[msg.Interaction]) -> tuple[records.Interaction, ...]:
    return tuple(
        records.Interaction(
            each.verb, each.object or None, each.score, shaped_or_none(each.object_box_px, 4)
        )
        for each in messages
    )


def _encode_person(person: records.Person, classes: _Classes) -> msg.Person:
    candidates = person.candidates
    detection = {i: c.object_xyxy for i, c in enumerate(candidates) if c.object_xyxy is not None}
    return msg.Person(
        body=_encode_body(person.body),
        posture=person.posture or "",
        posture_score=float(person.posture_score),
        interactions=encode_reported(person.interactions),
        candidates=[classes.setdefault((c.verb, c.object), len(classes)) for c in candidates],
        candidate_scores=flat([candidate.score for candidate in candidates]),
        seen=list(detection),
        seen_boxes_px=flat(list(detection.values())),
    )


def _decode_person(message: msg.Person, classes: list[tuple[str, str]]) -> records.Person:
    boxes = dict(zip(message.seen, shaped(message.seen_boxes_px, -1, 4), strict=True))
    scored = zip(message.candidates, message.candidate_scores, strict=True)
    return records.Person(
        body=_decode_body(message.body),
        posture=message.posture or None,
        posture_score=message.posture_score,
        interactions=decode_reported(message.interactions),
        candidates=tuple(
            records.Interaction(classes[index][0], classes[index][1] or None, score, boxes.get(i))
            for i, (index, score) in enumerate(scored)
        ),
    )


def _encode_body(body: records.Body) -> msg.Body:
    return msg.Body(
        id=int(body.id),
        box_px=flat(body.xyxy),
        landmarks_px=flat(body.landmarks_px),
        visibility_percent=flat(np.rint(body.visibility * 100), "B"),
        landmarks_hips_mm=flat(np.rint(body.landmarks_hips_m * 1000), "h"),
        landmarks_camera_m=flat(body.landmarks_camera_m),
        first_seen=stamp(body.first_seen_s),
        awaits_life=body.awaits_life,
    )


def _decode_body(message: msg.Body) -> records.Body:
    return records.Body(
        id=message.id,
        xyxy=shaped(message.box_px, 4),
        landmarks_px=shaped(message.landmarks_px, -1, 2),
        visibility=shaped(message.visibility_percent, -1) / np.float32(100),
        landmarks_hips_m=shaped(message.landmarks_hips_mm, -1, 3) / np.float32(1000),
        landmarks_camera_m=shaped_or_none(message.landmarks_camera_m, -1, 3),
        first_seen_s=seconds(message.first_seen),
        awaits_life=message.awaits_life,
    )


def _encode_object(detection: records.ObjectDetection) -> msg.SeenObject:
    return msg.SeenObject(
        name=detection.name,
        score=float(detection.score),
        box_px=flat(detection.xyxy),
        centre_camera_m=flat(detection.centre_camera_m),
    )


def _decode_object(message: msg.SeenObject) -> records.ObjectDetection:
    centre_m = shaped_or_none(message.centre_camera_m, 3)
    return records.ObjectDetection(message.name, message.score, shaped(message.box_px, 4), centre_m)


def _encode_groups(groups: records.FeatureGroups) -> msg.FeatureGroups:
    return msg.FeatureGroups(
        names=list(groups),
        lengths=[len(vector) for vector in groups.values()],
        values=flat(np.concatenate([np.empty(0, np.float32), *groups.values()])),
    )


def _decode_groups(message: msg.FeatureGroups) -> records.FeatureGroups:
    values, ends = shaped(message.values, -1), np.cumsum(message.lengths).tolist()
    spans = zip(message.names, message.lengths, ends, strict=True)
    return {name: values[end - length : end] for name, length, end in spans}
