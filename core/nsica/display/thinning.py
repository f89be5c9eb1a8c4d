"""Cuts curves and stretches down to what a plot of some width can show."""

import numpy as np

from nsica.aliases import Array


def thin(x: Array, y: Array, start: float, end: float, bins: int) -> tuple[Array, Array]:
    """The part of a curve from `start` to `end`, as the extremes of about `bins` bins.

    `x` (points,) rises. `y` is (points,), or (points, curves) for a bundle, which comes back as
    one line with NaN between its curves, or as its common outline where it is dense.
    """
    rows = _rows(x, start, end)
    x, y = x[rows], y[rows].reshape(rows.stop - rows.start, y[:1].size or 1)
    if y.size <= 2 * bins:
        gap = np.full((1, y.shape[1]), np.nan)
        return np.tile(np.append(x, x[-1:]), y.shape[1]), np.vstack([y, gap[: len(x)]]).T.ravel()
    x, low, high = thin_band(x, y, y, start, end, bins)
    extremes = np.column_stack([np.fmin.reduce(low, 1), np.fmax.reduce(high, 1)])
    return np.repeat(x, 2), extremes.ravel()


def thin_band(
    x: Array, low: Array, high: Array, start: float, end: float, bins: int
) -> tuple[Array, Array, Array]:
    """As `thin`, for the area between two curves. It never gets narrower."""
    rows = _rows(x, start, end)
    count = rows.stop - rows.start
    edges = np.arange(0, count, max(1, count // max(bins, 1)))
    return x[rows][edges], np.fmin.reduceat(low[rows], edges), np.fmax.reduceat(high[rows], edges)


def stretches(mask: Array, step: float) -> Array:
    """(stretches, 2) the start and end of each run of True, where an entry lasts `step`."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2) * step


def thin_stretches(spans: Array, start: float, end: float, bins: int) -> Array:
    """Those of the ordered (stretches, 2) that show, joined across gaps under one bin."""
    spans = np.clip(spans[(spans[:, 1] > start) & (spans[:, 0] < end)], start, end)
    if not len(spans):
        return spans
    is_gap = spans[1:, 0] - spans[:-1, 1] > (end - start) / max(bins, 1)
    return np.column_stack([spans[np.append(True, is_gap), 0], spans[np.append(is_gap, True), 1]])


def _rows(x: Array, start: float, end: float) -> slice:
    """One point beyond each end is kept, so that a line runs off the plot's edge."""
    first, last = np.searchsorted(x, [start, end])
    return slice(max(0, int(first) - 1), min(len(x), int(last) + 1))
