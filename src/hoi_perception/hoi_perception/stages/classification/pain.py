"""PAIN as the classifier. It runs on keyframes, and people keep their scores in between."""

from dataclasses import dataclass, replace

import numpy as np

from hoi_perception.classes import (
    BENCHMARK_VERBS,
    VERBS,
    Label,
    normalise_text,
    objects_for,
    parse_label,
)
from hoi_perception.geometry import boxes
from hoi_perception.geometry.turns import Turn
from hoi_perception.networks.pain.card import Card
from hoi_perception.networks.pain.runner import ExportedPain, Outputs, in_pixels, keypoints_of
from hoi_perception.records import Frame, Interaction, Interactions, PairFeatures, ScoredClass
from hoi_perception.settings import ClassifierSettings
from hoi_perception.stages.classification.classifier import select_reported
from hoi_perception.stages.classification.keyframes import KeyframeRule
from hoi_perception.stages.classification.logistic.classifier import LogisticClassifier
from hoi_perception.stages.upright import turned_body
from hoi_perception.util.arrays import Floats
from hoi_perception.util.errors import UserError

Kind = tuple[str, ...]
"""Objects that form one class, such as bottle and cup."""


@dataclass(frozen=True, slots=True)
class PainClass:
    verb: str
    objects: Kind
    verb_outputs: list[int]
    object_outputs: list[int]
    """Includes "absent" if the verb has only this class: calling always implies a phone."""


def objects_of(label: Label) -> Kind:
    """What a label's action is done with. Empty if that is not known."""
    kinds = objects_for(label.verb)
    return (label.object,) if label.object else tuple(name for kind in kinds for name in kind)


def classes_in(card: Card) -> list[PainClass]:
    names = [*map(normalise_text, card.objects)]
    classes: dict[tuple[str, Kind], PainClass] = {}
    for index, seen in enumerate(card.verb_objects):
        used = tuple(names[output] for output in seen if output != card.absent)
        verb, kinds = _read_as(card.verbs[index], used, is_own=card.benchmark == "own")
        for kind in kinds if seen else ():
            objects = [*map(names.index, kind), *[card.absent] * (len(kinds) == 1)]
            entry = classes.setdefault((verb, kind), PainClass(verb, kind, [], objects))
            entry.verb_outputs.append(index)
    return [*classes.values()]


def _read_as(verb: str, used: Kind, is_own: bool) -> tuple[str, tuple[Kind, ...]]:
    """Maps a benchmark's verb to a default class. A user's verb keeps the objects it `used`."""
    ours = BENCHMARK_VERBS.get(verb, "")
    if not is_own:
        return ours, objects_for(ours)
    label = parse_label(ours or verb)
    if label.verb not in VERBS:
        return label.verb, (used,)
    kinds = objects_for(label.verb)
    known = {name: kind for kind in kinds for name in kind}
    names = (label.object,) if label.object else used
    return label.verb, tuple({known.get(name, (name,)): None for name in names}) or kinds


def candidates_for(
    people_xyxy: Floats, outputs: Outputs, classes: list[PainClass], turn: Turn
) -> list[tuple[Interaction, ...]]:
    """Every class for each person. A query goes to the person that its human box fits best.

    The people and the outputs are upright, and the object boxes are turned back to the source.
    """
    if not len(people_xyxy):
        return []
    overlaps = boxes.iou(people_xyxy, in_pixels(outputs.human_boxes, turn.size))  # (people, N)
    is_theirs = (overlaps >= boxes.MATCH_IOU) & (overlaps == overlaps.max(axis=0))
    objects_xyxy = turn.inverse.boxes(in_pixels(outputs.object_boxes, turn.size))
    found: list[list[Interaction]] = [[] for _ in people_xyxy]
    for each in classes:
        objects = outputs.objects[:, each.object_outputs]
        verbs = outputs.verbs[:, each.verb_outputs].max(axis=1)
        scores = is_theirs * outputs.humans * objects.sum(axis=1) * verbs
        for person, query in enumerate(scores.argmax(axis=1)):
            score, named = float(scores[person, query]), objects[query, : len(each.objects)]
            name = each.objects[named.argmax()] if each.objects else None
            is_seen = score > 0 and 2 * named.sum() > objects[query].sum()
            box = objects_xyxy[query] if is_seen else None
            found[person].append(Interaction(each.verb, name, score, box))
    return [*map(tuple, found)]


class PainClassifier:
    needs_image = True
    needs_objects = False

    def __init__(self, settings: ClassifierSettings) -> None:
        self._network = ExportedPain(settings.model, settings.device)
        self._classes = classes_in(self._network.card)
        self.classes = [ScoredClass(each.verb, each.objects) for each in self._classes]
        if self._network.card.skeleton != "blazepose":
            raise UserError(
                f"{settings.model} needs OpenPose's keypoints: train without --openpose"
            )
        if not self.classes:
            raise UserError(f"{settings.model} has learnt none of the classes that hoi reports")
        self._keyframes = KeyframeRule(settings)
        self._postures = LogisticClassifier(ClassifierSettings())  # PAIN has no head for them.
        self._candidates: dict[int, tuple[Interaction, ...]] = {}

    def process(self, features: PairFeatures, frame: Frame | None) -> Interactions:
        """Without the `frame`, the last keyframe's scores are reused."""
        if frame is not None and self._is_keyframe(frame, features) and features.people:
            turn = Turn(features.quarter_turns, frame.size)
            bodies = [turned_body(person.body, turn) for person in features.people]
            outputs = self._network.run(turn.image(frame.image), keypoints_of(bodies))
            xyxy = np.array([body.xyxy for body in bodies])
            found = candidates_for(xyxy, outputs, self._classes, turn)
            self._candidates = dict(zip((body.id for body in bodies), found, strict=True))
        interactions, threshold = self._postures.process(features), self._network.card.threshold
        people = []
        for person in interactions.people:
            theirs = self._candidates.get(person.body.id, ())
            people.append(
                replace(
                    person,
                    interactions=select_reported(theirs, threshold, person.body),
                    candidates=theirs,
                )
            )
        return replace(interactions, threshold=threshold, people=tuple(people))

    def _is_keyframe(self, frame: Frame, features: PairFeatures) -> bool:
        """Live, the detector finds a newcomer some frames after its own keyframe."""
        return self._keyframes.accepts(frame) or any(
            person.body.id not in self._candidates for person in features.people
        )
