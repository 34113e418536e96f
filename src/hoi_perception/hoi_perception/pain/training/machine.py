"""Where and how precisely training runs: one process or torchrun's several, on CPUs or GPUs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed, nn

MAX_WAIT = timedelta(hours=2)
"""The others wait while the first process scores the held-out images."""
GPU_LOADERS = 4


@dataclass(frozen=True, slots=True)
class Machine:
    device: torch.device
    dtype: torch.dtype
    rank: int = 0
    processes: int = 1

    def __str__(self) -> str:
        return f"{self.processes} x {self.device.type} in {str(self.dtype).removeprefix('torch.')}"

    @property
    def loaders(self) -> int:
        """A GPU needs processes that feed it. On a CPU they would only take its cores."""
        return GPU_LOADERS if self.device.type == "cuda" else 0

    def autocast(self) -> Any:
        return torch.autocast(self.device.type, self.dtype, enabled=self.dtype != torch.float32)

    def shared(self, network: nn.Module) -> nn.Module:
        """The network, with its gradients averaged over the processes."""
        if self.processes == 1:
            return network
        return nn.parallel.DistributedDataParallel(network, gradient_as_bucket_view=True)

    def mean(self, values: Tensor) -> Tensor:
        """Over the processes, which wait here for each other."""
        values = values.detach().to(self.device, torch.float32, copy=True)
        if self.processes > 1:
            distributed.all_reduce(values)
        return values / self.processes


@contextmanager
def this_machine(precision: str) -> Iterator[Machine]:
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
        torch.cuda.set_device(device)
    dtype = _dtype(precision, device)
    if not distributed.is_torchelastic_launched():
        yield Machine(device, dtype)
        return
    distributed.init_process_group("gloo" if device.type == "cpu" else "nccl", timeout=MAX_WAIT)
    try:
        yield Machine(device, dtype, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()


def _dtype(precision: str, device: torch.device) -> torch.dtype:
    if precision == "float32":
        return torch.float32
    if device.type == "cuda":
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if has_bf16 else torch.float16
    has_bf16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if has_bf16 or precision == "mixed" else torch.float32
