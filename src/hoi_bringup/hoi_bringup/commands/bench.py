"""`hoi bench`."""

import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from pydantic import Field

from hoi_bringup.bench import footage, hardware
from hoi_perception.networks import assets
from hoi_perception.settings import PerceptionSettings, Settings

YOLO_BESIDE_CHECKOUT = (
    Path(__file__).parents[4].parent / "shared/data/models/yolo11n_int8_openvino_model"
)
PAPER, PEER = "paper recipe", "tuned peer"
NOTES = {
    PAPER: "YOLOv5s in PyTorch, then MediaPipe Pose and a logistic model. The YOLO is "
    "Ultralytics' anchor-free graph, untrained.",
    PEER: "YOLO11n INT8 on OpenVINO, side by side with MediaPipe Pose and a logistic model.",
    "hoi": "the default settings, which skip the networks on many frames. The others never do.",
}
NO_YOLO = (
    "left out. It needs --yolo FOLDER, made by "
    "`yolo export model=yolo11n.pt format=openvino int8=True`."
)


class BenchSettings(Settings):
    seconds: float = Field(default=6, ge=0.2, le=30, description="Length of the footage.")
    rounds: int = Field(default=3, ge=1, description="Times that each pipeline runs through it.")
    yolo: Path | None = Field(
        default=None, description="YOLO11n, exported to OpenVINO INT8, for the tuned peer."
    )
    avx2: bool = Field(default=False, description="Hold OpenVINO and PyTorch to AVX2.")


def command(
    clip: Annotated[
        Path | None, typer.Argument(help="A video of a moving person. [default: a sample]")
    ] = None,
    *,
    settings: BenchSettings,
) -> None:
    if settings.avx2:
        hardware.limit_to_avx2()
    from hoi_bringup.bench import baselines, timing

    clip = clip or assets.fetch(footage.SAMPLE)
    images = footage.images(clip, settings.seconds)
    frame_count = round(settings.seconds * footage.FPS)
    peer_pipelines: dict[str, timing.Candidate] = {PAPER: baselines.PaperRecipe()}
    if settings.yolo or YOLO_BESIDE_CHECKOUT.is_dir():
        peer_pipelines[PEER] = baselines.TunedPeer(settings.yolo or YOLO_BESIDE_CHECKOUT)
    candidates = peer_pipelines | {
        "hoi": timing.ours(PerceptionSettings()),
        "hoi --every-frame": timing.ours(PerceptionSettings(every_frame=True)),
    }
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "footage.mp4")
        footage.write_video(video, footage.there_and_back(images, frame_count))
        results = timing.time_in_turn(candidates, video, settings.rounds, _announce)

    limit = ", with OpenVINO and PyTorch held to AVX2" if settings.avx2 else ""
    print(f"Hardware: {hardware.description()}{limit}")
    print(f"Footage: {clip.name} as {frame_count} frames of 640x480 H.264, decoding included")
    print(f"\n{timing.table(results, list(peer_pipelines))}\n")
    for name, note in NOTES.items():
        print(f"{name}: {note if name in results else NO_YOLO}")


def _announce(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
