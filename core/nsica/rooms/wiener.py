"""Each source as one sensor hears it: a multichannel Wiener filter."""

import numpy as np

from nsica.aliases import Array
from nsica.rooms.cells import TINY, Bands, Cells, squared
from nsica.rooms.columns import Columns

SHARPENING = 1.5
"""Cells that two sources share make the mixture overstate how much each leaks into the other."""
LEAST_LEAK = 1e-7
ENVELOPE_SHARE = 0.5


def images(cells: Cells, columns: Columns, presence: Array, bands: Bands, sensors: Array) -> Array:
    """(T, M, F) v_m R_m (sum_k v_k R_k)^-1 x, each at its own of the (M,) `sensors`.

    A source's variance v in a cell lies between its power there and its mean over the band, and
    is scaled by its (M,) `presence`.
    """
    demixed = columns.demix(cells.directions) * np.sqrt(cells.power)[:, None]
    power = squared(demixed) * columns.column_power
    leaks = _shares(_shares(columns.variances * columns.column_power) ** SHARPENING) + LEAST_LEAK

    def settle(estimate: Array) -> tuple[Array, Array]:
        mixed = ENVELOPE_SHARE * bands.smooth(estimate) + (1 - ENVELOPE_SHARE) * estimate
        variances = presence[:, None] * mixed + TINY
        return variances, np.einsum("tmf,mnf->tnf", variances, leaks)

    variances, totals = settle(np.einsum("mnf,tnf->tmf", leaks / leaks.sum(axis=0), power))
    filtered = variances**2 * np.einsum("mnf,tnf->tmf", leaks**2, power / totals**2)
    variances, totals = settle(filtered)
    return variances * np.einsum("mnf,tnf->tmf", leaks * columns.mixing[sensors], demixed / totals)


def _shares(values: Array) -> Array:
    return values / values.sum(axis=1, keepdims=True)
