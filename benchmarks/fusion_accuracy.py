"""Positions, ids and two-view recognition on real footage: `fusion_accuracy.py DATA_FOLDER`.

The tests hold the same figures to their limits.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
import typer

from hoi_bringup.site import load_site
from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.records import FusedPerson, People, View
from hoi_mapping.settings.fusion import FusionSettings
from hoi_perception.geometry import boxes
from hoi_perception.geometry.landmarks import Landmark
from hoi_perception.geometry.transforms import Transform
from hoi_perception.pipeline import Pipeline
from hoi_perception.records import Frame
from hoi_perception.settings import PerceptionSettings, SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.arrays import Floats
from simulated_room import looking

SUBJECT_XY = (-1.1, 0.0)
"""The middle of the beam that the multiview subject balances on."""
TORSOS_PX = ((slice(270, 330), slice(255, 300)), (slice(140, 240), slice(435, 485)))
"""Rows and columns that stay on the seated and on the standing RGB-D figure."""
CLIPS = {  # The verb, and for how many seconds the labels say so.
    "subject3_adl20": ("calling", 9.0),
    "subject3_adl15": ("reading", 7.0),
    "subject1_adl10": ("reading", 2.5),
    "subject3_adl07": (None, 3.0),
    "subject3_fall20": (None, 2.2),
}
HANDS = slice(Landmark.LEFT_WRIST, Landmark.RIGHT_THUMB + 1)


def perceive(name: str, frames: Iterable[Frame], pose: Transform | None = None) -> list[View]:
    results = Pipeline(PerceptionSettings()).run(frames)
    return [View(name, interactions, frame.intrinsics, pose) for frame, interactions in results]


def fuse(cameras: Iterable[Sequence[View]]) -> list[People]:
    fusion, instants = Fusion(FusionSettings(same_scene=True)), []
    for views in zip(*cameras, strict=True):
        for view in views:
            fusion.observe(view)
        instants.append(fusion.step()[0])
    return instants


def perceive_site(path: Path) -> list[list[View]]:
    cameras = []
    for name, camera in load_site(path).cameras.items():
        with open_source(camera.source, camera) as source:
            cameras.append(perceive(name, source, camera.pose.transform()))
    return cameras


def path_near(xy: tuple[float, float], instants: Sequence[People]) -> Floats:
    def distance_m(person: FusedPerson) -> float:
        return float(np.linalg.norm(person.position_map[:2] - xy))

    return np.array([min(each.people, key=distance_m).position_map for each in instants])


def agreement_m(
    cameras: list[list[View]], xy: tuple[float, float] = SUBJECT_XY
) -> tuple[list[float], list[float]]:
    """Median distances between every two pairs of cameras, and from each camera to all four."""

    def median_m(first: Floats, second: Floats) -> float:
        return float(np.median(np.linalg.norm(first - second, axis=1)))

    pairs = [path_near(xy, fuse(pair)) for pair in combinations(cameras, 2)]
    together = path_near(xy, fuse(cameras))
    return (
        [median_m(*two) for two in combinations(pairs, 2)],
        [median_m(path_near(xy, fuse([camera])), together) for camera in cameras],
    )


def depth_errors_m(folder: Path, holes: float) -> Floats:
    """(frames, 2): placed distance less the median depth of each torso, before any holes."""
    settings = SourceSettings(
        calibration=folder / "calibration.yaml", depth=str(folder / "depth"), fps=10
    )
    with open_source(str(folder / "color"), settings) as source:
        frames = list(source)
    measured_m = [[np.nanmedian(frame.depth_m[torso]) for torso in TORSOS_PX] for frame in frames]
    random = np.random.default_rng(0)
    for frame in frames:
        lost = random.random(frame.depth_m.shape) < holes
        frame.depth_m[lost] = random.choice([0, np.nan, np.inf, -np.inf], lost.sum())
    along_x = looking((1, 0, 1), (0, 0, 1))
    placed_m = [
        [each.position_map[0] for each in sorted(instant.people, key=lambda p: -p.position_map[1])]
        for instant in fuse([perceive("rgbd", frames, along_x)])
    ]
    return np.subtract(placed_m, measured_m)


def screened_views(frames: Sequence[Frame]) -> list[list[Frame]]:
    """A constructed pair: the clip and its mirror image, with the hands covered in each in turn."""
    halves = np.array_split(np.arange(len(frames)), 2)
    clear = perceive("clear", frames)

    def screened(half: Sequence[int]) -> Iterator[Frame]:
        bodies = [each.body for index in half for each in clear[index].interactions.people[:1]]
        hands_px = np.concatenate([body.landmarks_px[HANDS] for body in bodies])
        margin_px = 0.12 * np.median([boxes.sizes(body.xyxy).max() for body in bodies])
        corners = np.percentile(hands_px, [2, 98], axis=0) + np.array([[-margin_px], [margin_px]])
        for index, frame in enumerate(frames):
            image = frame.image.copy()
            if index in half:
                cv2.rectangle(image, *corners.astype(int).tolist(), (110, 120, 130), cv2.FILLED)
            yield replace(frame, image=image)

    mirrored = [replace(frame, image=cv2.flip(frame.image, 1)) for frame in screened(halves[1])]
    return [list(screened(halves[0])), mirrored]


def two_view_hits(clip: Path) -> Floats:
    """(frames, 3): whether the top verb is right in the first view, the second, and fused."""
    verb, seconds = CLIPS[clip.stem]
    with open_source(str(clip)) as source:
        frames = [frame for frame in source if frame.time_s <= seconds]
    first, second = map(perceive, ("first", "second"), screened_views(frames))

    def is_right(instant: People) -> bool:
        verbs = {person.reported[0].verb for person in instant.people if person.reported}
        return verbs == ({verb} if verb else set())

    runs = fuse([first]), fuse([second]), fuse([first, second])
    return np.array([[is_right(instant) for instant in run] for run in runs], dtype=float).T


def main(data: Path) -> None:
    for scene in ("one_person", "two_people"):
        cameras = perceive_site(data / "multiview" / scene / "site.yaml")
        ids = {person.id for instant in fuse(cameras) for person in instant.people}
        pairs_m, singles_m = agreement_m(cameras)
        print(
            f"{scene}: {len(ids)} ids; pair against pair {100 * np.median(pairs_m):.1f} cm, "
            f"worst {100 * max(pairs_m):.1f}; one camera {np.round(100 * np.array(singles_m))} cm"
        )
    for holes in (0, 0.5):
        errors_cm = 100 * np.abs(depth_errors_m(data / "rgbd", holes))
        median, worst = np.percentile(errors_cm, [50, 100], axis=0).round(1)
        print(f"rgbd, {holes:.0%} holes, seated and standing: median {median}, worst {worst} cm")
    hits = {name: two_view_hits(data / "clips" / f"{name}.mp4") for name in CLIPS}
    for name, rows in (hits | {"all": np.vstack(list(hits.values()))}).items():
        shares = (100 * rows.mean(axis=0)).round(1)
        print(f"constructed, {name}, {len(rows)} frames: first, second and fused {shares} %")


if __name__ == "__main__":
    typer.run(main)
