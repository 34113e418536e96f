import pytest
import torch

from hoi_perception.pain.model.heads import Quintuples
from hoi_perception.pain.training.losses import TERMS, losses
from hoi_perception.pain.training.matcher import generalised_iou, match, matching_costs
from hoi_perception.pain.training.samples import Targets

LEFT, RIGHT, NONE = [0.25, 0.5, 0.2, 0.4], [0.75, 0.5, 0.2, 0.4], [0.0] * 4


def found_of(humans, objects):
    """One layer and image, with even odds: for a cup or an absent object, and two verbs."""
    logits = (torch.zeros(1, 1, len(humans), classes) for classes in (2, 3, 3))
    return Quintuples(*logits, torch.tensor([[humans]]), torch.tensor([[objects]]))


def targets_of(humans, objects):
    classes = torch.tensor([[int(box == NONE) for box in objects]])
    verbs = torch.tensor([[[1.0, 0]] * len(humans)])
    return Targets(torch.tensor([humans]), torch.tensor([objects]), classes, verbs)


def test_generalised_iou():
    overlaps = generalised_iou(torch.tensor(LEFT), torch.tensor([LEFT, RIGHT]))
    assert overlaps.tolist() == pytest.approx([1, -3 / 7])


def test_equation_13_by_hand():
    cost = matching_costs(found_of([LEFT], [LEFT]), targets_of([LEFT], [RIGHT]), True)
    classes, boxes = (1 / 2 + 1 / 3 + 2 / 3) / 4, (5 * 0.5 + 2 * (1 + 3 / 7)) / 2
    assert cost.item() == pytest.approx(boxes - 2 * classes)


def test_each_target_gets_its_own_best_query_and_padding_gets_none():
    found = found_of([RIGHT, LEFT, LEFT], [RIGHT, RIGHT, LEFT])
    matches = match(found, targets_of([LEFT, RIGHT, NONE], [LEFT, RIGHT, NONE]), True)
    assert (matches.queries.tolist(), matches.targets.tolist()) == ([0, 2], [1, 0])


def test_more_targets_than_queries():
    matches = match(found_of([LEFT], [LEFT]), targets_of([RIGHT, LEFT], [LEFT, LEFT]), True)
    assert matches.targets.tolist() == [1]


def test_an_absent_object_has_no_box_loss():
    terms = losses(found_of([LEFT], [RIGHT]), targets_of([LEFT], [NONE]), True, torch.tensor(1))
    log_2, log_3 = torch.tensor([2.0, 3.0]).log().tolist()
    expected = {"human": log_2, "object": log_3, "verb": 2 * log_3, "l1": 0, "giou": 0}
    assert dict(zip(TERMS, terms.tolist(), strict=True)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("verbs_exclude", [True, False])
def test_a_batch_with_no_triplets_still_teaches_the_classes(verbs_exclude):
    found = found_of([LEFT], [LEFT])
    found = found._replace(verb_logits=found.verb_logits[..., : 2 + verbs_exclude])
    nothing = Targets(*(part[:, :0] for part in targets_of([LEFT], [LEFT])))
    terms = losses(found, nothing, verbs_exclude, torch.tensor(1))
    assert (terms > 0).tolist() == [True, True, True, False, False]
