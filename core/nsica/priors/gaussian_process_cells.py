"""A Gaussian process's prediction as Gaussians on the cells of a short-time transform.

In that form the tracker of the mixing can integrate the sources out. Within one short block, the
prediction is split into the nearest linear filter and a remainder:

    s_t = f(past) + e_t = h' past + r_t + e_t

In the block's spectrum that reads H S = R + E, with H(w) = 1 - sum_k h_k exp(-i w k). The errors
have variance v, so a cell S is Gaussian with mean R / H and variance v / |H|^2 (Whittle's
likelihood). B counts blocks and K frequencies.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nsica.aliases import Array
from nsica.shorttime import ShortTime
from nsica.tracking.cells import GATE, GATE_REACH
from nsica.tracking.model import CellPosterior
from nsica.tracking.vectors import compiled, smooth

RIDGE = 1e-9
CLEAR_GAIN = 2.0
"""A block keeps its remainder only if f beats the best linear filter by this factor in power.
Otherwise it counts as error: it would mostly repeat the source's estimate, mistakes included."""
REMAINDER_DOUBT = 0.1
"""Share of the remainder's power that is added to v. The remainder comes from the source's own
estimate, so trusting it fully would pin the columns where they stand."""
UNGATED_WEIGHT = 1e-3
LEAST_RESPONSE = 1e-8
LEAST_CELL_VARIANCE = 1e-30


@dataclass(frozen=True)
class BlockPredictor:
    """One source's prediction, block by block."""

    gains: Array  # (B, K) 1 / |H|^2
    means: Array  # (B, 2, K) R / H, scaled like the cells

    @classmethod
    def of(
        cls, transform: ShortTime, inputs: Array, predicted: Array, targets: Array, scale: float
    ) -> "BlockPredictor":
        """From (p, T) inputs and (T,) values in units of `scale`, up to the last block's centre."""
        (order, length), hop = inputs.shape, transform.hop
        rows = np.zeros((order + 2, (len(transform.centres) + 1) * hop))
        known = rows[:, -hop - length : -hop]
        known[:order], known[-2], known[-1] = inputs, predicted, targets
        pieces = sliding_window_view(rows, 2 * hop, axis=1)[:, ::hop].swapaxes(0, 1)
        pieces = pieces * transform.window

        gram = (pieces @ pieces.mT)[:, :order]
        ridge = (RIDGE * gram[:, :1, :1] + 1e-100) * np.eye(order)
        taps = np.linalg.solve(gram[:, :, :order] + ridge, gram[:, :, order:]).mT
        filters = np.fft.rfft(np.hstack([np.ones((len(taps), 1)), -taps[:, 0]]), 2 * hop)
        gains = 1 / (filters.real**2 + filters.imag**2 + LEAST_RESPONSE)

        remainder, linear_errors = (pieces[:, order:] - taps @ pieces[:, :order]).swapaxes(0, 1)
        errors = pieces[:, -1] - pieces[:, -2]
        kept = np.vecdot(linear_errors, linear_errors) > CLEAR_GAIN * np.vecdot(errors, errors)
        spectra = np.fft.rfft(remainder[kept]) * filters[kept].conj() * gains[kept]
        means = np.zeros((len(taps), 2, hop + 1))
        means[kept] = scale * np.sqrt(2 / hop) * np.stack([spectra.real, spectra.imag], axis=1)
        return cls(gains, means)


def cell_priors(
    predictors: list[BlockPredictor], sources: CellPosterior, edges: Array
) -> tuple[Array, Array]:
    """Variances (B, M, K) and means (B, 2, M, K), with v fitted to `sources`.

    Each block has one v for every band. `edges` holds the bands' first bins, and then K.
    """
    means = np.stack([one.means for one in predictors], axis=2)
    variances = np.stack([one.gains for one in predictors], axis=1)
    before = np.zeros_like(means) if sources.prior.means is None else sources.prior.means
    _scale_bands(variances, means, before, sources.means, sources.shares, edges)
    return variances, means


@compiled
def _scale_bands(
    gains: Array, means: Array, before: Array, posterior: Array, shares: Array, edges: Array
) -> None:
    """Multiply the `gains` by v = sum |H errors|^2 / sum g, in place.

    The errors are what the Wiener filter would add to the new `means`, from what it added to the
    means `before`. The sums run over the cells that count as evidence for the column: a misfit
    there would push the column aside.
    """
    count, outputs, width = shares.shape
    nearby = np.empty(width)
    for b in range(count):
        for m in range(outputs):
            g, gain = shares[b, m], gains[b, m]
            smooth(g, GATE_REACH, nearby)
            for band in range(len(edges) - 1):
                squares, cells = 0.0, 1e-12
                for k in range(edges[band], edges[band + 1]):
                    weight = (nearby[k] >= GATE) + UNGATED_WEIGHT
                    for r in range(2):
                        mean, old = means[b, r, m, k], before[b, r, m, k]
                        error = posterior[b, r, m, k] - old + g[k] * (old - mean)
                        squares += weight * (error**2 + REMAINDER_DOUBT * g[k] * mean**2) / gain[k]
                        cells += weight * g[k]
                for k in range(edges[band], edges[band + 1]):
                    gain[k] = gain[k] * squares / cells + LEAST_CELL_VARIANCE
