import numpy as np
import pytest
import torch

from hoi_perception.networks.pain.runner import cells_of
from hoi_perception.pain.model.network import Pain
from hoi_perception.pain.model.pose import GraphLayer
from hoi_perception.pain.training.samples import Batch, Targets, collate
from pain_examples import SMALL, card_of


def network_of(**shape):
    """With the paths that start at zero opened, so that they show in the outputs."""
    torch.manual_seed(0)
    network = Pain(card_of(**SMALL | shape)).eval()
    for parameter in network.parameters():
        if parameter.ndim == 2 and not parameter.any():
            torch.nn.init.normal_(parameter, std=0.1)
    return network


def sample(rows=3, columns=4, people=1):
    cells = torch.from_numpy(cells_of(np.zeros((32 * rows, 32 * columns)))).flatten(0, 1)
    joints = torch.cat([torch.rand(people, 33, 2), torch.ones(people, 33, 1)], dim=-1)
    return Batch(torch.randn(len(cells), 256), cells, joints, Targets(*torch.zeros(4, 0)))


def run(network, *samples):
    with torch.no_grad():
        return network(*collate(samples)[:3])


@pytest.mark.parametrize("merge", ["append", "add"])
def test_padding_crowds_and_hidden_joints_change_nothing(merge):
    network, one = network_of(pose_merge=merge), sample()
    one.joints[0, 20:, 2] = 0
    moved = one._replace(joints=one.joints.clone())
    moved.joints[0, 20:, :2] = 0.5
    nobody = sample()._replace(joints=torch.zeros(1, 33, 3))
    together = run(network, moved, sample(5, 4, people=20), nobody)
    for alone, batched in zip(run(network, one), together, strict=True):
        assert batched.isfinite().all()
        assert torch.allclose(alone[:, 0], batched[:, 0], atol=1e-4)


@pytest.mark.parametrize(
    ("pose_in", "carm", "changed"),
    [
        ("none", False, [False, False, False]),
        ("none", True, [False, False, False]),
        ("encoder,human", False, [True, True, True]),
        ("human", False, [True, False, False]),
        ("object", False, [False, True, False]),
        ("interaction", False, [False, False, True]),
        ("human", True, [True, True, True]),
    ],
)
def test_pose_reaches_a_branch_only_where_it_is_fused_or_through_carm(pose_in, carm, changed):
    network, first = network_of(pose_in=pose_in, carm=carm), sample()
    second = first._replace(joints=sample().joints)
    pairs = zip(run(network, first)[:3], run(network, second)[:3], strict=True)
    assert [not torch.equal(*pair) for pair in pairs] == changed


def test_every_parameter_gets_a_gradient():
    network = network_of().train()
    pixels = torch.randint(255, (1, 96, 128, 3), dtype=torch.uint8)
    found = network(pixels, *collate([sample()])[1:3])
    sum(part.sum() for part in found).backward()
    assert [n for n, p in network.named_parameters() if p.requires_grad and p.grad is None] == []


def test_adjacency_starts_as_a_softmax_plus_the_joints_mean():
    layer, f = GraphLayer(4), torch.randn(1, 1, 4, 256)
    adjacency = layer.adjacency(f, torch.tensor([[[1.0, 1, 1, 0]]]))[0, 0]
    assert torch.allclose(adjacency.sum(-1), torch.tensor(1 + 3 / 4))
    assert not adjacency[:, 3].any()
