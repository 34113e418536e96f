"""PAIN as the classifier stage: it looks at keyframes, and its answers stay with the people."""

from dataclasses import replace

import numpy as np

from hoi_perception.detection.keyframes import KeyframeRule
from hoi_perception.errors import UserError
from hoi_perception.logistic.stage import LogisticStage
from hoi_perception.pain.classes import candidates_for, classes_in
from hoi_perception.pain.exported import ExportedPain
from hoi_perception.pain.inputs import keypoints_of
from hoi_perception.records import Frame, Interaction, Interactions, PairFeatures, ScoredClass
from hoi_perception.selection import reported
from hoi_perception.settings import ClassifierSettings


class PainStage:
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
        self._postures = LogisticStage(ClassifierSettings())  # PAIN has no head for them.
        self._candidates: dict[int, tuple[Interaction, ...]] = {}

    def process(self, features: PairFeatures, frame: Frame | None) -> Interactions:
        """Without the `frame`, the last keyframe's answers stand."""
        if frame is not None and self._is_keyframe(frame, features) and features.people:
            bodies = [person.body for person in features.people]
            outputs = self._network.run(frame.image, keypoints_of(bodies))
            xyxy = np.array([body.xyxy for body in bodies])
            found = candidates_for(xyxy, outputs, self._classes, frame.size)
            self._candidates = dict(zip((body.id for body in bodies), found, strict=True))
        interactions, threshold = self._postures.process(features), self._network.card.threshold
        people = []
        for person in interactions.people:
            theirs = self._candidates.get(person.body.id, ())
            people.append(
                replace(person, interactions=reported(theirs, threshold), candidates=theirs)
            )
        return replace(interactions, threshold=threshold, people=tuple(people))

    def _is_keyframe(self, frame: Frame, features: PairFeatures) -> bool:
        """Live, the detector finds a newcomer some frames after its own keyframe."""
        return self._keyframes.accepts(frame) or any(
            person.body.id not in self._candidates for person in features.people
        )
