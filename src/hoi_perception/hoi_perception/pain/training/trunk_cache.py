"""What DETR's frozen ResNet makes of each picture and of its mirror image, kept on disk."""

from pathlib import Path

import torch
from torch import Tensor

from hoi_perception.networks import assets
from hoi_perception.pain.files import cache_file
from hoi_perception.pain.inputs import cells_of, scaled_pixels
from hoi_perception.pain.model.backbone import Trunk
from hoi_perception.pain.model.checkpoint import read_tensors, write_tensors
from hoi_perception.pain.training.machine import Machine
from hoi_perception.sources.photos import read_photo


class TrunkCache:
    def __init__(self, short_side_px: int, machine: Machine) -> None:
        self._short_side_px, self._machine = short_side_px, machine

    @torch.no_grad()
    def fill(self, picture: Path, is_mirrored: bool, trunk: Trunk) -> None:
        if (file := self._file(picture, is_mirrored)).exists():
            return
        image = read_photo(picture)[:, :: -1 if is_mirrored else 1]
        pixels = scaled_pixels(image, self._short_side_px)
        with self._machine.autocast():
            features = trunk(torch.from_numpy(pixels)[None].to(self._machine.device))[0]
        cells = torch.from_numpy(cells_of(pixels)).flatten(0, 1)
        write_tensors(file, {"features": features.half(), "cells": cells}, {})

    def read(self, picture: Path, is_mirrored: bool) -> tuple[Tensor, Tensor]:
        """(T, 256) features and their (T, 4) cells."""
        tensors, _ = read_tensors(self._file(picture, is_mirrored))
        return tensors["features"], tensors["cells"]

    def _file(self, picture: Path, is_mirrored: bool) -> Path:
        recipe = f"{assets.DETR.sha256} {self._short_side_px} {is_mirrored} {self._machine.dtype}"
        return cache_file(picture, "trunk", recipe)
