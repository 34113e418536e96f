import json

import pytest

from hoi_perception.pain.data.reading import read_dataset
from hoi_perception.pain.scoring.benchmarks import Scores
from hoi_perception.pain.scoring.report import ScoringSettings, score_file
from hoi_perception.pain.settings import DataSettings
from hoi_perception.util.errors import UserError
from pain_examples import hoi, triplet, write_json, write_lines

HUMAN, CUP, FAR = [0, 0, 9, 9], [20, 0, 29, 9], [50, 50, 59, 59]


def annotations(folder, images):
    """Holding a cup is common and washing one is rare. `images` hold (verb, human, cup)."""
    records = [
        {
            "boxes_h": [[edge + 1 for edge in human] for _, human, _ in pairs],
            "boxes_o": [[edge + 1 for edge in cup] for _, _, cup in pairs],
            "verb": [["hold", "wash"].index(verb) for verb, _, _ in pairs],
            "object": [1] * len(pairs),
        }
        for pairs in images.values()
    ]
    content = {"annotation": records, "filenames": [*images], "rare": [1]}
    content |= {"verbs": ["hold", "wash"], "objects": ["book", "cup"]}
    return write_json(folder / "a.json", content | {"correspondence": [[0, 1, 0], [1, 1, 1]]})


@pytest.fixture
def score(tmp_path):
    def run(truth, predicted, **settings):
        dataset = read_dataset(annotations(tmp_path, truth), DataSettings())
        file = write_lines(tmp_path / "p.jsonl", predicted)
        return score_file(dataset, file, ScoringSettings(**settings))

    return run


def hold(score, human=HUMAN, cup=CUP, name="cup"):
    return triplet("hold", human, cup, name, score=score)


ONE = {"a": [("hold", HUMAN, CUP)]}


@pytest.mark.parametrize(
    ("guess", "full"),
    [
        (hold(1), 100),
        (hold(1, human=[0, 0, 9, 4]), 100),  # 50 of 100 pixels, if the file's 1 is our 0.
        (hold(1, human=[0, 0, 9, 3.9]), 0),
        (hold(1, cup=FAR), 0),
        (hold(1, name="book"), 0),
        (hold(1, cup=None), 0),
    ],
)
def test_both_boxes_and_the_object_must_fit(score, guess, full):
    assert score(ONE, {"a": [guess]})["full"] == full


def test_eleven_points_of_right_repeated_right(score):
    truth = ONE | {"b": [("hold", HUMAN, CUP)]}
    result = score(truth, {"a": [hold(0.9), hold(0.8)], "b": [hold(0.7)]})
    assert result["full"] == pytest.approx(100 * (6 + 5 * 2 / 3) / 11, abs=1e-3)


def test_three_of_ten_reach_a_recall_of_three_tenths(score):
    truth = {str(number): ONE["a"] for number in range(10)}
    result = score(truth, {name: [hold(1)] for name in "012"})
    assert result["full"] == pytest.approx(400 / 11, abs=1e-3)


def test_a_claimed_truth_leaves_no_second_choice(score):
    truth = {"a": [("hold", HUMAN, CUP), ("hold", [0, 0, 9, 8], CUP)]}
    assert score(truth, {"a": [hold(0.9), hold(0.8)]})["full"] == pytest.approx(600 / 11, abs=1e-3)


def test_an_empty_image_counts_unless_the_object_must_be_known(score):
    truth, predicted = ONE | {"empty": []}, {"a": [hold(0.5)], "empty": [hold(0.9)]}
    result = score(truth, predicted)
    assert (result["full"], result["known_object_full"]) == (50, 100)
    assert score(truth, predicted, skip_empty=True)["full"] == 100


def test_nothing_is_capped_unless_asked(score):
    predicted = {"a": [hold(0.5), *[hold(0.9, name="book")] * 150]}
    assert score(ONE, predicted)["full"] == 100
    assert score(ONE, predicted, most_triplets=100)["full"] == 0


def test_the_command_prints_rare_and_non_rare(tmp_path):
    truth = annotations(tmp_path, {"a": [("hold", HUMAN, CUP), ("wash", HUMAN, CUP)]})
    predicted = write_lines(tmp_path / "p.jsonl", {"a": [hold(1)]})
    command = "pain", "score", "--annotations", truth, "--predictions", predicted, "--dataset"
    result = json.loads(hoi(*command, "hico-det", "--json"))
    assert (result["full"], result["rare"], result["non_rare"]) == (50, 0, 100)
    assert "not of v-coco" in hoi(*command, "v-coco", fails=True)


def test_a_training_file_tells_the_rare_classes(score, tmp_path):
    (tmp_path / "t").mkdir()
    pairs = [("hold", HUMAN, CUP)] * 9 + [("wash", HUMAN, CUP)] * 10
    training = annotations(tmp_path / "t", {"t": pairs})
    result = score({"a": pairs[8:10]}, {"a": [hold(1)]}, training_annotations=training)
    assert (result["rare"], result["non_rare"]) == (100, 0)


def test_intervals_lie_around_the_estimate(score):
    truth = {str(number): ONE["a"] for number in range(20)}
    result = score(truth, {name: [hold(1)] for name in [*truth][:10]}, intervals=True)
    low, high = result["intervals"]["full"]
    assert 20 < low < result["full"] < high < 90


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ({"a": [hold(1) | {"verb": "holds"}]}, "line 1: .* no verb 'holds'; did you mean hold"),
        ({"a": [hold(1, human=[1, 2, 3])]}, r"line 1: triplets\[0\].human_box"),
        ({"z": []}, "no line for any image"),
    ],
)
def test_a_bad_prediction_is_named(score, predicted, message):
    with pytest.raises(UserError, match=message):
        score(ONE, predicted)


def test_the_real_annotations_score_100_against_themselves(data):
    dataset = read_dataset(data / "hicodet/instances_test2015.json", DataSettings())
    scores = Scores(dataset, dataset.triplets)
    assert (len(dataset.names), len(dataset.triplets)) == (9658, 33405)
    assert [*scores.class_counts().values()] == [600, 138, 462] * 2
    assert min(scores.metrics().values()) > 99.9
