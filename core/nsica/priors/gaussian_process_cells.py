"""A Gaussian process's prediction as Gaussians on the cells of a short-time transform.

In that form the tracker of the mixing can integrate the sources out. Within one short block, the
prediction is split into a linear filter and a remainder:

    s_t = f(past) + e_t = h' past + r_t + e_t

In the block's spectrum that reads H S = R + E, with H(w) = 1 - sum_k h_k exp(-i w k). The errors
are white with variance v, so a cell S is Gaussian with mean R / H and variance v / |H|^2
(Whittle's likelihood). B counts blocks and K frequencies.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nsica.aliases import Array
from nsica.shorttime import ShortTime
from nsica.tracking.cells import GATE, GATE_REACH, compiled, smooth
from nsica.tracking.model import CellPosterior

RIDGE = 1e-6
UNGATED_WEIGHT = 1e-3
REMAINDER_DOUBT = 0.005
"""Share of the remainder's power that is added to v. A perfect prediction would leave the data no
share in the source, and a column that hears nothing drifts away."""
LEAST_GAIN = 1e-8
LEAST_CELL_VARIANCE = 1e-30


@dataclass(frozen=True)
class BlockPredictor:
    """One source's prediction, block by block."""

    filters: Array  # (B, K) complex H
    remainder: Array  # (B, K) complex R, scaled like the cells

    @classmethod
    def of(
        cls, transform: ShortTime, inputs: Array, predicted: Array, errors: Array | None
    ) -> "BlockPredictor":
        """From (p, T) inputs and (T,) predictions, which end at the transform's last centre.

        Given the (T,) `errors`, each block's filter also takes in whatever is linear in them.
        """
        (order, length), hop = inputs.shape, transform.hop
        rows = np.zeros((order + 2, (len(transform.centres) + 1) * hop))
        known = rows[:, -hop - length : -hop]
        known[:order], known[order] = inputs, predicted
        known[order + 1] = predicted if errors is None else predicted + errors
        pieces = sliding_window_view(rows, 2 * hop, axis=1)[:, ::hop].swapaxes(0, 1)
        pieces = pieces * transform.window

        gram = (pieces @ pieces.mT)[:, :order]
        ridge = (RIDGE * gram[:, :1, :1] + 1e-100) * np.eye(order)
        taps = np.linalg.solve(gram[:, :, :order] + ridge, gram[:, :, order:]).mT
        remainder = pieces[:, order] - (taps[:, :1] @ pieces[:, :order])[:, 0]
        polynomial = np.hstack([np.ones((len(taps), 1)), -taps[:, 1]])
        return cls(np.fft.rfft(polynomial, 2 * hop), np.fft.rfft(remainder) * np.sqrt(2 / hop))


def cell_priors(predictors: list[BlockPredictor], sources: CellPosterior) -> tuple[Array, Array]:
    """Variances (B, M, K) and means (B, 2, M, K), with each block's v fitted to `sources`."""
    heard = sources.means
    if sources.prior.means is not None:
        heard = heard - (1 - sources.shares[:, None]) * sources.prior.means
    variances, means = np.empty(sources.shares.shape), np.empty(heard.shape)
    for m, predictor in enumerate(predictors):
        _fit_blocks(
            m, heard, sources.shares, predictor.filters, predictor.remainder, variances, means
        )
    return variances, means


@compiled
def _fit_blocks(
    m: int, heard: Array, shares: Array, filters: Array, rest: Array, variances: Array, means: Array
) -> None:
    """Fill in source m. `heard` is what the data alone say of each cell, times its share g.

    The errors are H heard - g c R. The weight c, from 0 to 1, is how far the remainder holds in
    this block, and v = sum |errors|^2 / sum g. Both are fitted to the cells that count as
    evidence for the column: a misfit there would push the column aside.
    """
    count, width = filters.shape
    weights, filtered = np.empty(width), np.empty(width, np.complex128)
    for b in range(count):
        g, h, r = shares[b, m], filters[b], rest[b]
        smooth(g, GATE_REACH, weights)
        overlap, energy, cells = 0.0, 1e-100, 1e-12
        for k in range(width):
            weights[k] = (weights[k] >= GATE) + UNGATED_WEIGHT
            filtered[k] = h[k] * complex(heard[b, 0, m, k], heard[b, 1, m, k])
            overlap += weights[k] * (filtered[k] * r[k].conjugate()).real
            energy += weights[k] * g[k] * _power(r[k])
            cells += weights[k] * g[k]
        c = min(max(overlap / energy, 0.0), 1.0)
        v = REMAINDER_DOUBT * c**2 * energy / (2 * cells)
        for k in range(width):
            v += weights[k] * _power(filtered[k] - g[k] * c * r[k]) / (2 * cells)
        for k in range(width):
            gain = 1 / (_power(h[k]) + LEAST_GAIN)
            mean = c * gain * r[k] * h[k].conjugate()
            means[b, 0, m, k], means[b, 1, m, k] = mean.real, mean.imag
            variances[b, m, k] = v * gain + LEAST_CELL_VARIANCE


@compiled
def _power(value: complex) -> float:
    return value.real**2 + value.imag**2
