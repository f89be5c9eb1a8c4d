"""Columns of numbers as a signal: which are sensors, which is time, and what the rate is."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.blocks import in_blocks
from nsica.errors import InputError
from nsica.files.request import RateNeededError
from nsica.files.signal import Blocks, Signal
from nsica.limits import MAX_RATE, MIN_RATE

UNREADABLE = "\N{REPLACEMENT CHARACTER}"
"""Stands in a name for each byte that is not UTF-8."""
_SECONDS_IN = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "millisecond", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "μs", "usec", "micros", "microsecond", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nanos", "nanosecond", "nanoseconds"), 1e-9),
    **dict.fromkeys(("min", "minutes"), 60.0),
}
_TIME_WORDS = {"time", "times", "timestamp", "datetime", "elapsed", "zeit", "temps", "tiempo"}
_COUNTER_WORDS = {"index", "idx", "sample", "samples", "n", "no", "nr", "row", "id", "frame"}


@dataclass(frozen=True)
class Columns:
    """What a table or an array file holds."""

    file: str
    values: Array  # (rows, columns), NaN where a cell is not a number
    names: tuple[str, ...]  # empty strings where the file has none
    locate: Callable[[int, int], str]  # (row, column) of `values`, in the file's own terms
    clock: int | None = None  # a column that is known to be in seconds
    rate: float | None = None
    notes: tuple[str, ...] = ()


def is_time_name(name: str) -> bool:
    """True of "t", "Time (ms)" and "seconds"; not of "T3" or "speed (m/s)"."""
    words = _words(name)
    rest = [word for word in words if word not in _SECONDS_IN]
    return bool(_TIME_WORDS.intersection(words)) or (bool(words) and rest in ([], ["t"]))


def as_signal(columns: Columns, rate: float | None, assumed_rate: float | None) -> Signal:
    """`rate` overrides what the file says, and `assumed_rate` serves where it says nothing."""
    values, notes = columns.values, list(columns.notes)
    if not len(values):
        raise InputError(f"{columns.file} is empty: it has no samples. Choose another file.")
    roles = [_role(columns, n) for n in range(values.shape[1])]
    sensors = [n for n, role in enumerate(roles) if role == "sensor"]
    if not sensors:
        raise InputError(f"{columns.file} has only a time column. Add a column for each sensor.")
    labels = [f"column {name or n + 1!r}" for n, name in enumerate(columns.names)]
    notes += [
        f"In {columns.file}, {label} is {role} and not a sensor."
        for label, role in zip(labels, roles, strict=True)
        if role != "sensor"
    ]
    rate = rate or columns.rate
    clocks = [n for n, role in enumerate(roles) if role == "time"]
    if clocks and not (is_time := np.isfinite(values[:, clocks[0]])).all():
        place = columns.locate(int(is_time.argmin()), clocks[0])
        raise InputError(f"{place} is not a time. Correct or remove that row.")
    if rate is None and clocks:
        rate, remark = _rate_from_times(columns, clocks[0])
        notes.append(f"The time column gives a rate of {rate:g} Hz.{remark}")
    if not (rate := rate or assumed_rate):
        raise _rate_needed(f"{columns.file} has no time column.")

    def blocks() -> Blocks:
        for block in in_blocks(values):
            yield block[:, sensors].astype(np.float64)

    return Signal(
        blocks,
        rate,
        tuple(columns.names[n] or f"x{k + 1}" for k, n in enumerate(sensors)),
        len(values),
        lambda sample, channel: columns.locate(sample, sensors[channel]),
        tuple(notes),
    )


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).casefold())


def _rate_needed(cause: str) -> RateNeededError:
    return RateNeededError(f"{cause} Give the sample rate in Hz (--rate on the command line).")


def _role(columns: Columns, n: int) -> str:
    """A name alone does not decide: "T" may be a temperature, so the values must rise too."""
    name = columns.names[n]
    if n == columns.clock or " ".join(_words(name)) in _TIME_WORDS:
        return "time"
    head = np.asarray(columns.values[:10_000, n], np.float64)
    steps = np.diff(head[np.isfinite(head)])
    if len(steps) < 2 or steps.sum() <= 0 or np.mean(steps < 0) > 0.01:
        return "sensor"
    if is_time_name(name):
        return "time"
    if (steps == 1).all() and (n == 0 or _COUNTER_WORDS.intersection(_words(name))):
        return "a row counter"
    is_even = np.abs(head - np.linspace(head[0], head[-1], len(head))).max() <= 2 * steps.max()
    is_unnamed_clock = n == 0 and len(steps) >= 8 and steps.max() < steps.sum() / 4 and is_even
    return "time" if is_unnamed_clock else "sensor"


def _rate_from_times(columns: Columns, n: int) -> tuple[float, str]:
    """Return the rate, and a remark if the rows are not evenly spaced."""
    times = np.asarray(columns.values[:, n], np.float64)
    steps = np.diff(times)
    if (steps < 0).any():
        raise _rate_needed(f"{columns.locate(int((steps < 0).argmax()) + 1, n)} goes back in time.")
    if not steps.any():
        raise _rate_needed(f"The time column of {columns.file} does not advance.")
    # Times are often rounded, so the rate comes from their whole span, less any gaps.
    usual = float(np.median(steps[steps > 0]))
    is_gap = steps > 2.5 * usual
    even, unit = steps[~is_gap], _unit(columns, n, times[0], usual)
    rate = len(even) / (even.sum() * unit)
    doubt = np.ptp(even) / even.sum() + 1e-9
    rate = next(
        (r for k in range(-1, 4) if abs((r := round(rate, k)) - rate) <= doubt * rate), rate
    )
    if not MIN_RATE <= rate <= MAX_RATE:
        raise _rate_needed(
            f"The time column of {columns.file} gives {rate:g} Hz, and the limits are "
            f"{MIN_RATE:g} to {MAX_RATE:g} Hz."
        )
    remark = ""
    if steps.max() > 1.75 * usual:
        remark = (
            f" {columns.locate(int(steps.argmax()) + 1, n)} follows a gap of "
            f"{steps.max() * unit:g} s. Rows are taken as evenly spaced, so later times shift."
        )
    return float(rate), remark


def _unit(columns: Columns, n: int, first: float, step: float) -> float:
    """The length in seconds of one unit of the time column."""
    if n == columns.clock:
        return 1.0
    if f"{UNREADABLE}s" in columns.names[n]:  # most likely µs, and surely not seconds
        raise _rate_needed(f"{columns.file} is not in UTF-8, so its unit of time is unreadable.")
    for word in _words(columns.names[n]):
        if word in _SECONDS_IN:
            return _SECONDS_IN[word]
    for unit in (1.0, 1e-3, 1e-6, 1e-9):
        if 1e9 < first * unit < 4e9 and step * unit <= 1:  # Unix time, 2001 to 2096
            return unit
    could_be_days = 36_526 < first < 73_050 and step < 1e-4  # a spreadsheet's dates, from 2000
    if step >= 1 or could_be_days:
        raise _rate_needed(f"The time column of {columns.file} has no unit, such as 'time (ms)'.")
    return 1.0
