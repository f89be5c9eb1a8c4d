"""How close a run came to the truth. K counts true sources and M outputs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nsica.aliases import Array
from nsica.blocks import release
from nsica.errors import InputError
from nsica.history import HistoryView
from nsica.methods.base import Layout
from nsica.recording import Recording
from nsica.records import PATH_POINTS
from nsica.spool import Spool

AUDIBLE_DB = -30
"""A source is audible in a frame whose power is above this, against its mean power so far."""
MAX_SIR_DB = 120
POINTS_PER_FRAME = 16
BLOCK_SAMPLES = 2**18


@dataclass(frozen=True, eq=False)
class Scores:
    """The scores of the frames so far, under one matching of outputs to sources."""

    sir: Array
    """(K,) equation 42 in dB, after one gain. NaN until a source has sounded; 0 with no output."""
    outputs: tuple[int | None, ...]
    """The output of each source, or None where there are too few outputs."""
    gains: Array
    """(K,) output times gain is the least-squares fit to the source."""
    _energy: Array  # (frames, K)
    _cosines: Array | None  # (frames, K, M) between true and estimated columns
    _totals: Array  # (frames + 1, K + M, K + M) running sums of all products

    def sir_after(self, frames: int) -> Array:
        """(K,) `sir` over the first `frames` frames alone, under the same matching."""
        products, count = self._totals[frames], len(self.outputs)
        pairs, _ = _fit(products, count)
        sir = [0.0 if m is None else pairs[k, m] for k, m in enumerate(self.outputs)]
        return np.where(products.diagonal()[:count] > 0, sir, np.nan)

    @property
    def mean_sir(self) -> float:
        """Over the sources that have sounded; NaN if none has."""
        return mean_of_known(self.sir)

    def source_of(self, output: int) -> int | None:
        """The source that an output stands for, or None for a spare output."""
        return self.outputs.index(output) if output in self.outputs else None

    @cached_property
    def audible(self) -> Array:
        """(frames, K) bool. A silent source's column cannot be known, so draw its error apart."""
        mean = self._energy.sum(axis=0) / max(1, len(self._energy))
        return self._energy > mean * 10 ** (AUDIBLE_DB / 10)

    @cached_property
    def signs(self) -> Array:
        """(K,) the one sign that brings each output's column closest to its source's."""
        if self._matched_cosines is None:
            return np.where(self.gains < 0, -1, 1)
        return np.where((self._matched_cosines * self.audible).sum(axis=0) < 0, -1, 1)

    @cached_property
    def mixing_error(self) -> Array | None:
        """(frames, K) |a - â|² of unit columns, averaged along the path within each frame.

        NaN for a source with no output; None where the truth or the method has no columns.
        """
        if self._matched_cosines is None:
            return None
        return np.maximum(2 - 2 * self.signs * self._matched_cosines, 0)

    @property
    def mean_mixing_error(self) -> float:
        """Over the frames in which each source is audible; NaN where it is undefined."""
        error = self.mixing_error
        return np.nan if error is None else mean_of_known(error[self.audible])

    @cached_property
    def _matched_cosines(self) -> Array | None:
        if self._cosines is None:
            return None
        matched = np.full(self._energy.shape, np.nan)
        for source, output in enumerate(self.outputs):
            if output is not None:
                matched[:, source] = self._cosines[:, source, output]
        return matched


class Scoreboard:
    """Scores a run as it grows. Each frame is read once, so a rewind costs nothing."""

    def __init__(self, recording: Recording) -> None:
        if recording.truth is None:
            raise InputError("There is nothing to score against. Add the true sources.")
        self._truth = recording.truth
        self._layout: Layout | None = None

    def update(self, view: HistoryView) -> Scores:
        if not self._continues(view):
            self._reset(view.layout)
        stride = max(1, BLOCK_SAMPLES // view.layout.frame_length)
        for first in range(len(self._energy), view.frames, stride):
            self._read(view, first, min(first + stride, view.frames))

        count = len(self._truth.names)
        sir, outputs, gains = _match(self._totals.array[view.frames], count)
        has_columns = view.path is not None and self._truth.columns is not None
        cosines = self._cosines.array[: view.frames] if has_columns else None
        energy, totals = self._energy.array[: view.frames], self._totals.array[: view.frames + 1]
        return Scores(sir, outputs, gains, energy, cosines, totals)

    def _reset(self, layout: Layout) -> None:
        count = len(self._truth.names)
        self._layout = layout
        self._energy = Spool((count,), float)
        self._cosines = Spool((count, layout.outputs), float)
        # Row f holds the products of all sources and outputs, summed over the first f frames.
        size = count + layout.outputs
        self._totals = Spool((size, size), float)
        self._totals.append(np.zeros((1, size, size)))

    def _continues(self, view: HistoryView) -> bool:
        """Whether `view` agrees with the last frame that both have, as a fork's would not."""
        if view.layout != self._layout:
            return False
        shared = min(view.frames, len(self._energy))
        if shared == 0:
            return True
        before, after = self._totals.array[shared - 1 : shared + 1]
        again = before + self._products(view, shared - 1, shared)[0]
        return bool(np.abs(again - after).max() <= 1e-13 * np.abs(after).max())

    def _read(self, view: HistoryView, first: int, end: int) -> None:
        products = self._products(view, first, end)
        self._totals.append(np.cumsum([self._totals.array[-1], *products], axis=0)[1:])
        self._energy.append(products.diagonal(axis1=1, axis2=2)[:, : len(self._truth.names)])
        if view.path is not None and self._truth.columns is not None:
            within = (np.arange(POINTS_PER_FRAME) + 0.5) / POINTS_PER_FRAME
            times = (np.arange(first, end)[:, None] + within) * view.frame_seconds
            true = self._truth.columns(times.ravel())
            true = true.reshape(*times.shape, *true.shape[1:])
            estimated = _along(view.path[first:end], within)
            self._cosines.append(np.einsum("fpnk,fpnm->fkm", true, estimated) / POINTS_PER_FRAME)

    def _products(self, view: HistoryView, first: int, end: int) -> Array:
        """(frames, K + M, K + M) inner products of the sources and outputs in each frame."""
        length, count = view.layout.frame_length, len(self._truth.names)
        span = slice(first * length, end * length)
        sources, outputs = self._truth.sources[span], view.sources[span]
        both = np.zeros(((end - first) * length, count + view.layout.outputs))
        both[: len(sources), :count] = sources
        both[: len(outputs), count:] = outputs
        release(sources)
        release(outputs)
        framed = both.reshape(end - first, length, -1)
        return framed.transpose(0, 2, 1) @ framed


def _fit(products: Array, count: int) -> tuple[Array, Array]:
    """(K, M) the SIR and the gain of each output as an estimate of each source."""
    energy = products.diagonal()
    cross = products[:count, count:]
    fits = cross / np.where(energy[count:] > 0, energy[count:], 1)
    explained = fits * cross / np.where(energy[:count] > 0, energy[:count], 1)[:, None]
    return np.minimum(10 * np.log10(1 / np.maximum(1 - explained, 1e-300)), MAX_SIR_DB), fits


def _match(products: Array, count: int) -> tuple[Array, tuple[int | None, ...], Array]:
    """Pair sources with outputs for the highest total SIR; return SIR, outputs and gains."""
    from scipy.optimize import linear_sum_assignment

    pairs, fits = _fit(products, count)
    rows, columns = linear_sum_assignment(pairs, maximize=True)
    sir, gains = np.zeros(count), np.zeros(count)
    sir[rows], gains[rows] = pairs[rows, columns], fits[rows, columns]
    sir[products.diagonal()[:count] == 0] = np.nan
    matching = dict(zip(rows.tolist(), columns.tolist(), strict=True))
    return sir, tuple(matching.get(source) for source in range(count)), gains


def _along(path: Array, within: Array) -> Array:
    """(frames, PATH_POINTS, N, M) to unit columns at fractions `within` of each frame."""
    knots = np.linspace(0, 1, PATH_POINTS)
    weights = np.array([np.interp(within, knots, unit) for unit in np.eye(PATH_POINTS)])
    columns = np.einsum("qp,fqnm->fpnm", weights, path)
    return columns / np.maximum(np.linalg.norm(columns, axis=2, keepdims=True), 1e-300)


def mean_of_known(values: Array) -> float:
    """The mean of the values that are not NaN; NaN if there are none."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if known.size else np.nan


def predictability(signals: Array) -> Array:
    """Equation 43 for each column of (samples, channels): F = log(V / U).

    V and U sum the squared errors of a long (0.99) and a short (0.5) moving average of the
    samples before each one. NaN for a silent column.
    """
    from scipy.signal import lfilter

    def error(memory: float) -> Array:
        predicted = lfilter([0, 1 - memory], [1, -memory], signals, axis=0)
        return ((signals - predicted) ** 2).sum(axis=0)

    with np.errstate(invalid="ignore"):
        return np.log(error(0.99) / error(0.5))


def kurtosis(signals: Array) -> Array:
    """Excess kurtosis of each column of (samples, channels): 0 if Gaussian, NaN if silent."""
    squares = (signals - signals.mean(axis=0, dtype=float)) ** 2
    with np.errstate(invalid="ignore"):
        return (squares**2).mean(axis=0) / squares.mean(axis=0) ** 2 - 3
