"""A checkpoint on PyTorch."""

from pathlib import Path

import torch

from hoi_perception.arrays import Floats, Image
from hoi_perception.pain.decoding import Outputs
from hoi_perception.pain.files import model_file
from hoi_perception.pain.inputs import network_inputs
from hoi_perception.pain.model.checkpoint import load_checkpoint


class EagerPain:
    def __init__(self, path: Path) -> None:
        network, self.card = load_checkpoint(model_file(path, exported=False))
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self.network = network.to(self._device)

    @torch.inference_mode()
    def run(self, image: Image, keypoints: Floats) -> Outputs:
        inputs = network_inputs(image, keypoints, self.card.architecture.short_side)
        found = self.network(*(torch.from_numpy(part).to(self._device) for part in inputs))
        return Outputs(*(part[0].cpu().numpy() for part in self.network.heads.probabilities(found)))
