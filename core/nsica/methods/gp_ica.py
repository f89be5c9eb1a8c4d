"""GP-ICA: one mixing matrix for the whole recording, and Gaussian-process sources (5)-(7).

With s = W x and the errors e_mt = s_mt - f_m(s_m,t-1, ..., s_m,t-p), the log likelihood is

    log |det W| + sum_m mean_t log N(e_mt | 0, v_mt)

per time step. Each round fits every f_m to its current source, then takes a Newton step on W.
"""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array, Progress
from nsica.inspection import Node, SourceView
from nsica.methods.base import Frame, Layout
from nsica.methods.fixed_mixing import (
    MOST_VALUES,
    FixedMixing,
    FixedMixingMethod,
    Whitening,
    spread_draw,
)
from nsica.priors.gaussian_process import Cases, Function, Regression, choose_inducing
from nsica.priors.gaussian_process_source import (
    FIRST_KERNEL,
    KERNEL_TRACES,
    ProcessSettings,
    kernel_traces,
    learn_kernel,
    linear_residuals,
    past_and_present,
    prediction_view,
    span_variance,
)
from nsica.records import FrameRecord
from nsica.settings import setting

FUNCTION_CASES = 6000
KERNEL_CASES = 1000
KERNEL_STEPS = 4
LEAST_CURVATURE = 0.02
LONGEST_STEP = 0.5
SETTLED = 3e-4


class GpIcaSettings(ProcessSettings):
    rounds: int = setting(
        25,
        "Rounds",
        "The most times that the Gaussian processes and the mixing matrix are refitted in turn.",
        low=1,
        high=500,
        advanced=True,
    )


@dataclass(frozen=True)
class GpIcaFit(FixedMixing):
    functions: tuple[Function, ...]  # (M,)
    scales: Array  # (M,) root mean square of each source: the unit that its function works in


class GpIca(FixedMixingMethod[GpIcaSettings, GpIcaFit]):
    settings_type = GpIcaSettings
    traces = KERNEL_TRACES
    objective = (
        "The log likelihood of the outputs at the fitted mixing matrix and the mean of each "
        "Gaussian process. It is a point estimate, not a bound."
    )
    graph = (
        Node("kernel", r"\lambda, \xi", (0, 0)),
        Node("function", "f", (1, 0), ("kernel",)),
        Node("sources", "s_t", (2, 0), ("function",)),
        Node("mixing", "A", (1, 1)),
        Node("mixture", "x_t", (2, 1), ("sources", "mixing"), observed=True),
    )

    def __init__(self, settings: GpIcaSettings, layout: Layout) -> None:
        super().__init__(settings, layout)
        self.margin = settings.order
        self.span = settings.residual_span(layout.rate)

    def fit(self, samples: Array, progress: Progress) -> GpIcaFit:
        progress(0.0)
        lagged = self._draw_spans(samples)
        whitening = Whitening.of(lagged[0].T, self.layout.outputs)
        found, functions = self._demix(whitening.matrix @ lagged, progress)

        columns = whitening.mixing(found)
        scales = np.linalg.norm(columns, axis=0)
        columns = columns / scales
        demixing = np.linalg.pinv(columns)
        demixing[whitening.rank :] = 0
        silence = np.zeros((1 + self.settings.order, self.span))
        functions += [self._refit(None, silence)] * (len(scales) - whitening.rank)
        return GpIcaFit(columns, demixing, tuple(functions), scales)

    def report(self, fitted: GpIcaFit, frame: Frame) -> FrameRecord:
        order = self.settings.order
        signals = fitted.demixing @ frame.padded[:-order].T / fitted.scales[:, None]
        likelihood = -np.linalg.slogdet(fitted.columns.T @ fitted.columns)[1] / 2
        for function, signal, scale in zip(fitted.functions, signals, fitted.scales, strict=True):
            inputs, targets = past_and_present(signal, order)
            likelihood += _log_density(targets - function.mean(inputs), self.span) - np.log(scale)
        record = fitted.record(frame.samples)
        if unused := self.layout.sensors - self.layout.outputs:
            rest = np.sum((frame.samples - record.sources @ fitted.columns.T) ** 2, axis=1) / unused
            likelihood += unused * _log_density(np.sqrt(rest), len(rest))
        traces = kernel_traces([function.kernel for function in fitted.functions])
        return replace(record, terms={"Likelihood": float(likelihood)}, traces=traces)

    def source_views(
        self, posterior: GpIcaFit, frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        signals = (record.sources / posterior.scales).T
        return [
            prediction_view(function, signal, self.span, self.layout.rate)
            for function, signal in zip(posterior.functions, signals, strict=True)
        ]

    def _draw_spans(self, samples: Array) -> Array:
        """(1 + p, N, T): whole spans from all over the recording, delayed by 0 to p samples."""
        order, span = self.settings.order, min(self.span, len(samples))
        count = max(8, MOST_VALUES // (self.layout.outputs * span))
        starts = spread_draw(np.arange(len(samples) // span) * span, count, self.settings.seed)
        times = (starts[:, None] + np.arange(span)).ravel() - np.arange(1 + order)[:, None]
        return (samples[np.maximum(times, 0)] * (times >= 0)[..., None]).transpose(0, 2, 1)

    def _demix(self, white: Array, progress: Progress) -> tuple[Array, list[Function]]:
        """W (K, K) with unit rows, and each source's function, for (1 + p, K, T) samples."""
        # The axes of the covariance with the previous sample already part unlike spectra.
        previous = white[0] @ white[1].T
        demixing = np.linalg.eigh(previous + previous.T)[1].T
        functions = [self._refit(None, row @ white) for row in demixing]
        for done in range(self.settings.rounds if len(demixing) > 1 else 0):
            progress(done / self.settings.rounds)
            step = _climb(functions, demixing @ white, self.span)
            demixing = demixing + step @ demixing
            demixing /= np.linalg.norm(demixing, axis=1, keepdims=True)
            functions = [
                self._refit(function, row @ white)
                for function, row in zip(functions, demixing, strict=True)
            ]
            if np.abs(step).max() < SETTLED:
                break
        return demixing, functions

    def _refit(self, last: Function | None, lagged: Array) -> Function:
        """The function and kernel of a (1 + p, T) source, weighted by the errors of `last`."""
        targets, inputs = lagged[0], lagged[1:]
        if last is None:
            kernel, errors = FIRST_KERNEL, linear_residuals(inputs, targets, self.span)
        else:
            kernel, errors = last.kernel, targets - last.mean(inputs)
        cases = Cases(inputs, targets, span_variance(errors, self.span))
        inducing = choose_inducing(kernel, inputs, self.settings.inducing_points)
        kernel = learn_kernel(kernel, inducing, cases.at_most(KERNEL_CASES), KERNEL_STEPS)
        return Regression(kernel, inducing, cases.at_most(FUNCTION_CASES)).function


def log_likelihood(functions: list[Function], lagged: Array, change: Array, span: int) -> float:
    """Per time step, of the (1 + p, K, T) sources s once they are replaced by (I + change) s."""
    turn = np.eye(len(change)) + change
    total = np.linalg.slogdet(turn)[1]
    for function, row in zip(functions, turn, strict=True):
        source = row @ lagged
        total += _log_density(source[0] - function.mean(source[1:]), span)
    return float(total)


def slope_and_curvature(functions: list[Function], lagged: Array, span: int) -> tuple[Array, Array]:
    """The gradient of `log_likelihood` in the change, and its Gauss-Newton diagonal: each (K, K).

    A little of source k in source m moves the error e_m by d_mk = s_k - grad f_m . past of s_k.
    """
    slope, curvature = np.eye(len(functions)), np.zeros((len(functions),) * 2)
    for m, function in enumerate(functions):
        predicted, taps = function.mean_and_slope(lagged[1:, m])
        errors = lagged[0, m] - predicted
        precision = 1 / span_variance(errors, span) / len(errors)
        moved = lagged[0] - np.einsum("pt,pkt->kt", taps, lagged[1:])
        slope[m] -= moved @ (errors * precision)
        curvature[m] = moved**2 @ precision
    return slope, curvature


def _climb(functions: list[Function], lagged: Array, span: int) -> Array:
    """A change (K, K) that raises the likelihood: Newton's step for each pair of sources."""
    slope, curvature = slope_and_curvature(functions, lagged, span)
    # A pair's Hessian is [[c_mk, 1], [1, c_km]], which is singular for sources that look alike.
    least = (curvature + curvature.T - np.hypot(curvature - curvature.T, 2)) / 2
    curvature = curvature + np.maximum(LEAST_CURVATURE - least, 0)
    step = (curvature.T * slope - slope.T) / (curvature * curvature.T - 1)
    np.fill_diagonal(step, 0)
    step /= max(1, np.linalg.norm(step, 2) / LONGEST_STEP)
    before = log_likelihood(functions, lagged, 0 * step, span)
    while np.abs(step).max() > SETTLED and log_likelihood(functions, lagged, step, span) < before:
        step /= 3
    return step


def _log_density(errors: Array, span: int) -> float:
    """Mean log N(e_t | 0, v_t) at the variance that each span's errors show."""
    return float(-np.log(2 * np.pi * np.e * span_variance(errors, span)).mean() / 2)
