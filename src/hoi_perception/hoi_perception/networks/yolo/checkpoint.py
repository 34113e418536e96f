"""Opens .pt files through the optional `ultralytics`, with its network access turned off."""

import os
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import PIL.Image

from hoi_perception.networks import assets
from hoi_perception.networks.runtime import ov
from hoi_perception.util.errors import UserError, import_extra


def ultralytics_tasks() -> Any:
    """The module that builds and loads Ultralytics' networks."""
    settings = assets.cache_dir() / "ultralytics"  # The user's own settings stay as they are.
    with suppress(OSError):  # With a read-only cache, the library picks a temporary folder.
        settings.mkdir(parents=True, exist_ok=True)
    os.environ.update(  # Read once, on import.
        YOLO_OFFLINE="true",  # No analytics, crash reports or look-ups to test the network.
        YOLO_AUTOINSTALL="false",
        YOLO_VERBOSE="false",
        YOLO_CONFIG_DIR=str(settings),
        ULTRALYTICS_SAFE_LOAD="true",  # A checkpoint is a pickle, which could run any code.
    )
    threads, open_image = cv2.getNumThreads(), PIL.Image.open
    tasks = import_extra("ultralytics.nn.tasks", extra="yolo")
    # The import changes both for the whole process, and its opener crashes on a damaged image.
    cv2.setNumThreads(threads)
    PIL.Image.open = open_image
    return tasks


def load(path: Path) -> Any:
    tasks = ultralytics_tasks()
    # The switches do nothing in old releases, nor if someone else imported the library first.
    if not (getattr(tasks, "SAFE_LOAD", False) and tasks._SafeLoad.SUPPORTED):
        raise UserError(f"{path}: this ultralytics or torch cannot open it safely; upgrade them")
    try:
        # The library rewrites names such as yolov5s.pt, then looks for the result online.
        with tempfile.TemporaryDirectory() as folder:
            link = Path(folder, "checkpoint.pt")
            link.symlink_to(path.absolute())
            network, _ = tasks.load_checkpoint(link, fuse=True)
    except Exception as error:  # A damaged or foreign pickle can raise anything.
        raise UserError(
            f"{path}: not a checkpoint that the ultralytics package can open safely; "
            "export it to ONNX with the program that made it"
        ) from error
    return network


def converted(network: Any, input_shape: tuple[int, ...]) -> ov.Model:
    import torch

    network.model[-1].export = True  # The head then returns its boxes alone.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        traced = torch.jit.trace(network, torch.zeros(input_shape), check_trace=False)
        return ov.convert_model(traced, input=list(input_shape))
