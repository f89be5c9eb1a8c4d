"""The paper's source model for OLGP-ICA: a Gaussian process per source, learned frame by frame."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Factor
from nsica.methods.base import Layout
from nsica.priors.gaussian_process import Cases, Function, Kernel, Regression, choose_inducing
from nsica.priors.gaussian_process_cells import BlockPredictor, cell_priors
from nsica.priors.gaussian_process_chaos import noise_ceiling
from nsica.priors.gaussian_process_source import (
    FIRST_KERNEL,
    ProcessSettings,
    kernel_traces,
    learn_kernel,
    linear_residuals,
    past_and_present,
    root_mean_square,
    span_variance,
)
from nsica.settings import setting
from nsica.shorttime import ShortTime
from nsica.tracking.model import Blocks, CellPosterior, CellPrior, SourceModel

LEAST_CASES = 1000
THINNING = 5
"""Neighbouring samples say nearly the same about f, so one in this many is learned from."""
MOST_REWEIGHTINGS = 4
KERNEL_STEPS = 3
LEAST_BAND_BINS = 8
NEGLIGIBLE_CHANGE = 0.1
"""A source that moved by less than this share of its errors' variance keeps its prediction."""
SOUNDING_SHARE = 0.05


class OnlineProcessSettings(ProcessSettings):
    """What the frame-by-frame Gaussian processes can be told."""

    source_memory: float = setting(
        0.1,
        "Source memory",
        "The share of its precision that a source's posterior keeps as the next frame's prior.",
        low=0.0,
        high=1.0,
    )
    learn_kernel: bool = setting(
        True, "Learn the kernel", "Learn each source's λ and ξ from the marginal likelihood."
    )
    error_band: float = setting(
        1000.0,
        "Error bandwidth",
        "The prediction's errors have one variance in each band this wide. From half the sample "
        "rate on they are white, as in the paper.",
        low=10.0,
        high=100_000.0,
        unit="Hz",
        log=True,
    )


@dataclass(frozen=True)
class ProcessBelief:
    """What is known of one source after a frame."""

    kernel: Kernel = FIRST_KERNEL
    summary: Cases | None = None  # the posterior of f at its inducing points, widened
    function: Function | None = None  # as fitted to the last frame, on signal / scale
    scale: float = 1.0
    noise_ceiling: float = np.inf


@dataclass(frozen=True)
class Prediction:
    """One source's Gaussian process, fitted to its present estimate."""

    signal: Array  # (p + T,)
    scale: float
    regression: Regression  # of signal / scale
    errors: Array  # (T,) in the same units
    noise: Array  # (T,) their variance
    blocks: BlockPredictor


@dataclass(frozen=True)
class PredictedCells(CellPrior):
    """Carries the predictions from one sweep to the next."""

    predictions: tuple[Prediction, ...] = ()


Beliefs = tuple[ProcessBelief, ...]


class ProcessSources(SourceModel[Beliefs]):
    """Refits each source's f on every sweep, and its kernel once a frame."""

    factor = Factor(
        "Source predictions",
        ("sources", "function"),
        (
            r"s_t = f(s_{t-1}, \ldots, s_{t-p}) + e_t,\quad e_t \sim \mathcal{N}(0, v_t)",
            r"\kappa(z, z') = \xi \exp(-\frac{\lambda}{2} \|z - z'\|^2)",
            r"\hat f(z) = k_u(z)^\top (K_{uu} + K_{uf} V^{-1} K_{fu})^{-1} K_{uf} V^{-1} \hat s",
            r"\hat s = \mu + \Sigma A^\top C^{-1} (x - A \mu)",
        ),
        "(5)-(7), (18), (44)-(47)",
        "A Gaussian process learns to predict each source from its own past. The prediction and "
        "the size of its errors give the mean μ and the covariance Σ that the source is expected "
        "to have, and a Wiener filter weighs these against the mixture.",
    )

    def __init__(
        self, settings: OnlineProcessSettings, layout: Layout, transform: ShortTime
    ) -> None:
        self.settings, self.outputs, self.transform = settings, layout.outputs, transform
        self.span = settings.residual_span(layout.rate)
        self.margin = transform.margin
        bins = transform.hop + 1
        bands = min(layout.rate / 2 / settings.error_band, bins / LEAST_BAND_BINS)
        self.edges = np.linspace(0, bins, max(1, round(bands)) + 1).astype(np.int64)

    def initial(self) -> Beliefs:
        return (ProcessBelief(),) * self.outputs

    def analyse(self, padded: Array, margin: int) -> Blocks:
        return Blocks.short_time(self.transform, padded, margin)

    def synthesise(self, cells: Array) -> Array:
        return self.transform.synthesise(cells)

    def refit(self, memory: Beliefs, sources: CellPosterior) -> CellPrior:
        # The Wiener filter leaves a cell only its share of the prior's power. Learning from
        # that would teach ever steeper spectra, so the power is given back first.
        prior = sources.prior
        centre = 0.0 if prior.means is None else prior.means
        restored = centre + (sources.means - centre) / np.sqrt(sources.shares[:, None] + 1e-6)
        signals = self.transform.synthesise(restored, ahead=True).T
        lasts = prior.predictions if isinstance(prior, PredictedCells) else [None] * len(memory)
        predictions = tuple(map(self.predict, memory, signals, lasts))
        variances, means = cell_priors([one.blocks for one in predictions], sources, self.edges)
        # Overlapping windows hold every sample twice, and the tracker halves this sum.
        log_density = -2 * sum(one.regression.complexity for one in predictions)
        return PredictedCells(variances, means, log_density, predictions)

    def learn(self, memory: Beliefs, sources: CellPosterior) -> tuple[Beliefs, Mapping[str, Array]]:
        assert isinstance(sources.prior, PredictedCells)
        sounding = sources.shares.mean(axis=(0, 2)) > SOUNDING_SHARE
        beliefs = tuple(map(self.hand_on, memory, sources.prior.predictions, sounding))
        return beliefs, kernel_traces([belief.kernel for belief in beliefs])

    def noise_ceiling(self, memory: Beliefs) -> float:
        return min(belief.noise_ceiling for belief in memory)

    def predict(self, belief: ProcessBelief, signal: Array, last: Prediction | None) -> Prediction:
        """Fit f to `signal`, with its samples weighted by the errors of the `last` sweep."""
        settings, order = self.settings, self.settings.order
        if last is not None:
            change = (signal - last.signal)[order:] / last.scale
            if np.mean(change**2 / last.noise) < NEGLIGIBLE_CHANGE:
                return last
        scale = root_mean_square(signal)
        inputs, targets = past_and_present(signal / scale, order)
        if last is None:
            noise = span_variance(linear_residuals(inputs, targets, self.span), self.span)
            inducing = choose_inducing(belief.kernel, inputs, settings.inducing_points)
        else:
            noise, inducing = last.noise, last.regression.inducing
        count = max(LEAST_CASES, len(targets) // THINNING)
        for _ in range(MOST_REWEIGHTINGS):
            cases = Cases(inputs, targets, noise).at_most(count)
            if belief.summary is not None:
                cases = cases.joined(belief.summary)
            regression = Regression(belief.kernel, inducing, cases)
            predicted = regression.function.mean(inputs)
            errors = targets - predicted
            assumed, noise = noise, span_variance(errors, self.span)
            if np.median(assumed / noise) < 2:
                break
        blocks = BlockPredictor.of(self.transform, inputs, predicted, targets, scale)
        return Prediction(signal, scale, regression, errors, noise, blocks)

    def hand_on(self, belief: ProcessBelief, fitted: Prediction, sounding: bool) -> ProcessBelief:
        """The next frame's prior. A silent source keeps its kernel and what it knew of f."""
        regression, function = fitted.regression, fitted.regression.function
        belief = replace(belief, function=function, scale=fitted.scale)
        if not sounding:
            return belief
        kernel, summary, points = belief.kernel, None, function.inducing
        if self.settings.learn_kernel:
            cases = regression.cases.at_most(len(regression.cases.targets) // 2)
            kernel = learn_kernel(kernel, points, cases, KERNEL_STEPS)
        if self.settings.source_memory:
            doubt = function.variance(points) / self.settings.source_memory
            summary = Cases(points, function.mean(points), doubt)
        ceiling = noise_ceiling(fitted.signal, fitted.scale * fitted.errors, self.span)
        return replace(belief, kernel=kernel, summary=summary, noise_ceiling=ceiling)
