"""The Python lines that reproduce a run."""

import textwrap
from collections.abc import Mapping
from pathlib import Path
from pprint import pformat
from typing import Any

from pydantic import BaseModel

from nsica.aliases import Progress
from nsica.export.results import Results
from nsica.files import FileInput
from nsica.plugins import loaded_plugins


def python_lines(results: Results) -> str:
    """A script that leaves the run's arrays in `result`, whichever folder it is run from."""
    imports, loading = _input_lines(results)
    imports += ["from nsica.methods import make_settings"]
    imports += [f"from nsica.run import {'Fork, ' if results.forks else ''}Run"]
    lines = [f"load_plugin({str(path.absolute())!r})" for path in loaded_plugins()]
    if lines:
        imports.append("from nsica.plugins import load_plugin")
    lines += loading
    # Every setting is spelt out, so that the lines outlast a change of defaults.
    values = results.settings.model_dump()
    lines.append(f"settings = {_call('make_settings', values, repr(results.method))}")
    if results.forks:
        forks = (
            f"    Fork(frame={f.frame}, changes={_plain(f.changes)!r})," for f in results.forks
        )
        lines += ["forks = [", *forks, "]"]
    lines += [
        f"run = Run(recording, {results.method!r}, settings{', forks' if results.forks else ''})",
        "result = run.finish().history.view()  # .sources, .mixing, .active, .events, ...",
    ]
    return "\n".join([*sorted(imports), "", *lines, ""])


def write_script(results: Results, path: Path, progress: Progress) -> None:
    path.write_text(python_lines(results), encoding="utf-8")


def _input_lines(results: Results) -> tuple[list[str], list[str]]:
    """Return the imports, and the lines that define `recording`."""
    origin = results.origin
    if origin is None or isinstance(origin, FileInput):
        fields = _plain(origin) if origin else {"paths": ["recording.wav"]}
        advice = [] if origin else ["# Save the recording under this name first."]
        lines = [*advice, f"files = {_call('FileInput', fields)}", "recording = load(files)"]
        return ["from nsica.files import FileInput, load"], lines

    from nsica.scenes import PRESETS

    for name, preset in PRESETS.items():
        if preset == origin:
            lines = [f"recording = render(PRESETS[{name!r}])"]
            return ["from nsica.scenes import PRESETS, render"], lines
    lines = [f"scene = {_call('Scene', _plain(origin))}", "recording = render(scene)"]
    return ["from nsica.scenes import Scene, render"], lines


def _plain(value: Any) -> Any:
    """The same data as Python literals, with absolute paths."""
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_defaults=True)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return str(value.absolute())
    return value.item() if hasattr(value, "item") else value


def _call(function: str, keywords: Mapping[str, Any], *first: str) -> str:
    arguments = list(first)
    for name, value in keywords.items():
        text = repr(value) if isinstance(value, str) else pformat(value, sort_dicts=False)
        arguments.append(f"{name}=" + text.replace("\n", "\n" + " " * (len(name) + 1)))
    body = textwrap.indent(",\n".join(arguments), "    ")
    return f"{function}(\n{body},\n)"
