"""Worked cases in the official format, where people can be unlabelled and objects unseen."""

import pytest

from hoi_perception.pain.data.reading import read_dataset
from hoi_perception.pain.scoring.report import ScoringSettings, score_file
from hoi_perception.pain.settings import DataSettings
from hoi_perception.util.errors import UserError
from pain_examples import triplet, write_json, write_lines

SEEN, MASKED_LOGIT, IDLE, UNLABELLED = ([x, 0, x + 9, 19] for x in (0, 20, 40, 60))
CUP, ELSEWHERE = [0, 30, 9, 39], [80, 80, 89, 89]
PEOPLE = [1, 2, 3]


def action(name, labels, **roles):
    ids = [*PEOPLE, *(each for role in roles.values() for each in role)]
    record = {"action_name": name, "role_name": ["agent", *roles], "role_object_id": ids}
    return record | {"image_id": [7] * 3, "ann_id": PEOPLE, "label": labels}


HOLD = action("hold", [1, 1, 0], obj=[5, 0, 0])


@pytest.fixture
def read(tmp_path):
    def run(actions):
        boxes = zip((SEEN, MASKED_LOGIT, IDLE, UNLABELLED, CUP), (1, 1, 1, 1, 47), strict=True)
        instances = [
            {"id": number, "image_id": 7, "category_id": category, "area": 9}
            | {"bbox": [x0, y0, x1 - x0 + 1, y1 - y0 + 1]}
            for number, ((x0, y0, x1, y1), category) in enumerate(boxes, start=1)
        ]
        images = [{"id": 7, "file_name": "a.jpg", "width": 100, "height": 100}]
        coco = write_json(tmp_path / "coco.json", {"images": images, "annotations": instances})
        return read_dataset(write_json(tmp_path / "v.json", actions), DataSettings(instances=coco))

    return run


@pytest.fixture
def score(read, tmp_path):
    def run(guesses, actions=(HOLD,)):
        ranked = [guess | {"score": 1 - rank / 10} for rank, guess in enumerate(guesses)]
        file = write_lines(tmp_path / "p.jsonl", {"a.jpg": ranked})
        return score_file(read(actions), file, ScoringSettings())

    return run


def hold(*boxes, **more):
    return triplet("hold_obj", *boxes, **more)


@pytest.mark.parametrize(
    ("guesses", "first", "second"),
    [
        ([hold(SEEN, CUP), hold(MASKED_LOGIT)], 100, 100),
        ([hold(SEEN, CUP), hold(MASKED_LOGIT, [0, 0, 0, 0])], 100, 100),
        ([hold(SEEN, CUP), hold(MASKED_LOGIT, ELSEWHERE)], 50, 100),
        ([hold(SEEN), hold(MASKED_LOGIT)], 25, 25),
        ([hold(SEEN, CUP, name="book")], 50, 50),  # The object's class is never checked.
        ([hold(SEEN, [0, 30, 9, 34])], 50, 50),  # Exactly half of its pixels.
        ([hold(IDLE, CUP), hold(SEEN, CUP)], 25, 25),
        ([hold(UNLABELLED, CUP), hold(SEEN, CUP)], 50, 50),
        ([hold([69, 19, 99, 99], CUP), hold(SEEN, CUP)], 50, 50),  # One pixel of the unlabelled.
        ([hold(SEEN, CUP), hold(SEEN, CUP), hold(MASKED_LOGIT)], 250 / 3, 250 / 3),
        ([hold(ELSEWHERE, CUP), hold(SEEN, CUP)], 25, 25),  # Nobody's, so the first person's.
        ([], 0, 0),
    ],
)
def test_scenarios(score, guesses, first, second):
    result = score(guesses)
    assert (result["scenario_1"], result["scenario_2"]) == pytest.approx((first, second), abs=1e-3)


def test_each_role_is_a_class_and_point_can_be_left_out(score):
    actions = [
        action("cut", [1, 0, 0], instr=[5, 0, 0], obj=[2, 0, 0]),
        action("point", [0, 1, 0], instr=[0, 0, 0]),
        action("stand", [1, 1, 1]),
    ]
    result = score(
        [triplet("cut_instr", SEEN, CUP), triplet("cut obj", SEEN, MASKED_LOGIT)], actions
    )
    assert result["scenario_1"] == pytest.approx(200 / 3, abs=1e-3)
    assert result["scenario_1_without_point"] == 100
    assert [*result["classes"].values()] == [3, 2, 3, 2]


def test_a_link_to_no_annotation_is_named(read):
    with pytest.raises(UserError, match=r"v.json, record 2 \(look\): .* annotation 99"):
        read([HOLD, action("look", [1, 0, 0], obj=[99, 0, 0])])
