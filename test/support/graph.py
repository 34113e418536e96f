"""Starts ROS 2 graphs for tests, and looks at them from outside, over DDS."""

import itertools
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

DEADLINE_S = 180
_domains = itertools.count(os.getpid())


def wait_until(condition, what):
    deadline_s = time.monotonic() + DEADLINE_S
    while not (result := condition()):
        assert time.monotonic() < deadline_s, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def is_running(pid):
    with suppress(OSError):
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    return False


def stored_episodes(out):
    from hoi_mapping.store.reader import read_store
    from hoi_perception.util.errors import UserError

    with suppress(UserError), read_store(out) as store:
        return list(store.episodes())
    return []


def episode_lines(out):
    """With those that a restarted recorder has moved aside."""
    texts = (file.read_text() for file in out.rglob("events.jsonl"))
    return [json.loads(line) for text in texts for line in text.split("\n")[:-1]]


class Program:
    """A process whose output goes to a file. It is interrupted when the test ends."""

    def __init__(self, command, environment, folder):
        self._log = folder / f"output-{time.monotonic_ns()}.txt"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                list(map(str, command)),
                env=environment,
                cwd=folder,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    @property
    def output(self):
        return self._log.read_text()

    def children(self):
        pid = self.process.pid
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))

    def process_of(self, kind):
        """The id of the launch's process that has that node, if it is running."""
        for pid in self.children():
            with suppress(OSError):
                words = Path(f"/proc/{pid}/cmdline").read_text().partition("--ros-args")[0]
                if kind in {word.rpartition("/")[2] for word in words.split("\0")}:
                    return pid
        return None

    def wait(self):
        return self.process.wait(DEADLINE_S)

    def wait_for_text(self, text):
        wait_until(lambda: text in self.output or self.process.poll() is not None, repr(text))
        assert text in self.output

    def stop(self, number=signal.SIGINT):
        self.process.send_signal(number)
        try:
            return self.wait()
        finally:
            self.process.kill()  # One that hangs must not haunt a later test's domain.
            print(self.output)


class Graph:
    """A ROS domain of its own, kept on this host."""

    def __init__(self, folder, resources):
        self.folder, self._resources = folder, resources
        self.domain = 10 + next(_domains) % 30
        self.environment = os.environ | {
            "ROS_DOMAIN_ID": str(self.domain),
            "ROS_LOG_DIR": str(folder / "log"),
        }
        self.context = self._open_context()
        self.probe = self._open_probe()

    def run(self, *command, **variables):
        program = Program(command, self.environment | variables, self.folder)
        self._resources.callback(program.stop)
        return program

    def launch(self, name, prefix=(), variables=None, **arguments):
        words = [f"{key}:={value}" for key, value in arguments.items()]
        command = *prefix, sys.executable, "-m", "hoi_bringup", "launch", name, *words
        return self.run(*command, **(variables or {}))

    def nodes(self, *kinds, **parameters):
        """What `ros2 run hoi_bringup nodes` does."""
        words = [word for key, value in parameters.items() for word in ("-p", f"{key}:={value}")]
        command = sys.executable, "-m", "hoi_bringup.nodes.main", *kinds, "--ros-args", *words
        return self.run(*command)

    def host(self, *nodes):
        """Runs nodes in this process. They must be made with `context=graph.context`."""
        from hoi_perception.nodes.base.node_host import NodeHost

        host = NodeHost(nodes)
        self._resources.callback(host.stop)
        is_started = host.start()
        self._resources.enter_context(_spinning(host.executor))
        return is_started

    def collect(self, message_type, topic, qos=1000):
        """A list that grows with the topic's messages."""
        messages = []
        self.probe.create_subscription(message_type, topic, messages.append, qos)
        return messages

    def statuses(self):
        """Each node's latest diagnostic status, by its full name."""
        from diagnostic_msgs.msg import DiagnosticArray

        latest = {}
        self.probe.create_subscription(
            DiagnosticArray,
            "/diagnostics",
            lambda array: latest.update({status.name: status for status in array.status}),
            100,
        )
        return latest

    def call(self, service_type, name, **fields):
        client = self.probe.create_client(service_type, name)
        wait_until(client.service_is_ready, name)
        future = client.call_async(service_type.Request(**fields))
        wait_until(future.done, f"an answer from {name}")
        return future.result()

    def parameter(self, node, name):
        from rcl_interfaces.srv import GetParameters
        from rclpy.parameter import parameter_value_to_python

        [value] = self.call(GetParameters, f"{node}/get_parameters", names=[name]).values
        return parameter_value_to_python(value)

    def _open_context(self):
        from rclpy import Context

        context = Context()
        context.init(args=[], domain_id=self.domain)
        self._resources.callback(context.try_shutdown)
        return context

    def _open_probe(self):
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.node import Node

        probe = Node("probe", context=self.context)
        self._resources.callback(probe.destroy_node)
        executor = SingleThreadedExecutor(context=self.context)
        executor.add_node(probe)
        self._resources.enter_context(_spinning(executor))
        return probe


@contextmanager
def _spinning(executor):
    stopped = threading.Event()

    def spin():
        while not stopped.is_set():
            executor.spin_once(0.1)

    thread = threading.Thread(target=spin)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


@pytest.fixture
def graph(tmp_path, monkeypatch):
    pytest.importorskip("rclpy")
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.delenv("ROS_STATIC_PEERS", raising=False)
    with ExitStack() as resources:
        yield Graph(tmp_path, resources)
