"""Runs a user's Python file, which may register source priors. Only an explicit call does so."""

import runpy
import traceback
from pathlib import Path

from nsica.errors import InputError

_loaded: dict[Path, None] = {}


def load_plugin(path: str | Path) -> None:
    """Run the file at `path`. Loading it again picks up edits."""
    file = Path(path).resolve()
    if not file.is_file():
        raise InputError(f"The plugin {path} was not found. Give the path of a Python file.")
    try:
        runpy.run_path(str(file), run_name=f"nsica_plugin_{file.stem}")
    except (Exception, SystemExit) as error:
        steps = traceback.extract_tb(error.__traceback__)
        lines = [step.lineno for step in steps if step.filename == str(file)]
        where = f" at line {lines[-1]}" if lines else ""
        raise InputError(
            f"The plugin {path} failed{where}: {type(error).__name__}: {error}"
        ) from error
    _loaded[file] = None


def loaded_plugins() -> tuple[Path, ...]:
    """The files loaded so far, in order, for a new worker process to load in turn."""
    return tuple(_loaded)
