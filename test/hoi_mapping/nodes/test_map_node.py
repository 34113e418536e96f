import signal
import threading
from datetime import UTC, datetime
from functools import partial

import av
import numpy as np
import pytest

pytest.importorskip("rclpy")

from hoi_msgs import srv
from nav_msgs.msg import OccupancyGrid

from bag_writing import camera_messages, write_bag
from fused_people import NINE_S, ZONES, cell_at, person, record_morning, room, stay
from fusion_feed import Feed
from graph import stored_episodes, wait_until
from hoi_mapping.nodes.map_node import MapNode, MapNodeSettings, _recording
from hoi_mapping.nodes.messages.rasters import decode_raster, encode_raster
from hoi_mapping.store import occupancy
from hoi_mapping.store.reader import read_store
from hoi_mapping.store.recorder import Recorder
from hoi_mapping.store.recordings import Origin, identify
from hoi_perception.nodes.base.pubsub import LATCHED
from hoi_perception.nodes.messages.fields import stamp
from hoi_perception.records import Frame
from hoi_perception.settings import SourceSettings
from hoi_perception.sources.open import open_source
from hoi_perception.util.stamps import seconds


def test_the_services_answer_from_a_continued_store(graph, tmp_path):
    store = record_morning(tmp_path / "space.db")
    assert graph.host(MapNode({"store": store, "zones": ZONES}, context=graph.context))
    unseen = graph.call(srv.HappeningNow, "/hoi/happening_now")
    assert (unseen.success, "no camera" in unseen.message) == (False, True)

    later_s = NINE_S + 86400
    Feed(graph, person(7, (8, 4), "reading", later_s), person(8, None), start_s=later_s)
    reader, idler = wait_until(
        lambda: graph.call(srv.HappeningNow, "/hoi/happening_now").rows, "people"
    )
    assert (reader.person, reader.verb, list(reader.zones)) == (7, "reading", ["lounge"])
    assert (idler.verb, list(idler.zones)) == ("", [])

    morning = {"since": stamp(NINE_S), "until": stamp(NINE_S + 7200)}
    [call] = graph.call(srv.PastEpisodes, "/hoi/past_episodes", zone="lounge", **morning).rows
    assert (call.verb, seconds(call.start), seconds(call.end)) == (
        "calling",
        NINE_S + 600,
        NINE_S + 1200,
    )
    assert len(graph.call(srv.PastEpisodes, "/hoi/past_episodes", zone="lounge").rows) == 2
    places = graph.call(srv.UsualPlaces, "/hoi/usual_places", activity="calling").rows
    assert [place.duration_s for place in places] == [600, 300]
    hours = graph.call(srv.ZoneUse, "/hoi/zone_use", zone="desks", **morning).rows
    assert [seconds(hour.start) for hour in hours] == [NINE_S, NINE_S + 3600]
    answer = graph.call(srv.Occupancy, "/hoi/occupancy", by="total", **morning)
    assert [(row.zone, row.peak, row.occupied_s) for row in answer.rows] == [
        ("desks", 1, 5400),
        ("lounge", 1, 601),
        ("(whole site)", 2, 5400),
    ]
    assert answer.message == "cameras were running for 75% of this period"
    [visit] = graph.call(srv.Visits, "/hoi/visits", zone="lounge", **morning).rows
    assert (visit.person, visit.duration_s) == (2, 601)
    misspelt = graph.call(srv.HappeningNow, "/hoi/happening_now", activity="drinkng")
    assert (misspelt.success, "did you mean 'drinking'" in misspelt.message) == (False, True)
    assert "did you mean 'desks'" in graph.call(srv.ZoneUse, "/hoi/zone_use", zone="desk").message


def test_a_slow_answer_holds_up_nothing_else(graph, tmp_path, monkeypatch):
    asked, may_answer = threading.Event(), threading.Event()

    def slowly(*_):
        asked.set()
        may_answer.wait(60)
        return iter(())

    monkeypatch.setattr(occupancy, "days", slowly)
    assert graph.host(
        MapNode({"store": tmp_path / "space.db", "zones": ZONES}, context=graph.context)
    )
    client = graph.probe.create_client(srv.ZoneUse, "/hoi/zone_use")
    assert client.wait_for_service(30)
    answer = client.call_async(srv.ZoneUse.Request())
    assert asked.wait(30)
    Feed(graph, person(1, (1, 1)), start_s=NINE_S)
    wait_until(lambda: graph.call(srv.HappeningNow, "/hoi/happening_now").rows, "people")
    assert not answer.done()
    may_answer.set()
    wait_until(answer.done, "the answer")
    assert answer.result().success


def test_a_launch_knows_a_recording_as_a_run_does(tmp_path):
    frames = [Frame("a", 0, 0.0, np.zeros((8, 8, 3), np.uint8))]
    bag = write_bag(
        tmp_path / "bag", [*camera_messages(frames, "/a"), *camera_messages(frames, "/b")]
    )
    with open_source(str(bag), SourceSettings(topic="b/image_raw")) as source:
        run = identify([Origin.of(str(bag), source)])
    file = next(bag.glob("*.mcap"))
    other, same = (
        _recording(MapNodeSettings(recording=[file], recording_topics=[f"/{name}/image_raw"]))
        for name in "ab"
    )
    assert other.fingerprint != same.fingerprint == run.fingerprint

    with av.open(video := tmp_path / "dated.mp4", "w") as container:
        container.metadata["creation_time"] = "2024-05-06T07:08:09Z"
        stream = container.add_stream("mpeg4", rate=10, width=16, height=16)
        container.mux([*stream.encode(av.VideoFrame(16, 16, "yuv420p")), *stream.encode()])
    with Recorder(
        tmp_path / "space.db", _recording(MapNodeSettings(recording=[video]))
    ) as recorder:
        stay(recorder, NINE_S, NINE_S + 2)  # A launch stamps a video with the present.
    with read_store(tmp_path) as store:
        assert store.span()[0] == datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC).timestamp()


def test_layers_and_the_floor_plan_are_published(graph, tmp_path):
    store = record_morning(tmp_path / "space.db", call="on the phone!")
    assert graph.host(MapNode({"store": store}, context=graph.context))
    layers = graph.collect(OccupancyGrid, "/hoi/layers/on_the_phone", LATCHED)
    plans = graph.collect(OccupancyGrid, "/hoi/floor_plan", LATCHED)
    layer = decode_raster(wait_until(layers.copy, "the layer")[0])
    assert cell_at(layer, (8.1, 1.1)) > 90 > cell_at(layer, (5.1, 5.1)) > cell_at(layer, (6.5, 3))
    assert not decode_raster(wait_until(plans.copy, "the plain grid")[0]).cells.any()

    floor = room(size_m=(12, 7))
    publisher = graph.probe.create_publisher(OccupancyGrid, "/map", LATCHED)
    publisher.publish(encode_raster(floor, graph.probe))
    wait_until(lambda: decode_raster(plans[-1]).grid == floor.grid, "the map")

    def is_stored():
        with read_store(store) as opened:
            return opened.floor().grid == floor.grid

    wait_until(is_stored, "the store to hold the map")


def test_a_killed_node_comes_back_to_the_same_open_episode(graph, tmp_path):
    Feed(graph, person(1, (1, 1), "calling", NINE_S), start_s=NINE_S)

    stored = partial(stored_episodes, tmp_path)
    first = graph.nodes("map")
    wait_until(stored, "the open episode")
    first.stop(signal.SIGKILL)
    [before] = stored()
    graph.nodes("map")
    wait_until(lambda: stored()[-1][5] > before[5], "the episode to go on")
    assert [episode[1:5] for episode in stored()] == [(1, "calling", "cell phone", NINE_S)]
