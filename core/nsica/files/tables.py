"""CSV, TSV and plain text with one column of numbers for each sensor."""

import csv
import re
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from nsica.aliases import Array, Progress
from nsica.blocks import BLOCK_VALUES
from nsica.errors import InputError
from nsica.files.arrays import require_upright
from nsica.files.columns import UNREADABLE, Columns
from nsica.files.table_layout import TableLayout, find_layout
from nsica.limits import MAX_CHANNELS, MIN_RATE
from nsica.recording import require_supported
from nsica.spool import Spool

_HEAD_LINES = 200
_SPARE_COLUMNS = 4  # time, counters and the like, which do not count against the limit


def read_table(path: Path, progress: Progress, is_whole: bool) -> Columns:
    """`is_whole` says that every channel is wanted, so that too many are refused unread."""
    with _open(path) as file:
        layout = _layout(path, list(islice(file, _HEAD_LINES)))
    if is_whole and len(layout.numeric) > MAX_CHANNELS + _SPARE_COLUMNS:
        require_supported(MIN_RATE, len(layout.numeric))
    kept = [n for n in range(len(layout.names)) if n in layout.numeric or n == layout.stamps]
    values, lines = Spool((len(kept),), np.float64), Spool((), np.int64)
    clock, size = _Clock(), path.stat().st_size
    with _open(path) as file:
        for chunk in _chunks(path, file, layout):
            parsed = [
                clock.seconds(chunk[n]) if n == layout.stamps else _numbers(chunk[n], layout)
                for n in kept
            ]
            values.append(np.column_stack(parsed))
            lines.append(chunk.index)
            progress(file.buffer.tell() / size)

    def locate(row: int, column: int) -> str:
        return _describe_cell(path, layout, int(lines.array[row]), kept[column])

    notes = [
        f"In {path.name}, column {layout.names[n] or n + 1!r} was left out: it has no numbers."
        for n in layout.unused
    ]
    if any(UNREADABLE in name for name in layout.names):
        notes.append(
            f"{path.name} is not in UTF-8, so some letters of its column names show as "
            f'{UNREADABLE}. Save it as "CSV UTF-8" to keep them.'
        )
    return Columns(
        path.name,
        values.array,
        tuple(layout.names[n] for n in kept),
        locate,
        clock=None if layout.stamps is None else kept.index(layout.stamps),
        notes=tuple(notes),
    )


def _open(path: Path) -> Any:
    return path.open(encoding="utf-8-sig", errors="replace")


def _layout(path: Path, head: list[str]) -> TableLayout:
    if head and len(head) <= MAX_CHANNELS:
        require_upright(path, len(head), max(len(head[-1].split(mark)) for mark in ",;\t"))
    try:
        return find_layout(path.name, head)
    except csv.Error:
        raise InputError(f"{path.name} is not a text table. Save it as UTF-8 CSV.") from None


def _read_csv(file: IO[str], layout: TableLayout, first_line: int, **options: Any) -> Any:
    """Every line becomes a row, so that a row can be traced to its line."""
    for _ in range(first_line):
        file.readline()
    return pd.read_csv(
        file,
        sep=r"\s+" if layout.separator == " " else layout.separator,
        decimal=layout.decimal,
        header=None,
        names=range(len(layout.names) + 1),  # the spare one catches a row with too many cells
        index_col=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
        **options,
    )


def _chunks(path: Path, file: IO[str], layout: TableLayout) -> Iterator[pd.DataFrame]:
    """Yield the rows that are not blank, indexed by their line, from 0."""
    width = len(layout.names)
    rows = max(1, BLOCK_VALUES // width)
    dtype = None if layout.stamps is None else {layout.stamps: str}
    try:
        for chunk in _read_csv(file, layout, layout.first_line, chunksize=rows, dtype=dtype):
            chunk.index += layout.first_line
            if (line := chunk[width].first_valid_index()) is not None:
                raise _too_wide(path, line + 1, width)
            if len(chunk := chunk.dropna(how="all")):
                yield chunk
    except pd.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            raise _too_wide(path, layout.first_line + int(found[1]), width) from None
        raise InputError(f"{path.name} has a quotation mark left open. Remove it.") from None


def _too_wide(path: Path, row: int, width: int) -> InputError:
    return InputError(
        f"In {path.name}, row {row} has a cell past column {width}, where the table ends. "
        "Correct that row."
    )


def _numbers(cells: pd.Series, layout: TableLayout) -> Array:
    if cells.dtype.kind not in "fiu":
        text = cells.astype(str).str.strip().str.replace("−", "-")
        if layout.decimal == ",":
            text = text.str.replace(".", "?").str.replace(",", ".")
        cells = pd.to_numeric(text, errors="coerce")
    return cells.to_numpy(np.float64, na_value=np.nan)


class _Clock:
    """Turns dates and clock times into seconds since the first."""

    def __init__(self) -> None:
        self._first: Any = None

    def seconds(self, cells: pd.Series) -> Array:
        text = cells.str.strip().str.replace(",", ".")
        text = text.str.replace(r"^(\d+:\d\d(\.\d+)?)$", r"0:\1", regex=True)  # minutes:seconds
        with warnings.catch_warnings(action="ignore"):
            times = pd.to_datetime(text, format="mixed", errors="coerce", utc=True)
        if times.isna().all():
            return np.full(len(cells), np.nan)
        self._first = self._first or times.min()
        return (times - self._first).dt.total_seconds().to_numpy()


def _describe_cell(path: Path, layout: TableLayout, line: int, column: int) -> str:
    with _open(path) as file:
        cell = _read_csv(file, layout, line, nrows=1, dtype=str).iloc[0, column]
    name = f" ({layout.names[column]})" if layout.names[column] else ""
    content = "the empty cell" if pd.isna(cell) else repr(cell[:40])
    return f"In {path.name}, {content} at row {line + 1}, column {column + 1}{name}"
