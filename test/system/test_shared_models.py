"""Cameras in one process share the networks, and nothing else."""

from itertools import islice

from hoi_perception.pipeline import Pipeline
from hoi_perception.settings import PerceptionSettings
from hoi_perception.sources.open import open_source

SETTINGS = PerceptionSettings()


def summary(found):
    return [
        (person.body.id, person.body.landmarks_px.tolist(), [c.score for c in person.candidates])
        for person in found.people
    ]


def test_interleaved_cameras_give_what_each_gives_alone(data):
    clips = (data / "clips" / name for name in ("subject3_adl20.mp4", "subject3_adl15.mp4"))
    cameras = [list(islice(open_source(str(clip)), 6)) for clip in clips]
    pipelines = [Pipeline(SETTINGS) for _ in cameras]
    interleaved = [
        [summary(pipeline.process(frame)) for pipeline, frame in zip(pipelines, pair, strict=True)]
        for pair in zip(*cameras, strict=True)
    ]
    for frames, results in zip(cameras, zip(*interleaved, strict=True), strict=True):
        alone = list(map(summary, map(Pipeline(SETTINGS).process, frames)))
        assert all(alone)
        assert list(results) == alone
