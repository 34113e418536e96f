"""One appearance vector for each person: SigLIP's embedding of their head, arms and lap."""

from functools import partial
from pathlib import Path

import numpy as np

from hoi_perception.networks import assets
from hoi_perception.networks.quantised import QuantisedNetwork
from hoi_perception.networks.siglip import graph
from hoi_perception.settings import DeviceSettings
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.images import network_input

SIDE = 160
"""Half the cost of the 224 px that the network was trained on. At 128 px it fails."""
LOGIT_SCALE = 110.0
"""Turns the cosine between an image and a caption into a logit."""
WEIGHTS = assets.HubFile(
    "google/siglip-base-patch16-224",
    "model.safetensors",
    "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    revision="7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
)
NETWORK = QuantisedNetwork(Path(__file__).parent, WEIGHTS, partial(graph.build, side=SIDE))
FINGERPRINT = f"siglip-{WEIGHTS.sha256[:12]}-upper-body-{SIDE}"


class SiglipEmbedder:
    fingerprint = FINGERPRINT

    def __init__(self, settings: DeviceSettings) -> None:
        self._request = NETWORK.compiled(
            settings.device, [(1, SIDE, SIDE, 3)]
        ).create_infer_request()

    def embed(self, image: Image, people_xyxy: Floats) -> Floats:
        vectors = [self.embed_crop(upper_body(image, xyxy)) for xyxy in people_xyxy]
        return np.array(vectors, dtype=np.float32).reshape(-1, graph.WIDTH)

    def embed_crop(self, pixels: Image) -> Floats:
        """For (1, SIDE, SIDE, 3) RGB bytes."""
        vector = self._request.infer(pixels)[0].ravel()
        return np.asarray(vector / np.linalg.norm(vector))


def upper_body(image: Image, xyxy: Floats) -> Image:
    """The network's input. Leaving out a standing person's legs enlarges what the hands hold."""
    x0, y0, x1, y1 = xyxy.tolist()
    width, height = x1 - x0, y1 - y0
    height = min(height, max(1.25 * width, 0.6 * height))
    half, x, y = 0.55 * max(width, height), (x0 + x1) / 2, y0 + height / 2
    rows = slice(max(int(y - half), 0), int(y + half) + 1)
    columns = slice(max(int(x - half), 0), int(x + half) + 1)
    return network_input(image[rows, columns], SIDE, SIDE)
