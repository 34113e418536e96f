"""The start from COCO's DETR: its one decoder and its heads fill all three branches."""

import re

import torch
from safetensors.torch import load_file
from torch import Tensor

from hoi_perception.classes import CATEGORY_IDS, normalise_text
from hoi_perception.networks import assets
from hoi_perception.networks.detr.graph import RESNET
from hoi_perception.networks.pain.card import Card
from hoi_perception.pain.model.network import Pain

PERSON, NO_OBJECT = 1, 91
_RENAMINGS = (
    (r"^trunk\.projection", "model.input_projection"),
    (r"^trunk", RESNET),
    (r"^encoder", "model.encoder.layers"),
    (r"^branches\.\w+\.queries", "model.query_position_embeddings.weight"),
    (r"^branches\.\w+\.norm", "model.decoder.layernorm"),
    (r"^branches\.\w+", "model.decoder"),
    (r"^heads\.(human|object)_class", "class_labels_classifier"),
    (r"^heads\.\w+_box\.(\d)", lambda found: f"bbox_predictor.layers.{int(found[1]) // 2}"),
    (r"feed_forward\.norm", "final_layer_norm"),
    (r"feed_forward\.", ""),
    (r"attn\.norm", "attn_layer_norm"),
)


def is_from_detr(name: str) -> bool:
    return not name.startswith(("pose_", "carm", "exchanges", "heads.verb_class"))


def start_from_detr(network: Pain, card: Card) -> None:
    detr = load_file(assets.fetch(assets.DETR))
    # An object that COCO lacks, and an absent one, first turn up in the queries that find people.
    objects = [CATEGORY_IDS.get(normalise_text(name), PERSON) for name in card.objects]
    rows = {
        "human_class": [PERSON, NO_OBJECT],
        "object_class": [*objects, PERSON, NO_OBJECT],
        "queries": list(range(card.architecture.queries)),
    }

    def source(name: str) -> Tensor:
        kept = next((rows[part] for part in name.split(".") if part in rows), slice(None))
        for pattern, replacement in _RENAMINGS:
            name = re.sub(pattern, replacement, name)
        return detr[name][kept]

    with torch.no_grad():
        for name, tensor in network.state_dict().items():
            if is_from_detr(name):
                tensor.copy_(source(name).reshape(tensor.shape))
