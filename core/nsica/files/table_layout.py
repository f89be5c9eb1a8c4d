"""Finds how a text table is laid out, from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from nsica.errors import InputError

_SEPARATORS = ("\t", ";", "|", ",", " ")  # on a tie the earlier wins: commas may be decimal
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+−]?\d+)?", re.IGNORECASE)
_STAMP = re.compile(r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[T ])?\d+:\d\d(:\d\d)?([.,]\d+)?.{0,7}")
_UNIT = re.compile(r"|[(\['].*[)\]']|\D{1,7}2?")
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
    unused: tuple[int, ...]  # columns of text, or with a name and no values


def find_layout(file: str, lines: list[str]) -> TableLayout:
    splits = {separator: [_split(line, separator) for line in lines] for separator in _SEPARATORS}
    separator = max(splits, key=lambda separator: _fitness(splits[separator], separator))
    rows = splits[separator]
    data = [row for row in rows if _has_values(row)]
    if not data:
        raise InputError(
            f"{file} has no rows of numbers, or is in another encoding than UTF-8, as Excel's "
            '"Unicode Text" (UTF-16) is. Save it as "CSV UTF-8", with one column for each sensor.'
        )
    width = _usual_width(data)
    columns = [[row[n] for row in data if len(row) > n and row[n]] for n in range(width)]
    numeric = [n for n, cells in enumerate(columns) if _mostly(_NUMBER, cells)]
    stamps = next((n for n, cells in enumerate(columns) if _mostly(_STAMP, cells)), None)
    first = _first_data_line(rows, width, numeric)
    names = _names(_header_rows(rows[:first], width, separator), width)
    unused = (n for n in range(len(names)) if n not in numeric and n != stamps)
    return TableLayout(
        separator,
        _decimal_mark(file, [cell for n in numeric for cell in columns[n]]),
        first,
        names,
        tuple(numeric),
        stamps,
        tuple(n for n in unused if names[n] or (n < width and columns[n])),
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


def _fitness(rows: list[Row], separator: str) -> tuple[bool, float]:
    """Whether this split gives columns, and the share of its characters that are in values."""
    rows = [row for row in rows if row][-20:]
    cells = [cell for row in rows for cell in row]
    share = sum(len(cell) for cell in cells if _is_value(cell)) / max(1, sum(map(len, cells)))
    has_columns = share > 0 and len(cells) >= 1.5 * len(rows)
    # Commas and spaces also occur inside cells, so the other marks are stronger evidence.
    return has_columns, round(share, 1) + (0 if separator in ", " else 0.3)


def _first_data_line(rows: list[Row], width: int, numeric: list[int]) -> int:
    """Pass over titles, headers and notes such as "rate, 250", but not a row with a bad cell."""

    def is_data(row: Row) -> bool:
        if not _has_values(row) or not width - 1 <= len(row) <= width:
            return False
        numbers = sum(bool(_NUMBER.fullmatch(row[n])) for n in numeric if n < len(row))
        return numbers == len(numeric) or _is_value(row[0]) or row[0].lower() in ("", "nan")

    lines = [i for i, row in enumerate(rows) if _has_values(row)]
    first = next((i for i in lines if is_data(rows[i])), lines[0])
    if _is_default_header(rows[first], rows[first + 1 :]):
        return first + 1
    # Under a header, a row of values whose first cell is text is data, not a second header.
    above = rows[max(0, first - 2) : first]
    is_bad_row = [(len(row), _has_values(row)) for row in above] == [(width, False), (width, True)]
    return first - is_bad_row


def _header_rows(above: list[Row], width: int, separator: str) -> list[Row]:
    """The rows just above the data that name every column, and perhaps some empty ones."""
    headers: list[Row] = []
    for row in reversed([row for row in above if row]):
        if _is_comment(row):
            row = [row[0].lstrip("#%/ "), *row[1:]]
            row = row[1:] if len(row) > width and not row[0] else row
        if len(row) > width and not headers and separator != " ":
            width = len(row)
        if len(row) != width or _is_default_header(row, []):
            break
        headers.insert(0, row)
    return headers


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
    if len(headers) > 1 and not _has_values(headers[-2]) and all(map(_UNIT.fullmatch, headers[-1])):
        pairs = zip(headers[-2], (unit.strip("()[]'-") for unit in headers[-1]), strict=True)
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
