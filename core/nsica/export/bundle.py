"""The kinds of export, and writing several of them into one folder."""

from collections.abc import Callable, Iterable
from pathlib import Path

from nsica.aliases import Progress, ignore_progress
from nsica.blocks import part_of
from nsica.errors import InputError
from nsica.export import tables
from nsica.export.arrays import write_npz
from nsica.export.atomic import all_or_none, atomic
from nsica.export.results import Results
from nsica.export.script import write_script
from nsica.export.sound import common_gain, write_sound

KINDS = {
    "wav": "Outputs as WAV",
    "flac": "Outputs as FLAC",
    "frames": "Every trace as CSV",
    "signals": "Waveforms as CSV",
    "events": "Events as CSV",
    "labels": "Events as an Audacity label track",
    "scores": "Scores against the true sources as CSV",
    "npz": "All arrays as NPZ",
    "script": "The Python lines that reproduce the run",
}

_FILES: dict[str, tuple[str, Callable[[Results, Path, Progress], None]]] = {
    "frames": ("frames.csv", tables.write_frames),
    "signals": ("signals.csv", tables.write_signals),
    "events": ("events.csv", tables.write_events),
    "labels": ("labels.txt", tables.write_labels),
    "scores": ("scores.csv", tables.write_scores),
    "npz": ("arrays.npz", write_npz),
    "script": ("reproduce.py", write_script),
}


def planned_paths(folder: Path, kinds: Iterable[str], outputs: int) -> list[Path]:
    """The files that `export` writes for these kinds."""
    return [Path(folder, name) for name, _, _ in _plan(kinds, outputs)]


def export(
    results: Results,
    folder: Path,
    kinds: Iterable[str],
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> list[Path]:
    """Write `kinds` into `folder`, all or none. With no truth, "scores" is passed over.

    The outputs share one gain, so they keep their relative loudness and a spare one stays silent.
    """
    _require_frames(results)
    view = results.view
    kinds = [kind for kind in kinds if kind != "scores" or results.recording.truth]
    plan = _plan(kinds, view.layout.outputs)
    paths = planned_paths(folder, kinds, view.layout.outputs)
    with all_or_none(paths, overwrite) as drafts:
        gain = 1.0 if _FILES.keys() >= set(kinds) else common_gain(view.sources)
        for i, (draft, (_, kind, output)) in enumerate(zip(drafts, plan, strict=True)):
            part = part_of(progress, i / len(plan), (i + 1) / len(plan))
            if kind in _FILES:
                _FILES[kind][1](results, draft, part)
            else:
                write_sound(draft, view.sources[:, output : output + 1], view.rate, gain, part)
            part(1.0)
    return paths


def write_file(
    results: Results,
    kind: str,
    path: Path,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
) -> None:
    """Write one of the kinds that are a single file, under a name of the user's choice."""
    if kind != "script":
        _require_frames(results)
    if kind == "scores" and not results.recording.truth:
        raise InputError("There are no scores to export. Add the true sources first.")
    with atomic(path, overwrite) as draft:
        _FILES[kind][1](results, draft, progress)


def _require_frames(results: Results) -> None:
    if not results.view.frames:
        raise InputError("There is nothing to export yet. Run at least one frame first.")


def _plan(kinds: Iterable[str], outputs: int) -> list[tuple[str, str, int]]:
    """(file name, kind, output) for each file."""
    plan = []
    for kind in dict.fromkeys(kinds):
        if kind not in KINDS:
            raise InputError(f"There is no export {kind!r}. Choose from: {', '.join(KINDS)}.")
        if kind in _FILES:
            plan.append((_FILES[kind][0], kind, 0))
        else:
            plan += [(f"source_{m + 1}.{kind}", kind, m) for m in range(outputs)]
    return plan
