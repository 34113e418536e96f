"""Measures what it costs to skip work on most frames. All times are the footage's own.

./hoi exec python benchmarks/keyframes.py [--clips 2 --photos 4]
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from hoi_perception.pipeline import Pipeline
from hoi_perception.records import Frame, Interactions
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.open import open_source
from hoi_perception.sources.photos import read_photo
from hoi_perception.util.arrays import Floats, Image
from hoi_perception.util.images import letterboxed
from public_data import public

DEFAULT, EVERY_FRAME = PerceptionSettings(), PerceptionSettings(every_frame=True)
FPS = 30
TIMEOUT_S = 3

LABELS: dict[str, Callable[[Interactions], object]] = {
    "interactions": lambda frame: sorted(
        (one.verb, str(one.object)) for person in frame.people for one in person.interactions
    ),
    "postures": lambda frame: sorted(str(person.posture) for person in frame.people),
    "head count": lambda frame: len(frame.people),
}


def agreement(clip: Path) -> Floats:
    """(frames, kinds of label): 1 where the default says what --every-frame does."""

    def labels(settings: PerceptionSettings) -> list[list[object]]:
        with open_source(str(clip)) as source:
            results = Pipeline(settings).run(source)
            return [[label(result) for label in LABELS.values()] for _, result in results]

    pairs = zip(labels(DEFAULT), labels(EVERY_FRAME), strict=True)
    return np.array([[a == b for a, b in zip(*pair, strict=True)] for pair in pairs], dtype=float)


def delay_s(image: Image, kind: str, arrival: int) -> float | None:
    """Paints the thing out, and lets it back at frame `arrival`. None for an unfit photo."""
    photo = Pipeline(DEFAULT).process(Frame("staged", 0, 0, image, is_photo=True))
    users = [p for p in photo.people if any(i.object_xyxy is not None for i in p.interactions[:1])]
    if len(photo.people) != 1 or not users:
        return None
    use = users[0].interactions[0]
    xyxy = users[0].body.xyxy if kind == "person" or use.object_xyxy is None else use.object_xyxy
    before = image.copy()
    x0, y0, x1, y1 = xyxy.astype(int).tolist()
    cv2.rectangle(before, (x0, y0), (x1, y1), image[y0:y1, x0:x1].mean(axis=(0, 1)).tolist(), -1)
    images = [before] * arrival + [image] * TIMEOUT_S * FPS
    frames = (Frame("staged", index, index / FPS, each) for index, each in enumerate(images))
    for frame, found in Pipeline(DEFAULT).run(frames):
        verbs = [each.verb for person in found.people for each in person.interactions]
        if found.people if kind == "person" else use.verb in verbs:
            return (frame.index - arrival) / FPS if frame.index >= arrival else None
    return np.inf


def delays_s(kind: str, count: int) -> list[float]:
    """Each arrival falls at another point between two looks."""
    photos = sorted(public("photos/train/*.jpg"), key=lambda path: path.stem[::-1])
    delays: list[float] = []
    for photo in (path for path in photos if path.name.startswith(("phoning", "drinking"))):
        image = letterboxed(read_photo(photo), (640, 480)).image
        if (delay := delay_s(image, kind, arrival=FPS + 1 + 2 * len(delays))) is not None:
            delays.append(delay)
        if len(delays) == count:
            break
    return delays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=12)
    parser.add_argument("--photos", type=int, default=15)
    asked = parser.parse_args()

    print(f"| Clip | Frames | Same {' | Same '.join(LABELS)} | All the same |")
    print("|---" * (len(LABELS) + 3) + "|")
    agreements = []

    def show(name: str, same: Floats) -> None:
        shares = " | ".join(f"{share:.1%}" for share in (*same.mean(0), same.all(1).mean()))
        print(f"| {name} | {len(same)} | {shares} |", flush=True)

    for clip in public("clips/*.mp4")[: asked.clips]:
        agreements.append(agreement(clip))
        show(clip.stem, agreements[-1])
    show("all", np.vstack(agreements))

    print("\n| New | Trials | Median delay, s | Longest, s |\n|---|---|---|---|")
    for kind in "person", "object":
        delays = delays_s(kind, asked.photos)
        print(f"| {kind} | {len(delays)} | {np.median(delays):.2f} | {max(delays):.2f} |")


if __name__ == "__main__":
    main()
