"""Section 3.4: the five heads that give each query's quintuple."""

from typing import NamedTuple

from torch import Tensor, nn

from hoi_perception.networks.detr.graph import WIDTH

RARE_VERB_LOGIT = -4.0
"""Few queries hold a given verb. This prior keeps the focal loss small at the start."""


class Quintuples(NamedTuple):
    """Each is (L, B, N, ...). Boxes are centre and size, in fractions of the image."""

    human_logits: Tensor
    """A person, then no pair."""
    object_logits: Tensor
    """The objects, then an absent object, then no pair."""
    verb_logits: Tensor
    """The verbs; under a softmax, then no pair."""
    human_boxes: Tensor
    object_boxes: Tensor


def _box_head() -> nn.Sequential:
    hidden = (layer for _ in range(2) for layer in (nn.Linear(WIDTH, WIDTH), nn.ReLU()))
    return nn.Sequential(*hidden, nn.Linear(WIDTH, 4), nn.Sigmoid())


class Heads(nn.Module):
    def __init__(self, objects: int, verbs: int, verbs_exclude: bool) -> None:
        super().__init__()
        self.verbs_exclude = verbs_exclude
        self.human_class = nn.Linear(WIDTH, 2)
        self.object_class = nn.Linear(WIDTH, objects + 2)
        self.verb_class = nn.Linear(WIDTH, verbs + verbs_exclude)
        nn.init.constant_(self.verb_class.bias[:verbs], RARE_VERB_LOGIT)
        self.human_box, self.object_box = _box_head(), _box_head()

    def forward(self, h: Tensor, o: Tensor, i: Tensor) -> Quintuples:
        return Quintuples(
            self.human_class(h),
            self.object_class(o),
            self.verb_class(i),
            self.human_box(h),
            self.object_box(o),
        )

    def probabilities(self, found: Quintuples) -> list[Tensor]:
        """The last layer's five outputs, without "no pair": see `decoding.Outputs`."""
        humans, objects, verbs, *boxes = (part[-1] for part in found)
        verbs = verbs.softmax(-1)[..., :-1] if self.verbs_exclude else verbs.sigmoid()
        return [humans.softmax(-1)[..., 0], objects.softmax(-1)[..., :-1], verbs, *boxes]
