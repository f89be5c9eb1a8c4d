"""NPY and MAT files."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import recfunctions

from nsica.aliases import Array
from nsica.errors import InputError
from nsica.files.columns import Columns, is_time_name
from nsica.limits import MAX_CHANNELS

_RATE_NAMES = {"fs", "sr", "rate", "srate", "sfreq", "samplerate", "samplingrate"}
_DATA_NAMES = {"x", "data", "mix", "mixture", "mixtures"}


def read_npy(path: Path) -> Columns:
    try:
        values = np.lib.format.open_memmap(path, mode="r")  # never unpickles
    except (ValueError, EOFError):
        raise InputError(
            f"{path.name} is not a plain NPY array of numbers: it is damaged, empty or holds "
            "Python objects. Save it again with numpy.save(path, x.astype(float))."
        ) from None
    fields = values.dtype.names or ()
    plain = recfunctions.structured_to_unstructured(values) if fields else values
    return _columns(path, plain, fields)


def read_mat(path: Path) -> Columns:
    """Take the largest matrix, or else the longest vectors, with any rate, times and names."""
    variables = dict(_flatten(_load_mat(path)))
    numbers = {name: value for name, value in variables.items() if value.dtype.kind in "fiuc"}
    times = {n: v for n, v in numbers.items() if v.ndim == 1 and is_time_name(_last_part(n))}
    data = {n: v for n, v in numbers.items() if v.ndim and n not in times}
    if not data:
        raise InputError(f"{path.name} holds no array of numbers. Save the sensors as one matrix.")
    length = max(max(value.shape) for value in data.values())
    data = {name: value for name, value in data.items() if max(value.shape) == length}
    if matrices := {name: value for name, value in data.items() if value.ndim > 1}:
        chosen = _choose_matrix(path, matrices)
        values, note = matrices[chosen], f"Read the variable {chosen} of {path.name}"
        if len(values) < length:  # MATLAB users keep channels in rows as often as in columns
            values, note = values.T, f"{note}, with its rows as the channels"
        labels = (v for v in variables.values() if v.dtype.kind in "UO")
        found = next((v for v in labels if v.shape == values.shape[1:]), ())
        names = [str(label).strip() for label in found] or [""] * values.shape[1]
    else:
        values, names = np.column_stack(list(data.values())), list(data)
        note = f"Read the variables {', '.join(data)} of {path.name}"
    for name, value in times.items():
        if len(value) == length and values.ndim == 2:
            values, names = np.column_stack([values, value]), [*names, _last_part(name)]
    rates = (
        float(value.real)
        for name, value in numbers.items()
        if value.ndim == 0 and _last_part(name).replace("_", "").lower() in _RATE_NAMES
    )
    columns = _columns(path, values, tuple(names))
    return replace(columns, rate=next(rates, None), notes=(f"{note}.",))


def _load_mat(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat

    try:
        return loadmat(path, simplify_cells=True)
    except Exception:  # SciPy reports a bad file by many kinds of error
        raise InputError(
            f"{path.name} is damaged, or a MAT file of version 7.3, which is not supported. "
            "Save it again in MATLAB with save(name, '-v7')."
        ) from None


def _flatten(struct: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Array]]:
    for name, value in struct.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif isinstance(value, np.ndarray | int | float) and np.size(value):
            yield prefix + name, np.asarray(value)


def _last_part(name: str) -> str:
    return name.rpartition(".")[2]


def _choose_matrix(path: Path, matrices: Mapping[str, Array]) -> str:
    named = [name for name in matrices if _last_part(name).lower() in _DATA_NAMES]
    if len(candidates := named or list(matrices)) > 1:
        raise InputError(
            f"{path.name} holds several matrices that could be the recording "
            f"({', '.join(candidates)}). Save it alone, or as the only one named x or data."
        )
    return candidates[0]


def _columns(path: Path, values: Array, names: tuple[str, ...]) -> Columns:
    if values.dtype.kind not in "fiu" or values.ndim not in (1, 2):
        raise InputError(
            f"{path.name} holds {values.dtype} values of shape {values.shape}. "
            "Save real numbers as (samples, channels)."
        )
    values = values[:, None] if values.ndim == 1 else values
    require_upright(path, *values.shape)
    return Columns(
        path.name,
        values,
        names or ("",) * values.shape[1],
        lambda row, column: f"In {path.name}, row {row + 1}, column {column + 1}",
    )


def require_upright(path: Path, rows: int, columns: int) -> None:
    if columns > MAX_CHANNELS >= rows:
        raise InputError(
            f"{path.name} has {rows} rows of {columns} columns, so it looks transposed (the limit "
            f"is {MAX_CHANNELS} channels). Save it with one column for each channel."
        )
