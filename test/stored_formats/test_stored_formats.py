"""Files as each format version wrote them. They are never remade: a new version adds a folder."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
import zlib
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from drawn_people import body, scene
from fused_people import person, stay
from hoi_mapping.store import queries
from hoi_mapping.store.occupancy import past_visits, zone_occupancy, zone_use
from hoi_mapping.store.reader import ALWAYS, read_store
from hoi_mapping.store.recorder import Recorder
from hoi_perception.classes import Label
from hoi_perception.learning.teaching.teach import teach
from hoi_perception.learning.training.samples import Sample
from hoi_perception.networks.siglip.embedder import FINGERPRINT
from hoi_perception.pain.model.checkpoint import EagerPain
from hoi_perception.stages.classification.logistic.model import load_model
from hoi_perception.stages.classification.logistic.scoring import PersonScorer
from hoi_perception.stages.features.stage import FeatureStage
from hoi_perception.util.errors import UserError

HERE = Path(__file__).parent
NINE_S = datetime(2026, 3, 9, 9, tzinfo=UTC).timestamp()


def test_store_1_is_read_whole_and_goes_on(tmp_path):
    path = Path(shutil.copy(HERE / "store_1/space.db", tmp_path))
    with Recorder(path) as recorder:
        stay(recorder, NINE_S + 9000, NINE_S + 9010, person(1, (8, 2), "reading", NINE_S + 9000))
    with read_store(path) as store:
        episodes = queries.past_episodes(store, ALWAYS)
        assert [(e.verb, e.start_s - NINE_S, e.end_s - NINE_S, e.zones) for e in episodes] == [
            ("working", 0, 5400, ("desks",)),
            ("calling", 600, 1200, ("lounge",)),
            ("calling", 4200, 4500, ()),
            ("reading", 9000, 9010, ("lounge",)),
        ]
        (desk,) = queries.usual_places(store, ALWAYS, activity="working")
        assert (desk.x_m, desk.y_m, desk.duration_s) == pytest.approx((2.125, 3.125, 5400))
        assert store.floor().cells.shape == (120, 200)


def contents_1(path):
    """What schema 1 recorded."""
    tables = {"runs": 5, "counted_runs": 5, "episodes": 9, "dwell": 5}
    with closing(sqlite3.connect(path)) as store:
        assert store.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return [[row[:n] for row in store.execute(f"SELECT * FROM {t}")] for t, n in tables.items()]


def test_what_store_1_never_recorded_is_unknown(tmp_path):
    path = Path(shutil.copy(HERE / "store_1/space.db", tmp_path))
    with read_store(path) as store:
        rows = list(zone_occupancy(store, ALWAYS, by="total"))
        desks, lounge = zone_use(store, ALWAYS, by="total")
    assert [(row.peak, row.visits) for row in rows] == [(None, None)] * 3
    assert np.isnan([(row.mean, row.occupied_s, row.watched_s) for row in rows]).all()
    assert (desks.duration_s, lounge.duration_s) == pytest.approx((5400, 600), abs=1)
    assert np.isnan(desks.watched_s)


DYING_MIGRATION = """
import itertools, os, shutil, sqlite3, sys
from pathlib import Path
from hoi_mapping.store.summaries import catch_up

connect = sqlite3.connect
for last in itertools.count(0, 11):
    path = Path(shutil.copy(sys.argv[1], f"{last}.db"))
    if os.fork():
        if os.wait()[1] != 9:
            break
        continue
    count = itertools.count()

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA cache_size = 1")  # So that half-done work reaches the disk.
        connection.set_trace_callback(lambda _: next(count) == last and os.kill(os.getpid(), 9))
        return connection

    sqlite3.connect = traced
    catch_up(path)
    os._exit(0)
"""


def test_the_migration_of_store_1_survives_being_killed(tmp_path):
    original = shutil.copy(HERE / "store_1/space.db", tmp_path / "original")
    subprocess.run([sys.executable, "-c", DYING_MIGRATION, original], cwd=tmp_path, check=True)
    versions = set()
    for path in tmp_path.glob("*.db"):
        with closing(sqlite3.connect(path)) as store:
            versions.add(store.execute("PRAGMA user_version").fetchone()[0])
        Recorder(path).close()
        assert contents_1(path) == contents_1(original)
        with read_store(path) as store:
            assert store.select(
                "SELECT sum(duration_s) FROM zone_use WHERE activity = 'presence'"
            ) == [(6001,)]
            assert store.floor().cells.shape == (120, 200)
    assert versions == {1, 2}


def test_store_1_is_left_alone_while_its_release_records(tmp_path):
    path = Path(shutil.copy(HERE / "store_1/space.db", tmp_path))
    now = {"received_s": time.time() + 4, "cameras": ["a"], "people": []}
    with closing(sqlite3.connect(path)) as store, store:
        store.execute("UPDATE documents SET json = ? WHERE name = 'now'", [json.dumps(now)])
    before = path.read_bytes()
    with pytest.raises(UserError, match="older release is still recording"):
        Recorder(path)
    with read_store(path) as store:
        assert len(list(queries.past_episodes(store, ALWAYS))) == 3
    assert path.read_bytes() == before


def test_a_urls_secret_leaves_store_1(tmp_path):
    path = Path(shutil.copy(HERE / "store_1/space.db", tmp_path))
    with closing(sqlite3.connect(path)) as store, store:
        store.execute("UPDATE runs SET recording = 'e3b0http://door/a.mp4?loginpas=hunter2'")
    Recorder(path).close()
    assert b"hunter2" not in path.read_bytes()


@pytest.mark.parametrize("is_summarised", [True, False])
def test_store_2_is_read_whole(tmp_path, is_summarised):
    """A recording in which only the desks were in view, then a live run on a remade map."""
    path = Path(shutil.copy(HERE / "store_2/space.db", tmp_path))
    with closing(sqlite3.connect(path)) as store, store:
        store.execute("INSERT INTO stale_days SELECT day FROM days WHERE NOT ?", [is_summarised])
    with read_store(path) as store:
        rows = zone_occupancy(store, ALWAYS, by="total")
        assert [(r.peak, r.occupied_s, r.watched_s) for r in rows] == [
            (2, 60, 90),
            (1, 30, 30),
            (2, 90, 90),
        ]
        visits = past_visits(store, ALWAYS, "desks")
        assert [(v.person, v.start_s - NINE_S, v.duration_s) for v in visits] == [
            (1, 0, 60),
            (2, 0, 60),
        ]
        assert [row.duration_s for row in zone_use(store, ALWAYS, by="total")] == [120, 30]
        assert [(e.verb, e.zones, e.cameras) for e in queries.past_episodes(store, ALWAYS)] == [
            ("working", ("desks",), ("a",)),
            ("calling", ("lounge",), ("a",)),
        ]
        assert [store.floor(number).grid.origin_map for number in (1, 2)] == [(0, 0), (-6, 0)]


def test_model_1_scores_as_it_did_and_learns_on(tmp_path):
    folder = shutil.copytree(HERE / "model_1", tmp_path / "model")
    model = load_model(folder)
    waver = FeatureStage().process(scene(body(left_hand_m=(0.3, -0.95)))).people[0]
    seen = PersonScorer(model.geometry_only).score(waver)
    assert (seen.posture, seen.interactions[0].verb) == ("standing", "waving")
    scores = [0.0017, 0.0111, 0.0036, 0.0043, 0.0003, 0.0025, 0.0014, 0.7783]
    assert [each.score for each in seen.candidates] == pytest.approx(scores, abs=2e-4)
    assert model.variant(FINGERPRINT) is model.with_appearance
    shown = [Sample(waver, True, "again", time_s) for time_s in range(5)]
    outcome = teach(Label("waving"), shown, model, folder)
    assert (outcome.examples, outcome.counter_examples) == (15, 10)


def test_model_2_keeps_its_fading_time():
    variant = load_model(HERE / "model_2").geometry_only
    waver, idler = (
        FeatureStage().process(scene(each)).people[0]
        for each in (body(left_hand_m=(0.3, -0.95)), body())
    )
    scorer = PersonScorer(variant)
    scores = [scorer.score(each, 1.0).candidates[0].score for each in (waver, idler)]
    assert scores == pytest.approx([0.7783, 0.3367], abs=2e-4)
    assert not variant.needs_objects and variant.heads[0].uncorrected_weights is not None


def test_pain_checkpoint_1_computes_what_it_did(tmp_path):
    """A real one is 120 MB, so its names and shapes are kept, and filled with a pattern."""

    def pattern(name, shape):
        waves = np.sin(zlib.crc32(name.encode()) + np.arange(np.prod(shape)) ** 1.5).reshape(shape)
        is_gain = len(shape) == 1 and name.endswith(("weight", "running_var"))
        return (waves / (np.prod(shape[1:]) ** 0.5 if shape[1:] else 10) + is_gain).astype("f")

    rows = map(str.split, (HERE / "pain_1/tensors.txt").read_text().splitlines())
    tensors = {name: pattern(name, [*map(int, shape)]) for name, *shape in rows}
    card = (HERE / "pain_1/card.json").read_text()
    save_file(tensors, tmp_path / "model.safetensors", {"card": card})
    image = (np.arange(96 * 128 * 3) % 251).astype(np.uint8).reshape(96, 128, 3)
    joints = np.column_stack([np.arange(33) * 3, np.arange(33) * 2, np.ones(33)])
    outputs = EagerPain(tmp_path).run(image, joints[None])
    first_query = np.concatenate([part[0].ravel()[:2] for part in outputs])
    then = [0.00704, 0.14284, 0.01867, 0.53188, 0.15165, 0.53647, 0.48612, 0.56895, 0.51085]
    assert first_query == pytest.approx(then, abs=1e-3)
