"""The `hoi` command.

Each `commands/NAME.py` defines `command`, or a list of functions as `SUBCOMMANDS`. Only the file
that is called is imported. A `command`'s docstring follows its summary in the help.
"""

import importlib
import logging
import sys
from typing import Any

from hoi_bringup.interrupts import exit_on_interrupt
from hoi_perception import __version__
from hoi_perception.util.addresses import redact_secrets
from hoi_perception.util.errors import UserError, error_message, unknown_name

COMMANDS = {
    "bench": "Time this product against the paper's recipe and a tuned peer.",
    "calibrate": "Measure a camera's pose from people who walk, floor points or a marker.",
    "demo": "Run the ROS 2 graph on a sample, and write a report.",
    "doctor": "Say why nothing comes out, and what to do.",
    "eval": "Score a model on labelled photos, videos or bags.",
    "experiments": "Repeat the paper's experiments, with our features beside its own.",
    "fetch": "Fetch every model and sample now, into a folder that can go to an offline robot.",
    "launch": "Start the ROS 2 graph of a launch file, as `ros2 launch hoi_bringup` does.",
    "pain": "Train, run, score and export the PAIN model.",
    "query": "Ask the store what is happening, what happened, where, and how full zones were.",
    "report": "Write the space-use report: one HTML page that needs no network.",
    "run": "Recognise interactions in one source or a whole site, without ROS.",
    "teach": "Add a class from a camera or a recording.",
    "train": "Fit a model on labelled photos.",
    "ui": "Start the graph with a browser page: to watch, to set a room up and to teach.",
}


def main() -> None:
    with exit_on_interrupt():
        logging.basicConfig(handlers=[_Warnings()], format="hoi: %(message)s")
        try:
            _dispatch(sys.argv[1:] or ["--help"])
        except (UserError, ImportError) as error:
            sys.exit(f"hoi: {' '.join(error_message(error).splitlines())}")
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            sys.exit(f"hoi: {redact_secrets(place)}{redact_secrets(str(error.strerror or error))}")


def _dispatch(arguments: list[str]) -> None:
    name = arguments[0]
    if name in ("--help", "-h"):
        print(_overview())
    elif name == "--version":
        print(f"hoi {__version__}")
    elif name in COMMANDS:
        _run(name, arguments[1:])
    else:
        raise UserError(unknown_name("command", redact_secrets(name), COMMANDS))


def _run(name: str, arguments: list[str]) -> None:
    # Imported here, so that Ctrl-C is already handled while they load.
    import inspect

    import typer

    from hoi_bringup.options import with_settings_as_options

    module = importlib.import_module(f"hoi_bringup.commands.{name}")
    context = {"help_option_names": ["-h", "--help"]}
    app = typer.Typer(
        help=COMMANDS[name],
        context_settings=context,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in getattr(module, "SUBCOMMANDS", ()):
        app.command(context_settings=context)(with_settings_as_options(command))
    if command := getattr(module, "command", None):
        text = f"{COMMANDS[name]}\n\n{inspect.getdoc(command) or ''}"
        app.command(context_settings=context, help=text)(with_settings_as_options(command))
    usage_error: Any = typer.BadParameter.__base__  # Its module depends on typer's version.
    try:
        sys.exit(app(arguments, prog_name=f"hoi {name}", standalone_mode=False) or 0)
    except usage_error as error:  # It quotes arguments, which may hold a password.
        for argument in arguments:
            error.message = error.message.replace(argument, redact_secrets(argument))
        error.show()
        sys.exit(error.exit_code)


def _overview() -> str:
    rows = "\n".join(f"  {name:<13}{summary}" for name, summary in COMMANDS.items())
    return (
        "Usage: hoi COMMAND [OPTIONS]\n\n  Who is doing what, with what, and where.\n\n"
        f"Commands:\n{rows}\n\n`hoi COMMAND --help` lists a command's options."
        " `hoi --version` prints the version."
    )


class _Warnings(logging.Handler):
    """Looks up `sys.stderr` each time, because a progress bar replaces it to print above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(redact_secrets(self.format(record)), file=sys.stderr)
