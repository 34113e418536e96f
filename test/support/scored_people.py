"""A classifier's output, made up, for the tests of evaluation."""

import numpy as np

from hoi_perception.records import Body, Interaction, Person, ScoredClass
from hoi_perception.stages.classification.classifier import select_reported

OFFERED = {
    "phone": ScoredClass("holding", ("cell phone",)),
    "calling": ScoredClass("calling", ("cell phone",)),
    "cup": ScoredClass("holding", ("bottle", "cup")),
    "drinking": ScoredClass("drinking", ("bottle", "cup")),
}


def person(posture=None, size=100, **scores):
    """`scores` are by the keys of OFFERED."""
    candidates = tuple(
        Interaction(each.verb, each.objects[0], scores.get(key, 0.0))
        for key, each in OFFERED.items()
    )
    box = np.array([0.0, 0, size, size])
    body = Body(1, box, np.zeros((33, 2)), np.zeros(33), np.zeros((33, 3)))
    return Person(body, posture, 1.0, select_reported(candidates, 0.5), candidates)
