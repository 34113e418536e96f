import subprocess
import sys

import numpy as np
import pytest

from hoi_bringup.bench import footage, hardware, timing
from hoi_perception.sources.open import open_source
from video_writing import write_video


def test_footage_of_any_shape_and_rate_becomes_640x480_at_30_fps(tmp_path):
    levels = [0, 50, 100, 150, 200]
    tall = [np.full((320, 180, 3), level, dtype=np.uint8) for level in levels]
    clip = write_video(tmp_path / "tall.mp4", tall, [index / 15 for index in range(5)])
    footage.write_video(tmp_path / "out.mp4", footage.there_and_back(footage.images(clip, 9), 12))
    with open_source(str(tmp_path / "out.mp4")) as source:
        frames = list(source)
    assert {frame.size for frame in frames} == {(640, 480)}
    assert frames[-1].time_s == pytest.approx(11 / 30, abs=1e-3)
    shown = [round(frame.image[240, 320, 0] / 50) for frame in frames]
    assert shown == [0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 3, 3]


def test_the_table_gives_medians_ranges_and_ratios():
    results = {"slow": timing.Result([9, 10, 50], 1), "quick": timing.Result([30, 25, 31], 0.5)}
    cells = [cell.strip() for cell in timing.table(results, ["slow"]).splitlines()[-1].split("|")]
    assert cells[1:-1] == ["quick", "30.0", "25.0 to 31.0", "3.00", "50%"]


def test_all_four_pipelines_run_and_find_the_person(data, monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "PASSIVE")  # PyTorch crawls on a busy machine otherwise.
    pytest.importorskip("mediapipe")
    yolo = data / "models" / "yolo11n_int8_openvino_model"
    clip = data / "clips" / "subject1_fall15.mp4"
    command = [sys.executable, "-m", "hoi_bringup", "bench", clip, f"--yolo={yolo}"]
    printed = subprocess.check_output([*command, "--seconds=0.2", "--rounds=1"], text=True)
    rows = [line.split("|")[1:-1] for line in printed.splitlines() if line.startswith("|")][2:]
    assert {row[0].strip(): row[-1].strip() for row in rows} == dict.fromkeys(
        ["paper recipe", "tuned peer", "hoi", "hoi --every-frame"], "100%"
    )
    assert "untrained" in printed


@pytest.mark.skipif("avx2" not in hardware.description(), reason="the processor has no AVX2")
def test_the_avx2_limit_reaches_openvino():
    script = """
from hoi_bringup.commands.bench import hardware
hardware.limit_to_avx2()
from hoi_perception.networks.runtime import ops, ov
import numpy as np
x = ops.parameter([1, 16, 32, 32])
y = ops.convolution(x, np.ones((16, 16, 3, 3), "f"), [1, 1], [0, 0], [0, 0], [1, 1])
for node in ov.compile_model(ov.Model([y], [x]), "CPU").get_runtime_model().get_ops():
    print(node.get_rt_info()["primitiveType"].astype(str))
"""
    kernels = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "avx2" in kernels
    assert "avx512" not in kernels
