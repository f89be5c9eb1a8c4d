"""What the commands share: messages, the progress bar, and the options for input and output."""

import argparse
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from nsica.aliases import Progress
from nsica.errors import InputError, refusing_invalid

if TYPE_CHECKING:
    from nsica.files import FileInput


class Parser(argparse.ArgumentParser):
    """Reports a mistake on one line, as any other bad input is."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[:1].upper()}{message[1:]}. See {self.prog} --help.")


def say(text: str) -> None:
    """Tell the user, and leave standard output to the results."""
    print(text, file=sys.stderr)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Drawn only on a terminal, so that logs stay clean."""
    from tqdm import tqdm

    shape = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    columns, lines = shutil.get_terminal_size()  # tqdm hides on a terminal that reports no size
    options = {"ncols": columns - 1, "nrows": lines, "leave": False, "disable": None}
    with tqdm(desc=title, total=1000, bar_format=shape, **options) as bar:

        def progress(share: float) -> None:
            bar.update(int(1000 * share) - bar.n)

        yield progress


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")


def add_input_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="one multichannel file, or one file per sensor: sound, CSV, text, NPY or MAT",
    )
    group = parser.add_argument_group("input")
    group.add_argument(
        "--channels",
        action="append",
        default=[],
        metavar="LIST",
        help="the channels to use: names, numbers from 1, or ranges, as in 1,3,5-8",
    )
    group.add_argument("--start", type=float, default=0.0, metavar="S", help="in seconds")
    group.add_argument("--end", type=float, metavar="S", help="in seconds")
    group.add_argument(
        "--rate", type=float, metavar="HZ", help="of a table or an array with no time column"
    )


def file_input(args: argparse.Namespace) -> "FileInput":
    from nsica.files import FileInput

    with refusing_invalid("Bad option"):
        return FileInput(
            paths=args.files,
            truth_paths=getattr(args, "truth", ()),
            channels=tuple(part.strip() for text in args.channels for part in text.split(",")),
            start=args.start,
            end=args.end,
            rate=args.rate,
        )
