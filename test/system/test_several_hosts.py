"""Hosts are network namespaces on a switch of their own, each with its own shared memory."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from graph import wait_until

HOSTS = ("left", "right", "central")
OPEN = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
NODES = sys.executable, "-m", "hoi_bringup.nodes.main"
SNOOPER = """
import time, rclpy
rclpy.init()
node = rclpy.create_node("snooper")
while True:
    print(node.get_node_names(), flush=True)
    time.sleep(0.2)
"""


class Network:
    def __init__(self, folder):
        self._folder = folder
        self.spaces = {host: f"hoi-test-{os.getpid()}-{host}" for host in ("switch", *HOSTS)}

    def ip(self, host, words):
        command = ["ip", "-n", self.spaces[host], *words.split()]
        return subprocess.run(command, check=True, capture_output=True).stdout

    def connect(self):
        self.ip("switch", "link add bridge0 up type bridge mcast_snooping 0")
        for host in HOSTS:
            self.ip("switch", f"link add name {host} type veth peer eth0 netns {self.spaces[host]}")
            self.ip("switch", f"link set dev {host} master bridge0 up")
            self.ip(host, "link set eth0 addrgenmode none")  # No IPv6 chatter.
            self.ip(host, f"address add {self.address(host)}/24 dev eth0")
            for words in ("link set lo up", "link set eth0 up", "route add default dev eth0"):
                self.ip(host, words)

    def address(self, host):
        return f"192.0.2.{HOSTS.index(host) + 1}"

    def on(self, host):
        memory = self._folder / f"shm-{host}"
        memory.mkdir(exist_ok=True)
        script = 'mount --bind "$0" /dev/shm && exec "$@"'
        return "ip", "netns", "exec", self.spaces[host], "sh", "-c", script, memory

    def link_bytes(self, host, directions=("rx", "tx")):
        [link] = json.loads(self.ip(host, "-json -stats link show eth0"))
        return sum(link["stats64"][direction]["bytes"] for direction in directions)


@pytest.fixture
def network(tmp_path):
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("making network namespaces needs root and iproute2")
    network = Network(tmp_path)
    try:
        for name in network.spaces.values():
            made = subprocess.run(["ip", "netns", "add", name], capture_output=True, text=True)
            if made.returncode:
                pytest.skip(f"this machine allows no network namespaces: {made.stderr.strip()}")
        network.connect()
        yield network
    finally:
        for name in network.spaces.values():
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


def records(path):
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def test_two_edge_hosts_and_a_central_one(network, graph, data):
    clip, site, out = (
        data / "clips" / "subject3_adl20.mp4",
        graph.folder / "site.yaml",
        graph.folder,
    )
    cameras = {host: {"source": str(clip)} for host in HOSTS[:2]}
    site.write_text(json.dumps({"cameras": cameras, "fusion": {"same_scene": True}}))
    for host in HOSTS[:2]:
        graph.launch(
            "site", network.on(host), OPEN, site=site, cameras=host, central="none", loop=True
        )
    central = graph.launch("site", network.on("central"), OPEN, site=site, cameras="none", out=out)

    def frames(host):
        return [frame for frame in records(out / "frames.jsonl") if frame["source"] == host]

    def wait_for_frames(host, count):
        target = len(frames(host)) + count
        wait_until(lambda: time.sleep(0.2) or len(frames(host)) >= target, f"frames from {host}")

    def are_one_person():
        people = [frames(host)[-1]["people"] for host in HOSTS[:2]]
        ids = {person.get("fused_id") for each in people for person in each}
        return all(people) and len(ids) == 1 and None not in ids

    for host in HOSTS[:2]:
        wait_for_frames(host, 30)
    wait_until(are_one_person, "the two views to be fused")

    start_s, count, link_bytes = time.monotonic(), len(frames("left")), network.link_bytes("left")
    wait_for_frames("left", 75)
    link_bytes, count = network.link_bytes("left") - link_bytes, len(frames("left")) - count
    rate = link_bytes / (time.monotonic() - start_s)
    print(f"{link_bytes / count:.0f} bytes a frame, {rate / 1000:.1f} kB/s")
    assert rate < 100_000
    assert link_bytes / count < 100_000 / 30, "too much at 30 Hz, or there are pixels in it"

    network.ip("switch", "link set dev left nomaster")
    central.wait_for_text("left: timed out")
    wait_for_frames("right", 15)
    network.ip("switch", "link set dev left master bridge0")
    wait_for_frames("left", 30)
    wait_until(are_one_person, "the two views to be fused again")


def test_by_default_nothing_leaves_the_host_or_gets_in(network, graph):
    private = graph.run(*network.on("left"), *NODES, "fusion")
    neighbour = graph.run(*network.on("left"), sys.executable, "-c", SNOOPER)
    neighbour.wait_for_text("fusion")
    neighbour.stop()
    assert network.link_bytes("left", ["tx"]) == 0
    sockets = Path(f"/proc/{private.process.pid}/net/udp").read_text().splitlines()[1:]
    assert {line.split()[1].partition(":")[0] for line in sockets} == {"0100007F"}

    graph.run(*network.on("left"), *NODES, "markers", **OPEN)
    peers = {"ROS_STATIC_PEERS": network.address("left")}
    stranger = graph.run(*network.on("right"), sys.executable, "-c", SNOOPER, **OPEN, **peers)
    wait_until(lambda: stranger.output.count("markers") > 10, "the node that was opened up")
    assert "fusion" not in stranger.output


def test_the_profile_for_drivers_respects_the_localhost_range(network, graph):
    profile = Path(__file__).parents[2] / "config" / "fastdds.xml"
    graph.run(*network.on("left"), *NODES, "fusion", FASTRTPS_DEFAULT_PROFILES_FILE=str(profile))
    graph.run(*network.on("left"), sys.executable, "-c", SNOOPER).wait_for_text("fusion")
    assert network.link_bytes("left", ["tx"]) == 0
