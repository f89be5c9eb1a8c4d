"""The `nsica-gui` command."""

import argparse
import gc
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from nsica.errors import InputError
from nsica.methods import METHODS


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(arguments)
    gc.set_threshold(20_000)  # imports make many objects and no garbage
    if options.snapshot:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    elif sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        return _refuse("There is no display. Start it from a desktop, or use --snapshot OUT.png.")
    try:
        from nsica_gui.launch import launch
    except ImportError as error:
        return _refuse(f"Qt cannot start ({error}). The README lists the libraries it needs.")
    try:
        return launch(options)
    except InputError as error:
        return _refuse(str(error))


_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def _refuse(reason: str) -> int:
    print(f"nsica-gui: {reason}", file=sys.stderr)
    return 2


def _size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{3,4})x(\d{3,4})", text)
    if found is None:
        raise argparse.ArgumentTypeError("give pixels from 100 to 9999, as in 1600x1000")
    return int(found[1]), int(found[2])


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="nsica-gui", description="Watch and hear sources being separated, frame by frame."
    )
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="one multichannel file, a mono file for each sensor, or a session",
    )
    add("--scene", metavar="NAME", help="a preset or a scene file (default: paper)")
    add("--method", metavar="NAME", help=f"one of {', '.join(METHODS)} (default: automatic)")
    add("--lesson", type=int, metavar="N", help="open a lesson")
    add("--plugin", type=Path, action="append", default=[], help="a Python file with a prior")
    add("--snapshot", type=Path, metavar="OUT.png", help="draw to a PNG or SVG file, and quit")
    add("--panel", default="window", metavar="NAME", help="show and draw one panel or dock alone")
    add("--frame", type=int, metavar="N", help="pause after N frames (default: run to the end)")
    add("--size", type=_size, metavar="WxH", help="in pixels (default of a snapshot: 1600x1000)")
    add("--overwrite", action="store_true", help="let a snapshot replace an existing file")
    options = parser.parse_args(arguments)
    if bool(options.files) + (options.scene is not None) + (options.lesson is not None) > 1:
        parser.error("give files, a scene or a lesson, but only one of them")
    if options.frame is not None and options.frame < 0:
        parser.error("--frame counts from 0, which is before the first frame")
    return options
