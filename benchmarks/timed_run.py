"""Watches the real `hoi run` from outside, and makes long footage for it quickly."""

import itertools
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import av

POLL_S = 0.02


@dataclass(frozen=True)
class Sample:
    time_s: float
    frames: int
    resident_mb: float
    peak_mb: float


@dataclass(frozen=True)
class Run:
    samples: list[Sample]
    """One for each time that frames.jsonl was seen to have grown."""
    people_a_frame: float

    @property
    def fps(self) -> float:
        """From the first result to the last, so without start-up."""
        first, last = self.samples[0], self.samples[-1]
        return (last.frames - first.frames) / max(last.time_s - first.time_s, POLL_S)


def timed_run(source: Path, *options: str) -> Run:
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        results = Path(out, "frames.jsonl")
        command = [sys.executable, "-m", "hoi_bringup", "run", source, f"--out={out}", *options]
        samples, frames, people, offset, memory = [], 0, 0, 0, (0.0, 0.0)
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log) as process:
            while process.returncode is None:
                time.sleep(POLL_S)
                memory = _memory_mb(process.pid) or memory
                process.poll()
                if results.exists() and results.stat().st_size > offset:
                    with results.open("rb") as file:
                        file.seek(offset)
                        offset += len(new := file.read())
                    frames, people = frames + new.count(b"\n"), people + new.count(b'"posture"')
                    samples.append(Sample(time.perf_counter() - started, frames, *memory))
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
    return Run(samples, people / frames)


def _memory_mb(pid: int) -> tuple[float, ...]:
    """Resident now and at most; empty once the process has ended."""
    status = Path(f"/proc/{pid}/status").read_text()
    return tuple(int(kb) * 1024 / 1e6 for kb in re.findall(r"Vm(?:HWM|RSS):\s*(\d+)", status))[::-1]


def repeated(video: Path, times: int) -> Path:
    """The video played `times` over, without encoding it again."""
    path = video.with_stem(f"{video.stem}_{times}")
    with av.open(str(video)) as template, av.open(str(path), "w") as longer:
        stream = longer.add_stream_from_template(template.streams.video[0])
        for turn in range(times):
            with av.open(str(video)) as source:
                shift = turn * source.streams.video[0].duration
                for packet in itertools.takewhile(lambda each: each.size, source.demux(video=0)):
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    longer.mux(packet)
    return path
