"""A process of nodes: those that the plan hands it, or `ros2 run hoi_bringup nodes KIND...`."""

import os
import sys

from hoi_bringup.interrupts import exit_on_interrupt


def main() -> None:
    with exit_on_interrupt():
        # Imported here, so that Ctrl-C is already handled while it loads.
        from hoi_bringup.nodes.process import run

        code = run(sys.argv)
        sys.stderr.flush()
        os._exit(code)  # Does not wait for a thread that is in inference.


if __name__ == "__main__":
    main()
