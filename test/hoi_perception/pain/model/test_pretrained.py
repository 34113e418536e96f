import numpy as np
import torch

from hoi_perception.classes import CATEGORIES
from hoi_perception.networks.detr import graph as detr
from hoi_perception.networks.detr.detector import NETWORK
from hoi_perception.networks.pain.runner import network_inputs
from hoi_perception.networks.runtime import ov
from hoi_perception.pain.model.network import Pain
from hoi_perception.pain.model.pretrained import start_from_detr
from pain_examples import card_of


def test_at_the_papers_size_each_branch_starts_as_detr_itself():
    """The detector's exact graph is built from the same file by other code."""
    card = card_of(pose_merge="add")
    network = Pain(card).eval()
    start_from_detr(network, card)
    random = np.random.default_rng(0)
    image = random.integers(255, size=(6, 8, 3), dtype=np.uint8)
    inputs = network_inputs(image, random.uniform(1, 6, (2, 33, 3)).clip(max=[8, 6, 1]), 96)
    exact = {"INFERENCE_PRECISION_HINT": "f32"}
    reference = ov.Core().compile_model(detr.build(NETWORK.layers(None)), "CPU", exact)
    classes, boxes = reference([inputs[0], detr.position_code(3, 4)]).to_tuple()
    with torch.no_grad():
        found = network(*map(torch.from_numpy, inputs))

    assert found.verb_logits.shape == (6, 1, 100, 3)
    assert np.allclose(found.human_boxes[-1], boxes, atol=2e-3)
    assert np.allclose(found.object_boxes[-1], boxes, atol=2e-3)
    log_odds = np.log(classes) - np.log(classes[..., -1:])
    humans, objects = (logits[-1] - logits[-1][..., -1:] for logits in found[:2])
    assert np.allclose(humans[..., 0], log_odds[..., 1], atol=2e-2)
    assert np.allclose(objects[..., :80], log_odds[..., [*CATEGORIES]], atol=2e-2)
    first, *others = (branch.state_dict().values() for branch in network.branches.values())
    assert all(all(map(torch.equal, first, other)) for other in others)
