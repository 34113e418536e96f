"""Describes the processor, and can limit the libraries to AVX2."""

import os
import platform
import re
from pathlib import Path

_NOTABLE_FLAGS = (
    "avx2",
    "avx_vnni",
    "avx512f",
    "avx512_vnni",
    "avx512_bf16",
    "amx_int8",
    "asimddp",
)


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def description() -> str:
    facts = Path("/proc/cpuinfo").read_text()
    name = re.search(r"^model name\s*: (.*)", facts, re.MULTILINE)
    flags = ", ".join(flag for flag in _NOTABLE_FLAGS if flag in facts.split())
    return f"{core_count()} cores of {name[1] if name else platform.machine()} ({flags})"


def limit_to_avx2() -> None:
    """Works for OpenVINO and PyTorch if neither has been imported. MediaPipe has no such switch."""
    for switch in "OV_CPU_MAX_ISA", "ONEDNN_MAX_CPU_ISA", "MKL_ENABLE_INSTRUCTIONS":
        os.environ[switch] = "AVX2"
    os.environ["ATEN_CPU_CAPABILITY"] = "avx2"
