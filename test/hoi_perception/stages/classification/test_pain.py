import numpy as np
import pytest

from hoi_perception.geometry.turns import Turn
from hoi_perception.networks.pain.runner import Outputs
from hoi_perception.pain.data.dataset import ABSENT, COCO_OBJECTS
from hoi_perception.pain.predicting import decode
from hoi_perception.stages.classification.pain import candidates_for, classes_in
from pain_examples import card_of

LEFT, RIGHT, SMALL = [0.25, 0.5, 0.2, 0.8], [0.75, 0.5, 0.2, 0.8], [0.3, 0.2, 0.1, 0.1]
PEOPLE = np.array([[15.0, 10, 35, 90], [65, 10, 85, 90], [0, 0, 5, 5]])
VCOCO = card_of(
    ("hold_obj", "talk_on_phone_instr", "ski_instr"),
    "v-coco",
    [("cup", "cell phone", None), ("cell phone", None), ("skis",)],
)


def outputs_of(*queries):
    """Each is a human box, its verbs' scores and its object."""
    humans, verbs, names = zip(*queries, strict=True)
    objects = np.eye(81)[[[*COCO_OBJECTS, None].index(name) for name in names]]
    boxes = np.array(humans), np.array([SMALL] * len(queries))
    return Outputs(np.ones(len(queries)), objects, np.array(verbs), *boxes)


def named(card):
    return [(each.verb, each.objects) for each in classes_in(card)]


def test_a_benchmarks_verbs_become_ours_or_are_left_out():
    holding = [("holding", kind) for kind in (("cell phone",), ("bottle", "cup"), ("book",))]
    assert named(VCOCO) == [*holding, ("calling", ("cell phone",))]


def test_a_users_verbs_are_all_classes():
    verbs = "holding cell phone", "holding umbrella", "drinking", "wiping", "waving"
    card = card_of(verbs, seen=[(None,), ("umbrella",), ("cup",), ("bowl",), (None,)])
    assert named(card) == [
        ("holding", ("cell phone",)),
        ("holding", ("umbrella",)),
        ("drinking", ("bottle", "cup")),
        ("wiping", ("bowl",)),
        ("waving", ()),
    ]


def test_triplets_go_to_the_person_whose_box_they_fit():
    outputs = outputs_of((LEFT, [0.9, 0, 0], "cup"), (RIGHT, [0.7, 0.8, 0], None))
    found = candidates_for(PEOPLE, outputs, classes_in(VCOCO), Turn(0, (100, 100)))
    (holding,), (calling,), nothing = ([c for c in theirs if c.score] for theirs in found)
    assert (holding.verb, holding.object, holding.score) == ("holding", "cup", 0.9)
    assert holding.object_xyxy.tolist() == pytest.approx([25, 15, 35, 25])
    # An unseen object still makes a call, but says nothing of what is held.
    assert (calling.verb, calling.object, calling.object_xyxy) == ("calling", "cell phone", None)
    assert nothing == []


def test_decoding_drops_repeats_and_impossible_pairs():
    outputs = outputs_of(
        (LEFT, [0.5, 0, 0.99], "cup"), (LEFT, [0.9, 0, 0], "cup"), (RIGHT, [0, 0.7, 0], None)
    )
    triplets = decode(outputs, VCOCO, (100, 100))
    assert (triplets.scores.tolist(), triplets.objects.tolist()) == ([0.9, 0.7], [41, ABSENT])
    assert np.isnan(triplets.object_xyxy[1]).all()
