"""An exported model on OpenVINO. No torch is needed to run it."""

from pathlib import Path
from typing import Protocol

from hoi_perception.arrays import Floats, Image
from hoi_perception.errors import UserError
from hoi_perception.networks.inference import compiled, ov
from hoi_perception.pain.card import Card, parse_card
from hoi_perception.pain.decoding import Outputs
from hoi_perception.pain.files import model_file
from hoi_perception.pain.inputs import network_inputs


class Runner(Protocol):
    """A trained model on either runtime. Serves one thread at a time."""

    card: Card

    def run(self, image: Image, keypoints: Floats) -> Outputs: ...


class ExportedPain:
    def __init__(self, path: Path | None, device: str) -> None:
        graph = model_file(path, exported=True)
        try:
            model = ov.Core().read_model(graph)
            self.card = parse_card(model.get_rt_info("card").astype(str), graph)
        except RuntimeError:
            raise UserError(f"{graph} is damaged or is not from `hoi pain export`") from None
        key = f"{graph.resolve()} {graph.stat().st_mtime_ns}"
        self._request = compiled(key, graph, device, streams=1).create_infer_request()

    def run(self, image: Image, keypoints: Floats) -> Outputs:
        inputs = network_inputs(image, keypoints, self.card.architecture.short_side)
        return Outputs(*(part[0] for part in self._request.infer(inputs).to_tuple()))
