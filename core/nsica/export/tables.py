"""Traces, waveforms, events and scores as text."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nsica.aliases import Array, Progress
from nsica.blocks import BLOCK_VALUES, in_blocks
from nsica.diagnose import traces
from nsica.export.atomic import atomic
from nsica.export.results import Results

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], overwrite: bool = False
) -> None:
    """Write a table in which text stays text when a spreadsheet opens it."""
    with atomic(path, overwrite) as draft:
        _write_rows(draft, header, ([_as_text(cell) for cell in row] for row in rows))


def frame_columns(results: Results) -> dict[str, Array]:
    """Every trace that the run defines, each (frames,). y counts outputs, s true sources."""
    view, scores, truth = results.view, results.scores, results.recording.truth
    true_mixing = truth.columns(view.times) if truth and truth.columns else None
    outputs = [f"y{m + 1}" for m in range(view.layout.outputs)]
    sensors = _distinct(results.recording.names)
    truths = [f"s{k + 1}" for k in range(len(scores.sir))] if scores else []
    quantities: list[tuple[str, Array | None, *tuple[Sequence[str], ...]]] = [
        ("frame", np.arange(view.frames)),
        ("time", view.times),
        ("free_energy", view.free_energy),
        *((f"term_{name}", term) for name, term in view.terms.items()),
        ("surprise", view.surprise),
        ("unreliable", traces.unreliable(view)),
        ("source_count", None if view.active is None else view.active.sum(axis=1)),
        ("active", view.active, outputs),
        ("jumped", view.jumped, outputs),
        ("movement", traces.movement(view), outputs),
        ("width", traces.width(view), outputs),
        ("ard", view.ard, outputs, sensors),
        ("mixing", view.mixing, sensors, outputs),
        ("angle", _angles(view.mixing), outputs),
        ("delay", view.delays, sensors, outputs),
        ("noise", view.noise, sensors),
        *((name, trace, outputs) for name, trace in view.traces.items()),
        ("true_mixing", true_mixing, sensors, truths),
        ("true_angle", _angles(true_mixing), truths),
        ("mixing_error", scores.mixing_error if scores else None, truths),
        ("audible", scores.audible if scores else None, truths),
    ]
    columns = {}
    for name, values, *axes in quantities:
        if values is not None:
            values = values.astype(np.int8) if values.dtype == bool else values
            for index in np.ndindex(values.shape[1:]):
                labels = (axis[i] for axis, i in zip(axes, index, strict=True))
                columns["_".join([name, *labels])] = values[:, *index]
    return columns


def write_frames(results: Results, path: Path, progress: Progress) -> None:
    columns = frame_columns(results)
    _write_rows(path, list(columns), _rows(list(columns.values()), progress))


def write_signals(results: Results, path: Path, progress: Progress) -> None:
    recording, outputs = results.recording, results.view.sources
    header = ["time", *(f"y{m + 1}" for m in range(outputs.shape[1])), *recording.names]
    signals = [outputs, recording.samples[: len(outputs)]]
    if recording.truth:
        header += [f"s{k + 1}" for k in range(len(recording.truth.names))]
        signals.append(recording.truth.sources[: len(outputs)])
    rows = _rows([column for signal in signals for column in signal.T], progress)
    _write_rows(path, header, ((i / recording.rate, *row) for i, row in enumerate(rows)))


def write_events(results: Results, path: Path, progress: Progress) -> None:
    rows = (
        (round(event.time, 6), event.source + 1, event.kind, _as_text(event.evidence))
        for event in results.view.events
    )
    _write_rows(path, ("time", "source", "kind", "evidence"), rows)


def write_labels(results: Results, path: Path, progress: Progress) -> None:
    """Audacity's label track: start, end and text, with tabs between."""
    lines = (
        f"{event.time:.6f}\t{event.time:.6f}\tSource {event.source + 1} {event.kind}\n"
        for event in results.view.events
    )
    path.write_text("".join(lines), encoding="utf-8")


def write_scores(results: Results, path: Path, progress: Progress) -> None:
    scores, truth = results.scores, results.recording.truth
    assert scores and truth
    rows = (
        (f"s{k + 1}", _as_text(name), "" if output is None else f"y{output + 1}", scores.sir[k])
        for k, (name, output) in enumerate(zip(truth.names, scores.outputs, strict=True))
    )
    _write_rows(path, ("true_source", "name", "output", "sir_db"), rows)


def _angles(mixing: Array | None) -> Array | None:
    """(frames, columns) degrees from 0 to 180, where there are two sensors."""
    if mixing is None or mixing.shape[1] != 2:
        return None
    return np.degrees(np.arctan2(mixing[:, 1], mixing[:, 0])) % 180


def _rows(columns: Sequence[Array], progress: Progress) -> Iterator[tuple[Any, ...]]:
    size, done = max(1, BLOCK_VALUES // 8 // len(columns)), 0
    for blocks in zip(*(in_blocks(column, size) for column in columns), strict=True):
        # As a Python float, a float32 would be spelt with eight digits that it does not have.
        cells = (block.astype(str) if block.dtype == np.float32 else block for block in blocks)
        yield from zip(*(block.tolist() for block in cells), strict=True)
        done += len(blocks[0])
        progress(done / len(columns[0]))


def _write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, header))
        writer.writerows(rows)


def _as_text(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from taking a name for a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _distinct(names: Sequence[str]) -> Sequence[str]:
    is_distinct = len(set(names)) == len(names)
    return names if is_distinct else [f"{name}#{n + 1}" for n, name in enumerate(names)]
