"""The `nsica` command. Each subcommand is a module with `configure` and `execute`."""

import argparse
import io
import signal
import sys
from collections.abc import Sequence
from importlib import import_module, metadata
from pathlib import Path

from nsica.cli.common import Parser, say
from nsica.errors import InputError

COMMANDS = {
    "separate": "Separate a recording into its sources.",
    "check": "Say whether a recording can be separated, and what stands in the way.",
    "mix": "Write a scene's mixture and its true sources as WAV.",
    "run": "Replay saved sessions and tabulate their scores.",
    "compare": "Compare the methods, as the paper's tables and figures do.",
}
_WITH_PLUGINS = ("separate", "run", "compare")


def main(argv: Sequence[str] | None = None) -> int:
    """Return 0 on success, 2 for bad input or a failed write, and 130 when interrupted."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a pipe on Windows may lack Greek
    # Termination unwinds like Ctrl-C, so that half-written files are removed.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except (InputError, OSError) as error:
        say("nsica: " + " ".join(str(error).splitlines()))
        return 2
    except MemoryError:
        say("nsica: There is not enough memory. Use an online method, or less of the input.")
        return 2
    except KeyboardInterrupt:
        say("nsica: Interrupted.")
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)


def _dispatch(argv: list[str]) -> int:
    """Only the chosen command's module is imported, which keeps start-up short."""
    name, rest = _top_parser().parse_args(argv[:1]).command, argv[1:]
    parser = Parser(prog=f"nsica {name}", description=COMMANDS[name])
    if name in _WITH_PLUGINS:
        _load_plugins(parser, rest)
    command = import_module(f"{__name__}.{name}")
    command.configure(parser)
    if hasattr(command, "configure_for"):  # flags that depend on other flags
        command.configure_for(parser, rest)
    return command.execute(parser.parse_args(rest)) or 0


def _top_parser() -> Parser:
    parser = Parser(
        prog="nsica",
        description="Online Bayesian ICA for sources that switch and move.",
        epilog="nsica COMMAND --help lists a command's options. nsica-gui opens the window.",
    )
    parser.add_argument("--version", action="version", version=metadata.version("nsica"))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, add_help=False)
    return parser


def _load_plugins(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    """Plugins come first, because they add choices to the other flags."""
    early = Parser(prog=parser.prog, add_help=False)
    for each in (early, parser):
        each.add_argument(
            "--plugin",
            action="append",
            default=[],
            type=Path,
            metavar="FILE.py",
            help="run this Python file first, to add a source prior of your own",
        )
    for path in early.parse_known_args(argv)[0].plugin:
        from nsica.plugins import load_plugin

        load_plugin(path)
