"""How the trunk and the legs stand, free of scale and of left and right."""

import math

from hoi_perception.geometry.landmarks import ANKLES, HIPS, KNEES, SHOULDERS
from hoi_perception.stages.features.skeleton import (
    Figure,
    descent,
    either_side,
    middle,
    near,
    straightness,
    vector,
)
from hoi_perception.util.arrays import Floats


def stance(figure: Figure) -> Floats:
    x0, y0, x1, y1 = figure.body.xyxy.tolist()
    tallness = math.log(max(y1 - y0, 1) / max(x1 - x0, 1))
    trunk = descent(figure.chest, figure.hips)
    knees_seen = max(figure.visibility[knee] for knee in KNEES)
    values = vector(
        [
            0,
            0,
            1,
            trunk,
            near(trunk - 1, 0.05),
            near(trunk - 1, 0.3),
            descent(middle(figure.metres, SHOULDERS), middle(figure.metres, HIPS)),
            knees_seen * math.tanh(tallness),
            *either_side(_leg(figure, 0), _leg(figure, 1)),
        ],
        figure,
    )
    # The box tells tall from flat even when no pose was found.
    values[:2] = math.tanh(tallness), max(-math.tanh(2 * tallness), 0)
    return values


def _leg(figure: Figure, side: int) -> list[float]:
    hip, knee, ankle = HIPS[side], KNEES[side], ANKLES[side]
    points, metres = figure.points, figure.metres
    thigh = [
        1,
        near(descent(points[hip], points[knee]) - 1, 0.15),
        near(descent(points[hip], points[knee]), 0.6),
        near(descent(metres[hip], metres[knee]) - 1, 0.2),
        near(descent(metres[hip], metres[knee]), 0.5),
        math.tanh(points[knee][1] - points[hip][1]),
        straightness(metres[SHOULDERS[side]], metres[hip], metres[knee]) ** 6,
    ]
    shin = [
        1,
        descent(points[knee], points[ankle]),
        math.tanh((points[ankle][1] - points[hip][1]) / 2),
        straightness(metres[hip], metres[knee], metres[ankle]) ** 6,
    ]
    return [
        *(measure * figure.visibility[knee] for measure in thigh),
        *(measure * figure.visibility[ankle] for measure in shin),
    ]
