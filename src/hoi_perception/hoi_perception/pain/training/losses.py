"""The training loss: equation 13's terms on the matched queries, after every decoder layer."""

import torch
from torch import Tensor
from torch.nn import functional

from hoi_perception.pain.model.heads import Quintuples
from hoi_perception.pain.training.matcher import (
    HUMAN_ALPHA,
    OBJECT_ALPHA,
    VERB_ALPHA,
    box_terms,
    match,
)
from hoi_perception.pain.training.samples import Targets

TERMS = ("human", "object", "verb", "l1", "giou")
NO_PAIR_WEIGHT = 0.02
FOCAL_ALPHA, FOCAL_GAMMA = 0.5, 2


def losses(found: Quintuples, targets: Targets, verbs_exclude: bool, pairs: Tensor) -> Tensor:
    """The weighted `TERMS`, summed over layers. `pairs` is a process's mean number of targets."""
    matches = match(found, targets, verbs_exclude)
    queries = matches[:3]
    wanted = Targets(*(part[matches.images, matches.targets] for part in targets))
    if verbs_exclude:
        verb = _cross_entropy(found.verb_logits, queries, wanted.verbs.argmax(-1))
    else:
        verb = _focal(found.verb_logits, queries, wanted.verbs) / pairs
    human_boxes = torch.stack(box_terms(found.human_boxes[queries], wanted.human_boxes))
    object_boxes = torch.stack(box_terms(found.object_boxes[queries], wanted.object_boxes))
    terms = [
        HUMAN_ALPHA * _cross_entropy(found.human_logits, queries, 0),
        OBJECT_ALPHA * _cross_entropy(found.object_logits, queries, wanted.objects),
        VERB_ALPHA * verb,
        *(human_boxes + object_boxes * wanted.has_object).sum(-1) / pairs,
    ]
    return torch.stack(terms)


def _cross_entropy(logits: Tensor, queries: tuple[Tensor, ...], classes: Tensor | int) -> Tensor:
    """Every unmatched query should say "no pair", which is the last class and counts for little."""
    no_pair = logits.shape[-1] - 1
    wanted = torch.full(logits.shape[:-1], no_pair, device=logits.device)
    wanted[queries] = classes
    weights = logits.new_ones(no_pair + 1)
    weights[no_pair] = NO_PAIR_WEIGHT
    return len(logits) * functional.cross_entropy(logits.flatten(0, 2), wanted.flatten(), weights)


def _focal(logits: Tensor, queries: tuple[Tensor, ...], verbs: Tensor) -> Tensor:
    wanted = torch.zeros_like(logits).index_put(queries, verbs)
    entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    return FOCAL_ALPHA * ((logits.sigmoid() - wanted).abs() ** FOCAL_GAMMA * entropy).sum()
