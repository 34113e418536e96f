"""The errors of `hoi calibrate --from-people`, on real cameras with known poses and in simulation.

python benchmarks/self_calibration.py [SITE.yaml] [--rooms N]
"""

import argparse
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

import simulated_walk
from hoi_bringup.calibration.from_people.alone import Placement, Scale
from hoi_bringup.calibration.from_people.footage import Footage
from hoi_bringup.calibration.from_people.placing import place_cameras
from hoi_bringup.calibration.from_people.watching import watch
from hoi_bringup.site import load_site
from hoi_perception.geometry.calibration.fit import on_floor
from hoi_perception.geometry.intrinsics import Intrinsics
from hoi_perception.geometry.transforms import Transform
from hoi_perception.util.arrays import Floats


def camera_errors(found: Placement, lens: Intrinsics, pose: Transform) -> tuple[float, ...]:
    """The vertical in degrees; the height and the focal length as shares."""
    return (
        np.degrees(np.arccos(min(found.pose.rotation[2] @ pose.rotation[2], 1))),
        abs(found.pose.translation[2] / pose.translation[2] - 1),
        abs(found.intrinsics.matrix[0, 0] / lens.matrix[0, 0] - 1),
    )


def pair_errors(found: list[Transform], true: list[Transform]) -> tuple[float, float]:
    """Of the second camera in the frame of the first, in metres and degrees."""
    miss = (true[0].inverse() @ true[1]).inverse() @ (found[0].inverse() @ found[1])
    turn_rad = np.linalg.norm(cv2.Rodrigues(miss.rotation)[0])
    return float(np.linalg.norm(miss.translation)), float(np.degrees(turn_rad))


def distance_error(found: Placement, lens: Intrinsics, pose: Transform, xy: Floats) -> float:
    """The RMS relative error of the distances over 1 m between those places that are in view."""
    points = np.pad(xy, ((0, 0), (0, 1)))
    pixels = lens.project(pose.inverse().apply(points))
    in_view = ((pixels > 0) & (pixels < lens.size)).all(axis=1)
    true_m, found_m = (
        np.linalg.norm(each[:, None] - each, axis=-1)
        for each in (points[in_view], on_floor(pixels[in_view], found.intrinsics, found.pose))
    )
    return float(np.sqrt(np.mean((found_m[true_m > 1] / true_m[true_m > 1] - 1) ** 2)))


def real_errors(
    footage: dict[str, Footage], poses: dict[str, Transform], with_intrinsics: bool
) -> tuple[Floats, Floats]:
    """`camera_errors` of each camera alone, and `pair_errors` of each pair."""
    given = (
        footage if with_intrinsics else {n: replace(f, intrinsics=None) for n, f in footage.items()}
    )
    alone = [
        camera_errors(place_cameras(given, [name]).placed[name], seen.intrinsics, poses[name])
        for name, seen in footage.items()
    ]
    together = []
    for pair in combinations(footage, 2):
        placed = place_cameras(given, pair).placed
        together.append(pair_errors([placed[n].pose for n in pair], [poses[n] for n in pair]))
    return np.array(alone), np.array(together)


def simulated_errors(seed: int, walls: bool, height_is_given: bool) -> tuple[float, float] | None:
    """The true and the stated error of floor distances after a 30 s walk; None if it is refused."""
    random = np.random.default_rng(seed)
    lens, pose = simulated_walk.random_camera(random)
    height_m = random.normal(1.7, 0.08)
    walkers = simulated_walk.walk(random, 30, height_m)
    footage = simulated_walk.film(random, walkers, lens, pose, walls)
    scale = Scale(person_height_m=height_m if height_is_given else None)
    if not (found := place_cameras({"a": footage}, ["a"], scale=scale).placed.get("a")):
        return None
    xy = np.array([walker.xy for walker in walkers[::5]])
    return distance_error(found, lens, pose, xy), found.errors.floor_distances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", nargs="?", type=Path, help="with true calibrations and poses")
    parser.add_argument("--rooms", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=1000)
    arguments = parser.parse_args()
    np.set_printoptions(precision=3, suppress=True)
    if arguments.site:
        site = load_site(arguments.site)
        poses = {name: camera.pose.transform() for name, camera in site.cameras.items()}
        footage = watch(site)
        for with_intrinsics in (True, False):
            alone, together = real_errors(footage, poses, with_intrinsics)
            print("with intrinsics" if with_intrinsics else "without intrinsics")
            print("  vertical (deg), height, focal:", np.median(alone, 0), "worst", alone.max(0))
            print("  pairs (m, deg):", np.median(together, 0), "worst", together.max(0))
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.rooms)
    for walls, is_given in ((True, False), (False, False), (False, True)) if seeds else ():
        results = [simulated_errors(seed, walls, is_given) for seed in seeds]
        true, stated = np.transpose([each for each in results if each])
        print(
            f"walls {walls}, walker's height given {is_given}: {len(true)} of {len(seeds)} placed;"
            f" floor distances off by {np.median(true):.1%} (median), {true.max():.1%} (worst);"
            f" {np.sum(true < 0.1)} within 10%, {np.sum(true < stated)} within the stated error"
            f" (median {np.median(stated):.1%})"
        )


if __name__ == "__main__":
    main()
