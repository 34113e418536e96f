"""The whole of PAIN, as in the paper's section 3."""

import torch
from torch import Tensor, nn

from hoi_perception.networks.pain.card import Card
from hoi_perception.pain.model.backbone import Trunk
from hoi_perception.pain.model.carm import Carm, GatedExchange
from hoi_perception.pain.model.heads import Heads, Quintuples
from hoi_perception.pain.model.pose import PoseFusion, PoseGraph
from hoi_perception.pain.model.transformer import Branch, EncoderLayer, Tokens, image_tokens

BRANCHES = ("human", "object", "interaction")


class Pain(nn.Module):
    def __init__(self, card: Card, dropout: float = 0.0) -> None:
        super().__init__()
        shape = card.architecture
        self.trunk = Trunk()
        self.encoder = nn.Sequential(*(EncoderLayer(dropout) for _ in range(shape.encoder_layers)))
        self.branches = nn.ModuleDict(
            {name: Branch(shape.queries, shape.decoder_layers, dropout) for name in BRANCHES}
        )
        self.heads = Heads(len(card.objects), len(card.verbs), shape.verb_output == "softmax")
        self.pose_graph = PoseGraph(card.joints) if shape.pose_places else None
        self.pose_fusions = nn.ModuleDict(
            {place: PoseFusion(shape.pose_merge) for place in sorted(shape.pose_places)}
        )
        self.carm = Carm(dropout) if shape.carm else None
        self.exchanges = nn.ModuleList(GatedExchange() for _ in BRANCHES if shape.carm)

    def forward(self, images: Tensor, cells: Tensor, joints: Tensor) -> Quintuples:
        """Takes (B, height, width, 3) pixels, or the trunk's (B, T, 256) features of them.

        `cells` is (B, T, 4) and `joints` is (B, P, J, 3): see `pain.inputs`.
        """
        features = self.trunk(images) if images.ndim == 4 else images
        image, memories = self._encode(image_tokens(features, cells), cells, joints)
        branch_tokens = self._decode(image, memories)
        with torch.autocast(features.device.type, enabled=False):  # BF16 boxes are too coarse.
            return Quintuples(*self.heads(*branch_tokens))

    def _encode(self, image: Tokens, cells: Tensor, joints: Tensor) -> tuple[Tokens, list[Tokens]]:
        """Y, and each branch's memory: Y, or Y' where pose is fused."""
        pose = self.pose_graph(joints).flatten(1, 2) if self.pose_graph else None

        def fused(tokens: Tokens, place: str) -> Tokens:
            if place not in self.pose_fusions:
                return tokens
            return Tokens(*self.pose_fusions[place](tokens, cells, pose, joints.flatten(1, 2)))

        features = self.encoder(fused(image, "encoder")).features
        encoded = image._replace(features=features[:, : cells.shape[1]])
        return encoded, [fused(encoded, name) for name in BRANCHES]

    def _decode(self, image: Tokens, memories: list[Tokens]) -> list[Tensor]:
        """Each branch's (L, B, N, 256) tokens."""
        branches = list(self.branches.values())
        tokens = [torch.zeros_like(image.features[:, :1] + branch.queries) for branch in branches]
        history = []
        for depth in range(len(branches[0].layers)):
            tokens = [
                branch.layers[depth](k, branch.queries, memory)
                for branch, k, memory in zip(branches, tokens, memories, strict=True)
            ]
            if self.carm:
                context = self.carm(*tokens, image)
                tokens = [gate(k, context) for gate, k in zip(self.exchanges, tokens, strict=True)]
            history.append(tokens)
        return [
            branch.norm(torch.stack(layers))
            for branch, layers in zip(branches, zip(*history, strict=True), strict=True)
        ]
