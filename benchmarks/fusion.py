"""Central fusion's time for one instant, with simulated people who walk about a hall."""

import time

import cv2
import numpy as np

from hoi_mapping.fusion.stage import Fusion
from hoi_mapping.settings.fusion import FusionSettings
from simulated_room import CLASSES, Actor, Camera, looking

RATE_HZ = 15
SECONDS = 6


def crowd(count: int, time_s: float) -> list[Actor]:
    """Each walks at about 1 m/s around a circle that overlaps the neighbours'."""
    random = np.random.default_rng(0)
    actors = []
    for name in range(count):
        angle = random.uniform(0, 0.8) + time_s * random.uniform(0.9, 1.1)
        xy = (name % 7 - 3) * 1.8 + np.cos(angle), (name // 7 - 3) * 1.8 + np.sin(angle)
        doing = {CLASSES[name % len(CLASSES)]: 0.9}
        actors.append(Actor(name, xy, doing, size=random.uniform(0.9, 1.1)))
    return actors


def measure(camera_count: int, people_count: int, placed: bool = True) -> None:
    angles = np.linspace(0, 2 * np.pi, camera_count, endpoint=False)
    cameras = [
        Camera(f"cam{n}", looking((0, 0, 1), (13 * np.cos(angle), 13 * np.sin(angle), 4)))
        for n, angle in enumerate(angles)
    ]
    fusion = Fusion(FusionSettings())
    spent_s, errors_m, ids, observations = [], [], set(), []
    for time_s in np.arange(SECONDS * RATE_HZ) / RATE_HZ:
        actors = crowd(people_count, time_s)
        views = [camera.view(float(time_s), actors, placed) for camera in cameras]
        start_s = time.process_time()
        for view in views:
            fusion.observe(view)
        people, _ = fusion.step()
        spent_s.append(time.process_time() - start_s)
        ids.update(person.id for person in people.people)
        observations.append(sum(len(view.interactions.people) for view in views))
        seen = people.seen_by(cameras[0].name)
        errors_m += [
            np.linalg.norm(seen[own_id].position_map[:2] - actors[name].xy)
            for name, own_id in cameras[0].ids.items()
            if placed
        ]
    median_ms, slow_ms = np.percentile(spent_s, [50, 99]) * 1000
    error = f"{np.median(errors_m) * 100:.1f} cm" if placed else "uncalibrated"
    print(
        f"| {camera_count} | {people_count} | {np.mean(observations):.0f} | {median_ms:.2f} ms "
        f"| {slow_ms:.2f} ms | {len(ids)} | {error} |"
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    print(f"Processor time for one instant; {RATE_HZ} Hz allows {1000 / RATE_HZ:.0f} ms.\n")
    print("| Cameras | People | Sightings | Median | 99th percentile | Ids given | Median error |")
    print("|---|---|---|---|---|---|---|")
    measure(1, 1, placed=False)
    measure(1, 1)
    measure(4, 10)
    measure(16, 50)
