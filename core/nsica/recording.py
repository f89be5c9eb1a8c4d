"""A mixture to separate, wherever it came from, and what is known to be true of it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from nsica.aliases import Array
from nsica.errors import InputError
from nsica.limits import MAX_CHANNELS, MAX_RATE, MAX_VALUE, MIN_RATE
from nsica.records import Event


@dataclass(frozen=True, eq=False)
class Truth:
    """The answers. They serve scores and plots, and never reach a method."""

    sources: Array  # (samples, sources)
    names: tuple[str, ...]
    columns: Callable[[Array], Array] | None = None
    """Seconds (T,) to unit columns (T, sensors, sources), where known and free of delays."""
    silences: tuple[tuple[int, float, float], ...] = ()  # (source, start, end) in seconds
    events: tuple[Event, ...] = ()


@dataclass(frozen=True, eq=False)
class Recording:
    """Finite float samples, (samples, sensors). Long ones are mapped from disk."""

    samples: Array
    rate: float
    names: tuple[str, ...]
    title: str = ""
    truth: Truth | None = None
    notes: tuple[str, ...] = ()  # what loading did to the data, in words for the user

    @classmethod
    def from_array(cls, x: ArrayLike, rate: float) -> "Recording":
        samples = as_samples(x)
        if samples.size == 0:
            raise InputError("The input is empty. Pass an array of (samples, channels).")
        length, channels = samples.shape
        if channels > MAX_CHANNELS >= length:
            raise InputError(
                f"The input has {length} samples of {channels} channels, so it looks transposed. "
                "Pass an array of (samples, channels), such as x.T."
            )
        rate = as_rate(rate)
        require_supported(rate, channels)
        return cls(samples, rate, tuple(f"x{n + 1}" for n in range(channels)))

    @property
    def sensors(self) -> int:
        return self.samples.shape[1]

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


def as_samples(x: ArrayLike) -> Array:
    """Return `x` as finite floats, (samples, channels). Integers keep their values."""
    if isinstance(x, str | PathLike):
        raise InputError("The input is the name of a file. Read it first, with nsica.files.load.")
    if isinstance(x, np.ma.MaskedArray) and np.ma.is_masked(x):
        raise InputError("The input has masked values. Remove them or fill them in.")
    try:
        samples = np.asarray(x)
    except ValueError:
        raise InputError("The channels differ in length. Cut or pad them to one length.") from None
    if samples.dtype == object:  # as from a pandas frame of nullable numbers
        with suppress(TypeError, ValueError):
            samples = samples.astype(np.float64)
    if samples.dtype.kind not in "fiu":
        raise InputError(
            f"The input holds {samples.dtype} values. Pass real numbers, with no gaps and no "
            "columns of text or dates."
        )
    if samples.ndim not in (1, 2):
        raise InputError(f"The input has {samples.ndim} axes. Pass two: (samples, channels).")
    if samples.dtype != np.float32:
        samples = samples.astype(np.float64, copy=False)
    if samples.ndim == 1:
        samples = samples[:, None]
    if bad := first_unusable(samples):
        raise InputError(
            f"The input is not finite (NaN, infinite or beyond {MAX_VALUE:g}) at sample {bad[0]} "
            f"of channel {bad[1] + 1}. Remove or fill in such values."
        )
    return samples


def as_rate(rate: ArrayLike) -> float:
    """A plain number, also from the arrays of one value that NPZ and MAT files give."""
    value = np.asarray(rate)
    if value.size != 1 or value.dtype.kind not in "fiu":
        shown = repr(rate) if value.size == 1 else f"an array of {value.size} values"
        raise InputError(f"The sample rate is {shown}. Give one number, in Hz.")
    return value.item()


def first_unusable(samples: Array) -> tuple[int, int] | None:
    """The (sample, channel) of the first value that is not a number within the limit."""
    if samples.size == 0 or -MAX_VALUE <= samples.min() <= samples.max() <= MAX_VALUE:
        return None
    sample, channel = np.argwhere(~(abs(samples) <= MAX_VALUE))[0]
    return int(sample), int(channel)


def require_supported(rate: float, channels: int) -> None:
    """Refuse a rate or a count of channels past the limits."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(
            f"The sample rate is {rate}. Give one from {MIN_RATE:g} to {MAX_RATE:g} Hz."
        )
    if channels > MAX_CHANNELS:
        raise InputError(
            f"The input has {channels} channels, and the limit is {MAX_CHANNELS}. "
            "Choose fewer, or transpose it if its rows are the channels."
        )
