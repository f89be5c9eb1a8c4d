"""Sources as Gaussian processes with a short-time spectrum.

A cell of the short-time transform is Gaussian with variance v, and v is inverse-gamma about a
smooth envelope, which makes the cell Student-t. With the posterior mean s and the share g:

    size = smooth(|s|) / smooth(sqrt g)        over three windows, and over a few bins or many
    envelope = size_few^1.5 size_many^0.5      v = (c envelope + E|s|^2) / (c + 1)

Where the data say little (g is small), v leans toward the shape of the source's usual spectrum,
which is handed on. A frame whose spectrogram is flat tells this model nothing, and goes to
`white` instead.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Factor
from nsica.priors.white import refit_white, sample_blocks
from nsica.shorttime import ShortTime
from nsica.tracking.model import Blocks, CellPosterior, CellPrior, SourceModel
from nsica.tracking.noise import is_gaussian
from nsica.tracking.vectors import compiled, smooth

LEAST_SHARE = 1e-3
BROAD_REACH = 10
SHAPE_REACH = 40  # bins over which a source's present loudness is compared with its usual one
SHAPE_PULL = 0.3
SHAPE_KEPT = 0.85  # by each frame in which the source sounds
SHAPE_CELLS = 3.0  # clear cells that a bin needs before its usual level is trusted
TINY = 1e-30


@dataclass(frozen=True)
class Spectra:
    """What is handed on. Arrays are (M, K)."""

    latest: Array  # the last frame's mean variances
    usual: Array  # the mean log power of the cells that clearly were the source's
    cells: Array  # how many of them there have lately been

    def pull(self, variances: Array, shares: Array) -> Array:
        """The (B, M, K) factors that draw `variances` toward the usual shape."""
        excess = np.log(variances + TINY) - self.usual
        _remove_local_mean(excess, shares + 0.02, SHAPE_REACH)
        trust = np.minimum(self.cells / SHAPE_CELLS, 1)
        return np.exp(SHAPE_PULL * trust * (shares - 1) * excess)

    def update(self, sources: CellPosterior) -> "Spectra":
        variances, shares = sources.prior.variances, sources.shares
        power = (sources.means**2).mean(axis=1) + variances * (1 - shares)
        heard = (shares**2).sum(axis=0)
        cells = heard + self.cells * np.where(heard.mean(axis=1) > 1, SHAPE_KEPT, 1)[:, None]
        news = (shares**2 * (np.log(abs(power) + TINY) - self.usual)).sum(axis=0)
        return Spectra(variances.mean(axis=0), self.usual + news / (cells + TINY), cells)


class SpectralSources(SourceModel[Spectra]):
    """`reach` counts the bins that the envelope averages on either side; `firmness` is c."""

    factor = Factor(
        "Source spectra",
        ("sources", "spectra"),
        (
            r"\hat s = V A^\top C^{-1} x,\quad g_m = v_m a_m^\top C^{-1} a_m",
            r"\sqrt{e_m} = \mathrm{smooth}(|\hat s_m|)\,/\,\mathrm{smooth}(\sqrt{g_m})",
            r"v_m = (c\,e_m + \mathrm{E}|s_m|^2)\,/\,(c + 1)",
        ),
        "",
        "A Wiener filter gives each source's share of every cell of the spectrogram. Its power, "
        "smoothed over neighbouring cells, becomes the source's variance there.",
    )

    def __init__(self, transform: ShortTime, outputs: int, reach: int, firmness: float) -> None:
        self.transform, self.outputs, self.reach, self.firmness = (
            transform,
            outputs,
            reach,
            firmness,
        )
        self.margin = transform.margin

    def initial(self) -> Spectra:
        return Spectra(*np.zeros((3, self.outputs, self.transform.hop + 1)))

    def analyse(self, padded: Array, margin: int) -> Blocks:
        blocks = Blocks.short_time(self.transform, padded, margin)
        if blocks.is_white and not is_gaussian(padded):
            return sample_blocks(padded[margin:], self.transform.length, self.transform.hop)
        return blocks

    def synthesise(self, cells: Array) -> Array:
        if _are_samples(cells):
            return np.concatenate(cells[:, 0].mT)[: self.transform.length]
        return self.transform.synthesise(cells)

    def refit(self, memory: Spectra, sources: CellPosterior) -> CellPrior:
        if _are_samples(sources.means):
            return refit_white(sources)
        variances, ratio = np.empty((2, *sources.shares.shape))
        old = sources.prior.variances
        _refit(sources.means, sources.shares, old, self.reach, self.firmness, variances, ratio)
        log_density = self.firmness * (np.log(ratio).sum() - ratio.sum() + ratio.size)
        return CellPrior(
            variances * memory.pull(variances, sources.shares), None, float(log_density)
        )

    def learn(self, memory: Spectra, sources: CellPosterior) -> tuple[Spectra, Mapping[str, Array]]:
        if _are_samples(sources.means):
            flat = (sources.means**2).mean(axis=(0, 1, 3))
            return replace(memory, latest=np.outer(flat, np.ones(self.transform.hop + 1))), {}
        return memory.update(sources), {}


def _are_samples(cells: Array) -> bool:
    return cells.shape[1] == 1


@compiled
def _refit(
    means: Array, shares: Array, old: Array, reach: int, firmness: float, new: Array, ratio: Array
) -> None:
    """Fill in the `new` variances, and the `ratio` of the envelope to them."""
    count, components, outputs, width = means.shape
    power, size, root = np.empty((count, width)), np.empty((count, width)), np.empty((count, width))
    sizes, roots = np.empty(width), np.empty(width)
    fine, broad = np.empty(width), np.empty(width)
    for m in range(outputs):
        for b in range(count):
            for k in range(width):
                power[b, k] = 0.0
            for r in range(components):
                for k in range(width):
                    power[b, k] += means[b, r, m, k] ** 2 / components
            for k in range(width):
                size[b, k], root[b, k] = np.sqrt(power[b, k]), np.sqrt(shares[b, m, k]) + 1e-9
        for b in range(count):
            before, after = max(b - 1, 0), min(b + 1, count - 1)
            for k in range(width):
                sizes[k] = size[before, k] + size[b, k] + size[after, k]
                roots[k] = root[before, k] + root[b, k] + root[after, k]
            _local_ratio(sizes, roots, reach, fine)
            _local_ratio(sizes, roots, BROAD_REACH, broad)
            for k in range(width):
                # A variance that reached zero could never grow again.
                least = old[b, m, k] * min(1.0, LEAST_SHARE / (shares[b, m, k] + 1e-12))
                envelope = max(fine[k] * np.sqrt(fine[k] * broad[k]), least)
                expected = power[b, k] + old[b, m, k] * (1 - shares[b, m, k])
                new[b, m, k] = (firmness * envelope + expected) / (firmness + 1)
                ratio[b, m, k] = envelope / new[b, m, k]


@compiled
def _local_ratio(above: Array, below: Array, reach: int, out: Array) -> None:
    sums = np.empty(len(out))
    smooth(above, reach, out)
    smooth(below, reach, sums)
    for k in range(len(out)):
        out[k] /= sums[k]


@compiled
def _remove_local_mean(values: Array, weights: Array, reach: int) -> None:
    """From each row of (B, M, K) `values`, in place."""
    count, outputs, width = values.shape
    weighted, mean = np.empty(width), np.empty(width)
    for b in range(count):
        for m in range(outputs):
            for k in range(width):
                weighted[k] = values[b, m, k] * weights[b, m, k]
            _local_ratio(weighted, weights[b, m], reach, mean)
            for k in range(width):
                values[b, m, k] -= mean[k]
