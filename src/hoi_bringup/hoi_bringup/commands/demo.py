"""`hoi demo`."""

from pathlib import Path
from typing import Annotated

import typer

from hoi_bringup.demo.plan import demo_plan
from hoi_bringup.launching.launcher import run_plan
from hoi_bringup.launching.server import ServerSettings
from hoi_bringup.ros_installation import require_ros

_INTRODUCTION = """\
A ROS 2 graph watches a made-up office and steers a simulated robot. Its cameras:
  lab             the real models on real pixels: a calibrated clip, slowed down (Pose2Sim, BSD-3)
  replay_call     replays of this product's own results on two clips, with no pixels and an
  replay_reading  assumed camera pose (GMDCSA-24 by Ekram Alam and others, MIT)
"""


def command(
    out: Annotated[
        Path, typer.Option(help="Folder for the results. Earlier ones move to OUT/earlier.")
    ] = Path("hoi_out/demo"),
    ui: Annotated[
        bool, typer.Option("--ui", help="Keep it running in the browser page, until Ctrl-C.")
    ] = False,
    *,
    server: ServerSettings,
) -> None:
    require_ros()
    print(_INTRODUCTION, flush=True)
    run_plan(demo_plan(out, server if ui else None))
    # Imported here, so that it does not hold up the first result.
    from hoi_mapping.outputs.report.page import write_report

    write_report(out / "space.db", out / "report.html")
    print(f"\nOpen {out / 'report.html'} for the floor plan. The data is beside it.")
