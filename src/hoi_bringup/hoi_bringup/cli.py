"""The `hoi` command.

Each `commands/NAME.py` defines `command`, or a list of functions as `SUBCOMMANDS`. Only the file
that is called is imported.
"""

import ast
import importlib
import logging
import sys
from pathlib import Path

from hoi_bringup.interrupts import exit_on_interrupt
from hoi_perception.errors import UserError, unknown_name
from hoi_perception.failures import explain

COMMANDS = {path.stem: path for path in sorted(Path(__file__).parent.glob("commands/[!_]*.py"))}


def main() -> None:
    with exit_on_interrupt():
        logging.basicConfig(handlers=[_Warnings()], format="hoi: %(message)s")
        try:
            _dispatch(sys.argv[1:] or ["--help"])
        except (UserError, ImportError) as error:
            sys.exit(f"hoi: {' '.join(explain(error).splitlines())}")
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            sys.exit(f"hoi: {place}{error.strerror or error}")


def _dispatch(arguments: list[str]) -> None:
    name = arguments[0]
    if name in ("--help", "-h"):
        print(_overview())
    elif name in COMMANDS:
        _run(name, arguments[1:])
    else:
        raise UserError(unknown_name("command", name, COMMANDS))


def _run(name: str, arguments: list[str]) -> None:
    # Imported here, so that Ctrl-C is already handled while they load.
    import typer

    from hoi_bringup.options.from_settings import with_settings_as_options

    module = importlib.import_module(f"hoi_bringup.commands.{name}")
    context = {"help_option_names": ["-h", "--help"]}
    app = typer.Typer(
        help=module.__doc__,
        context_settings=context,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in getattr(module, "SUBCOMMANDS", None) or [module.command]:
        app.command(context_settings=context)(with_settings_as_options(command))
    app(arguments, prog_name=f"hoi {name}")


def _overview() -> str:
    rows = "\n".join(f"  {name:<13}{_summary(path)}" for name, path in COMMANDS.items())
    return (
        "Usage: hoi COMMAND [OPTIONS]\n\n  Who is doing what, with what, and where.\n\n"
        f"Commands:\n{rows}\n\n`hoi COMMAND --help` lists a command's options."
    )


def _summary(path: Path) -> str:
    """The first line of a command's help, read without importing it."""
    module = ast.parse(path.read_bytes())
    functions = (node for node in module.body if isinstance(node, ast.FunctionDef))
    command = next((function for function in functions if function.name == "command"), None)
    return (ast.get_docstring(command or module) or "").partition("\n")[0]


class _Warnings(logging.Handler):
    """Looks up `sys.stderr` each time, because a progress bar replaces it to print above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)
