"""Finds how a text table is laid out, from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from nsica.errors import InputError

_SEPARATORS = ("\t", ";", "|", ",", " ")  # on a tie the earlier wins: commas may be decimal
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+−]?\d+)?", re.IGNORECASE)
_STAMP = re.compile(r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[T ])?\d+:\d\d(:\d\d)?([.,]\d+)?.{0,7}")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

Row = list[str]


@dataclass(frozen=True)
class TableLayout:
    separator: str  # a space stands for any run of white space
    decimal: str
    first_line: int  # of the data, from 0
    names: tuple[str, ...]  # of every column; empty strings where there is no header
    numeric: tuple[int, ...]
    stamps: int | None  # a column of clock times
    text: tuple[int, ...]


def find_layout(file: str, lines: list[str]) -> TableLayout:
    splits = {separator: [_split(line, separator) for line in lines] for separator in _SEPARATORS}
    separator = max(splits, key=lambda separator: _fitness(splits[separator]))
    rows = splits[separator]
    data = [row for row in rows if _has_values(row)]
    if not data:
        raise InputError(
            f"{file} has no rows of numbers. Save it as UTF-8 text with one column for each "
            "sensor, separated by commas, semicolons, tabs or spaces."
        )
    width = _usual_width(data)
    columns = [[row[n] for row in data if len(row) > n and row[n]] for n in range(width)]
    numeric = [n for n, cells in enumerate(columns) if _mostly(_NUMBER, cells)]
    stamps = next((n for n, cells in enumerate(columns) if _mostly(_STAMP, cells)), None)
    first, names = _find_header(rows, width, numeric)
    return TableLayout(
        separator,
        _decimal_mark(file, [cell for n in numeric for cell in columns[n]]),
        first,
        names,
        tuple(numeric),
        stamps,
        tuple(n for n, cells in enumerate(columns) if cells and n not in numeric and n != stamps),
    )


def _split(line: str, separator: str) -> Row:
    line = " ".join(line.split()) if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _STAMP.fullmatch(cell))


def _has_values(row: Row) -> bool:
    return any(map(_is_value, row)) and not _is_comment(row)


def _is_comment(row: Row) -> bool:
    return bool(row) and bool(re.match(r"%|//|#(?![A-Z/0]+[!?]|N/A)", row[0]))  # not #DIV/0!


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    """Lenient, so that a sensor with bad cells is reported and not dropped as text."""
    cells = [cell for cell in cells if cell.lower() not in ("nan", "inf", "-inf")] or cells
    return 4 * sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells)


def _usual_width(rows: list[Row]) -> int:
    """The widest row of a width that is common: a row may lack its last cells."""
    counts = Counter(map(len, rows))
    return max(width for width, count in counts.items() if 4 * count > max(counts.values()))


def _fitness(rows: list[Row]) -> tuple[bool, float]:
    """Whether this split gives columns, and the share of its characters that are in values."""
    rows = [row for row in rows if row][-20:]
    cells = [cell for row in rows for cell in row]
    share = sum(len(cell) for cell in cells if _is_value(cell)) / max(1, sum(map(len, cells)))
    return share > 0 and len(cells) >= 1.5 * len(rows), round(share, 1)


def _find_header(rows: list[Row], width: int, numeric: list[int]) -> tuple[int, tuple[str, ...]]:
    """Return the first line of data and the names above it. Titles and notes are passed over."""

    def numbers_in(row: Row) -> int:
        return sum(bool(_NUMBER.fullmatch(row[n])) for n in numeric if n < len(row))

    def is_data(row: Row) -> bool:
        return not _is_comment(row) and numbers_in(row) == len(numeric) and len(row) <= width

    first = next((i for i, row in enumerate(rows) if is_data(row)), None)
    if first is None:
        first = next(i for i, row in enumerate(rows) if _has_values(row))
    above = [(i, row) for i, row in enumerate(rows[:first]) if row]
    headers: list[Row] = []
    for i, row in reversed(above):
        has_gaps_only = all(_is_value(cell) or cell.lower() in ("", "nan") for cell in row[1:])
        is_numbered = len(above) == 1 and not has_gaps_only and not _is_value(row[0])
        if not headers and len(row) == width and _has_values(row) and not is_numbered:
            # A first row with a bad cell is data, unless it reads as a note such as "rate, 250".
            if _is_value(row[0]) or numbers_in(row) > 1 or row[0].lower() in ("", "nan"):
                first = i
                continue
            break
        row = [row[0].lstrip("#%/ "), *row[1:]] if _is_comment(row) else row
        row = row[1:] if len(row) > width and not row[0] else row
        if len(row) != width:
            break
        headers.append(row)
    if not headers and _is_default_header(rows[first], rows[first + 1 :]):
        first += 1
    return first, _names(headers[::-1], width)


def _is_default_header(row: Row, below: list[Row]) -> bool:
    """pandas heads unnamed columns 0, 1, 2..., which shows above rows of fractions."""
    counted = [cell for cell in row if cell]
    is_count = len(counted) > 1 and any(
        counted == [str(n + base) for n in range(len(counted))] for base in (0, 1)
    )
    return is_count and all("." in cell for line in below[:3] for cell in line[-len(counted) :])


def _names(headers: list[Row], width: int) -> tuple[str, ...]:
    """The nearest header row names the columns, unless it holds units for the row above."""
    if not headers:
        return ("",) * width
    if len(headers) > 1 and all(len(cell.strip("()[]'")) <= 7 for cell in headers[-1]):
        pairs = zip(headers[-2], (unit.strip("()[]'") for unit in headers[-1]), strict=True)
        return tuple(f"{name} ({unit})" if unit else name for name, unit in pairs)
    return tuple(headers[-1])


def _decimal_mark(file: str, cells: list[str]) -> str:
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    commas = [cell for cell in numbers if "," in cell]
    if len(commas) <= sum("." in cell for cell in numbers):
        return "."
    if all(_THOUSANDS.fullmatch(cell) for cell in commas):
        raise InputError(
            f"In {file}, the comma in {commas[0]} could mark decimals or thousands. "
            "Save the table with decimal points and no thousands separators."
        )
    return ","
