import json
import resource
from dataclasses import replace

import numpy as np

from fused_people import view
from hoi_mapping.outputs.jsonl import ResultLines
from hoi_mapping.records import Episode, FusedPerson, People, Stay
from hoi_perception.records import Body, Interaction, Interactions, Person

CALL = Interaction("calling", "cell phone", np.float32(0.93))
CALL_RECORD = {"verb": "calling", "object": "cell phone", "score": 0.93, "object_box": None}
BODY = Body(1, np.array([80.2, 40, 319.7, 470]), np.zeros((33, 2)), np.ones(33), np.zeros((33, 3)))
SEEN = Interactions(0.4, (640, 480), 0.5, (Person(BODY, "sitting", 0.9, (CALL,), (CALL,)),))
FUSED = FusedPerson(7, ("a", "b"), np.array([-1.4, 0.1, 0]), 0.1, None, None, (), (CALL,), (3, 1))
FUSED = replace(
    FUSED, velocity_map=np.array([0.5, 0, 0]), heading_rad=1.5, zones=(Stay("desks", 3),)
)
PEOPLE = People(0.4, (FUSED,), ("a", "b"))


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_lines_can_be_read_while_the_run_goes_on(tmp_path):
    ended = Episode(1, "calling", "cell phone", 0.4, 8.9, 0.91, None, "a1-7", ("desks",), ("a",))
    with ResultLines(tmp_path) as lines:
        lines.write_frame("desk.mp4", 12, SEEN)
        lines.write_episodes([replace(ended, end_s=None), ended])
        person = {"id": 1, "box": [80, 40, 320, 470], "posture": "sitting", "position": None}
        people = [person | {"interactions": [CALL_RECORD]}]
        assert records(tmp_path / "frames.jsonl") == [
            {"source": "desk.mp4", "frame": 12, "time_s": 0.4, "people": people}
        ]
        assert (tmp_path / "events.jsonl").read_text() == (
            '{"person": 1, "verb": "calling", "object": "cell phone", "start_s": 0.4,'
            ' "end_s": 8.9, "score": 0.91, "position": null, "id": "a1-7", "zones": ["desks"],'
            ' "cameras": ["a"]}\n'
        )
    assert not (tmp_path / "space.jsonl").exists()


def test_fusion_gives_a_cameras_person_a_position_and_a_shared_id(tmp_path):
    with ResultLines(tmp_path, all_scores=True) as lines:
        for camera in "ab":
            lines.write_frame(camera, 0, SEEN, PEOPLE)
        lines.write_people(PEOPLE)
    other, same = (frame["people"][0] for frame in records(tmp_path / "frames.jsonl"))
    assert other["position"] is None
    assert (same["position"], same["fused_id"]) == ([-1.4, 0.1, 0], 7)
    assert same["candidates"] == [CALL_RECORD]
    person = {"id": 7, "position": [-1.4, 0.1, 0], "cameras": ["a", "b"], "posture": None}
    person |= {
        "interactions": [CALL_RECORD],
        "velocity": [0.5, 0, 0],
        "heading": 1.5,
        "zones": ["desks"],
    }
    assert records(tmp_path / "space.jsonl") == [
        {"time_s": 0.4, "people": [person], "cameras": ["a", "b"]}
    ]


def test_one_cameras_person_has_fusions_id_and_a_figure_on_a_screen_is_left_out(tmp_path):
    alone = People(
        0.4, (replace(FUSED, cameras=("b",), track_ids=(1,), posture="standing"),), ("b",)
    )
    screen = replace(view("b", 0, 0, 1, 1), dismissed_ids=(1,))
    with ResultLines(tmp_path) as lines:
        lines.write_frame("b", 0, SEEN, alone)
        lines.write_frame("b", 1, SEEN, People(0.5, (), ("b",), (screen,)))
    first, second = (frame["people"] for frame in records(tmp_path / "frames.jsonl"))
    assert ([(each["id"], each["posture"]) for each in first], second) == ([(7, "standing")], [])


def test_the_shared_id_is_still_given_while_the_other_camera_is_dead(tmp_path):
    alone = People(5, (replace(FUSED, cameras=("b",), track_ids=(1,)),), ("b",))
    with ResultLines(tmp_path) as lines:
        for index, people in enumerate((PEOPLE, alone)):
            lines.write_frame("b", index, SEEN, people)
    assert [each["people"][0]["fused_id"] for each in records(tmp_path / "frames.jsonl")] == [7, 7]


def test_when_there_is_no_room_lines_stay_whole_and_writing_resumes(tmp_path, caplog):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with ResultLines(tmp_path) as lines:
        lines.write_frame("a", 0, SEEN)
        room = (tmp_path / "frames.jsonl").stat().st_size + 20
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            lines.write_frame("a", 1, SEEN)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        lines.write_frame("a", 2, SEEN)
    assert [frame["frame"] for frame in records(tmp_path / "frames.jsonl")] == [0, 2]
    assert lines.lost == 1
    assert "recognition goes on" in caplog.text
