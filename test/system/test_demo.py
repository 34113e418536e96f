import json
import sys


def test_the_demo_sees_real_pixels_tells_the_robot_and_reports(graph):
    out = graph.folder / "demo"
    demo = graph.run(sys.executable, "-m", "hoi_bringup", "demo", "--out", out)
    assert demo.wait() == 0
    for text in ("seen by lab", "starts calling", "starts reading", "away from person", "Approach"):
        assert text in demo.output
    assert "Traceback" not in demo.output
    events = [json.loads(line) for line in (out / "events.jsonl").read_text().splitlines()]
    assert {event["verb"] for event in events if event["position"]} >= {"calling", "reading"}
    assert "calling" in (out / "report.html").read_text().lower()
