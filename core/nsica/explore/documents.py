"""The TOML files that hold sessions and scenes. They are data: reading one runs no code."""

import json
import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomli_w

from nsica.errors import InputError, refusing_invalid
from nsica.export import atomic
from nsica.scenes import PRESETS, Scene

VERSION = 1
MAX_BYTES = 2**22
PATH_FIELDS = ("file", "paths", "truth_paths")
FREE_FORM_TABLES = ("layout", "settings", "changes")

Table = dict[str, Any]


def read_document(path: Path) -> Table:
    """A file's tables, without the version and with the paths made absolute."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(f"{path} is too large for a session or scene. Choose a .toml file.")
        document = tomllib.loads(data.decode(json.detect_encoding(data)))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not Unicode text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct it in an editor.") from None
    version = document.pop("version", None)
    if version is None:
        raise InputError(f"{path} has no version. Begin it with the line: version = {VERSION}")
    if version != VERSION:
        raise InputError(
            f"{path} says version = {version!r}, and this nsica reads version = {VERSION}. "
            "Correct that line, or update nsica if a newer one saved the file."
        )
    folder = path.resolve().parent
    return map_paths(document, lambda name: os.path.normpath(folder / name.replace("\\", "/")))


def write_document(document: Table, path: Path, overwrite: bool) -> None:
    """Replace `path` in one step. Paths are written relative to it where possible."""
    folder = path.resolve().parent
    relative = map_paths(document, lambda name: _relative(Path(name), folder))
    text = tomli_w.dumps({"version": VERSION} | relative, multiline_strings=True)
    with atomic(path, overwrite=overwrite) as temporary:
        temporary.write_bytes(text.encode())


def map_paths(node: Any, convert: Callable[[str], str], is_path: bool = False) -> Any:
    """A copy of a document with every path to audio converted."""
    if isinstance(node, dict):
        return {
            key: value if key in FREE_FORM_TABLES else map_paths(value, convert, key in PATH_FIELDS)
            for key, value in node.items()
        }
    if isinstance(node, list):
        return [map_paths(item, convert, is_path) for item in node]
    return convert(node) if is_path and isinstance(node, str) else node


def scene_from_table(table: Table, base: Scene | None = None) -> Scene:
    """The table's fields, over those of its `preset` or else of `base`."""
    fields = dict(table)
    if "preset" in fields:
        name = str(fields.pop("preset"))
        if name not in PRESETS:
            raise InputError(f"There is no preset {name!r}. Choose from: {', '.join(PRESETS)}.")
        base = PRESETS[name]
    with refusing_invalid("Bad scene"):
        return Scene.model_validate(dict(base or {}) | fields)


def _relative(path: Path, folder: Path) -> str:
    real = path.parent.resolve() / path.name
    if real.drive != folder.drive:
        return real.as_posix()
    return Path(os.path.relpath(real, folder)).as_posix()
