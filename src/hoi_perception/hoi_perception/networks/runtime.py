"""OpenVINO with its analytics off, and each network compiled once."""

import hashlib
import mmap
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # Read once, on import.

import openvino as ov
import openvino.opset13 as ops

from hoi_perception.networks import assets
from hoi_perception.util.errors import UserError

__all__ = ["STREAMS", "compiled", "needs_static_shapes", "ops", "ov"]

STREAMS = 2
"""Inferences of one network that can run side by side, on half of the cores each.

On small networks that is much quicker than giving each inference all cores in turn.
"""

_lock = threading.Lock()
_loaded: dict[tuple[str, str], ov.CompiledModel] = {}
_mapped: list[mmap.mmap] = []
"""The loaded networks still point into these."""


def compiled(
    key: str,
    build: Callable[[], ov.Model] | Path,
    device: str,
    streams: int = STREAMS,
    threads: int = 0,
) -> ov.CompiledModel:
    """The network that `key` stands for, shared within the process and cached on disk.

    `build` may be the file of a finished graph. With no `threads`, OpenVINO chooses.
    """
    with _lock:
        if (key, device) not in _loaded:
            _loaded[key, device] = _compile(key, build, device, _config(device, streams, threads))
        return _loaded[key, device]


def needs_static_shapes(device: str) -> bool:
    return device.startswith("NPU")


@cache
def _core() -> ov.Core:
    return ov.Core()


def _config(device: str, streams: int, threads: int) -> dict[str, object]:
    if device == "CPU":
        return {
            "NUM_STREAMS": streams,
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,
        }
    if device.partition(".")[0] not in (found := _core().available_devices):
        raise UserError(f"OpenVINO has no device {device!r} here; it has {', '.join(found)}")
    return {}


def _compile(
    key: str, build: Callable[[], ov.Model] | Path, device: str, config: dict[str, object]
) -> ov.CompiledModel:
    if isinstance(build, Path):
        return _core().compile_model(build, device, config)
    digest = hashlib.sha256(f"{key} {ov.get_version()}".encode()).hexdigest()[:16]
    graph = assets.cache_dir() / "graphs" / digest / "graph.xml"
    if not _is_intact(graph):
        with _sole_builder(graph.parent):
            if not _is_intact(graph):
                model = build()
                try:
                    _save(model, graph)
                except (OSError, RuntimeError):  # A read-only or full cache only costs time.
                    return _core().compile_model(model, device, config)
                del model
    return _load(graph, device, config)


def _parts(graph: Path) -> tuple[Path, Path]:
    return graph, graph.with_suffix(".bin")


def _is_intact(graph: Path) -> bool:
    """OpenVINO would run damaged weights without an error."""
    try:
        hashes = graph.with_suffix(".sha256").read_text().split()
        return all(assets.is_intact(*each) for each in zip(_parts(graph), hashes, strict=True))
    except (OSError, ValueError):
        return False


@contextmanager
def _sole_builder(folder: Path) -> Iterator[None]:
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(folder / "lock"))
        yield


def _load(graph: Path, device: str, config: dict[str, object]) -> ov.CompiledModel:
    """Compiling repacks the weights, so the file's pages are handed back afterwards."""
    with graph.with_suffix(".bin").open("rb") as file:
        weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    _mapped.append(weights)
    tensor = ov.Tensor(np.frombuffer(weights, dtype=np.uint8), shared_memory=True)
    network = _core().compile_model(_core().read_model(graph.read_text(), tensor), device, config)
    weights.madvise(mmap.MADV_DONTNEED)
    return network


def _save(model: ov.Model, graph: Path) -> None:
    """Files are replaced and not rewritten, because other processes may have them mapped."""
    staged = graph.with_name("partial") / graph.name
    staged.parent.mkdir(exist_ok=True)
    try:
        ov.save_model(model, staged, compress_to_fp16=False)
        hashes = [assets.hash_of(part) for part in _parts(staged)]
        for part in _parts(staged):
            part.replace(graph.with_name(part.name))
    finally:
        shutil.rmtree(staged.parent)
    graph.with_suffix(".sha256").write_text("\n".join(hashes))
