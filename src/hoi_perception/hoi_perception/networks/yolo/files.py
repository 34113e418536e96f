"""Reads a YOLO's network and class names from an OpenVINO folder, an ONNX file or a .pt file."""

import ast
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from hoi_perception.networks.runtime import ov
from hoi_perception.networks.yolo import checkpoint
from hoi_perception.util.errors import UserError
from hoi_perception.util.user_yaml import read_yaml

OPEN_SHAPE = (1, 3, 640, 640)
"""For a network that leaves the size of its input open."""


@dataclass(frozen=True)
class Yolo:
    names: dict[int, str]
    key: str
    build: Callable[[], ov.Model]
    """The network, taking (1, height, width, 3) BGR bytes."""


class _Metadata(BaseModel):
    names: dict[int, str]


def read_yolo(path: Path) -> Yolo:
    if not path.exists():
        raise UserError(f"{path}: no such file; the detector is `detr` or the path of a YOLO")
    if path.suffix == ".pt":
        network = checkpoint.load(path)
        return _yolo(network.names, [path], lambda: checkpoint.converted(network, OPEN_SHAPE))
    if path.suffix == ".onnx":
        model = _read_network(path)
        if not model.has_rt_info(["framework", "names"]):
            raise UserError(f"{path}: it holds no class names; export it with Ultralytics")
        names = ast.literal_eval(model.get_rt_info(["framework", "names"]).astype(str))
        return _yolo(names, [path], lambda: model)
    folder = path.parent if path.suffix == ".xml" else path
    graphs, notes = sorted(folder.glob("*.xml")), sorted(folder.glob("*.yaml"))
    if not (graphs and notes):
        raise UserError(
            f"{path}: a YOLO is a .pt file, an .onnx file, or an OpenVINO folder with its "
            ".xml, .bin and metadata.yaml"
        )
    graph = graphs[0] if path.is_dir() else path
    names = read_yaml(notes[0], _Metadata).names
    return _yolo(names, [graph, graph.with_suffix(".bin")], lambda: _read_network(graph))


def _read_network(path: Path) -> ov.Model:
    try:
        return ov.Core().read_model(path)
    except RuntimeError as error:
        raise UserError(f"{path}: not a network that OpenVINO reads; is it cut off?") from error


def _yolo(names: dict[int, str], files: list[Path], read: Callable[[], ov.Model]) -> Yolo:
    digests = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    return Yolo(names, f"yolo bgr {digests}", lambda: _taking_bytes(read()))


def _taking_bytes(model: ov.Model) -> ov.Model:
    shape = model.input().get_partial_shape()
    if shape.is_dynamic:
        sides = zip(shape, OPEN_SHAPE, strict=True)
        model.reshape([side.get_length() if side.is_static else usual for side, usual in sides])
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().convert_element_type().reverse_channels().scale(255)
    steps.output(0).tensor().set_element_type(ov.Type.f32)
    return steps.build()
