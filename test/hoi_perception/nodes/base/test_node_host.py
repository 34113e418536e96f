import threading

from hoi_perception.nodes.base.managed_node import JOIN_TIMEOUT_S, ManagedNode
from hoi_perception.nodes.base.node_host import NodeHost
from hoi_perception.nodes.base.worker import run_in_thread
from hoi_perception.settings import Settings


def test_nodes_that_are_stuck_in_inference_share_one_wait(graph, monkeypatch):
    may_end, waits_s, join = threading.Event(), [], threading.Thread.join

    class Stuck(ManagedNode[Settings]):
        kind, settings_type = "stuck", Settings

        def activate(self):
            run_in_thread(self, lambda _: may_end.wait())

    host = NodeHost([Stuck(namespace=f"/camera{n}", context=graph.context) for n in range(8)])
    assert host.start()
    with monkeypatch.context() as patch:
        patch.setattr(
            threading.Thread, "join", lambda *both: (waits_s.append(both[1]), join(*both))
        )
        host.stop()
    may_end.set()
    assert len(waits_s) == 8
    assert sum(waits_s) <= JOIN_TIMEOUT_S
