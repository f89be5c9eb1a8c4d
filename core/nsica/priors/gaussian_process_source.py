"""A source that a Gaussian process predicts from its own past: equations (5)-(7).

    s_t = f(s_t-1, ..., s_t-p) + e_t,   e_t ~ N(0, v_t)

The paper fixes v_t = 1. Sound swells and fades, so here v_t is learned for every short span. The
signal is divided by its root mean square first, which makes lambda and xi pure numbers.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nsica.aliases import Array
from nsica.inspection import Curve, SourceView, Trace
from nsica.priors.gaussian_process import Cases, Function, Kernel, Regression
from nsica.settings import Settings, setting

FIRST_KERNEL = Kernel(sharpness=0.02, variance=30.0)
LOG_KERNEL_LIMITS = np.log([(1e-4, 30.0), (1e-2, 1e4)])
LEAST_VARIANCE = 1e-7
"""Of the residual, against a signal of unit power: exact silence must not be infinitely likely."""
LEAST_SPAN = 32
VIEW_SAMPLES = 320

KERNEL_TRACES = {
    "lambda": Trace(
        "Kernel sharpness λ",
        "",
        "How quickly the prediction bends as the past samples change. Near zero it is linear.",
    ),
    "xi": Trace(
        "Kernel variance ξ",
        "",
        "The prior variance of the prediction, against the source's power. As λ falls, ξ rises "
        "to keep the same slope.",
    ),
}


class ProcessSettings(Settings):
    """What every method with Gaussian-process sources can be told."""

    order: int = setting(
        6,
        "Past samples",
        "How many of its own past samples predict a source's next one.",
        low=1,
        high=24,
        symbol="p",
        structural=True,
    )
    inducing_points: int = setting(
        32,
        "Inducing points",
        "How many points summarise each Gaussian process. More follow finer detail, and cost time.",
        low=8,
        high=128,
        symbol="J",
        advanced=True,
    )
    residual_seconds: float = setting(
        0.01,
        "Residual span",
        "How long the variance of the prediction's error is taken to hold still.",
        low=0.002,
        high=1.0,
        unit="s",
        log=True,
        advanced=True,
    )

    def residual_span(self, rate: float) -> int:
        return max(LEAST_SPAN, round(self.residual_seconds * rate))


def root_mean_square(signal: Array) -> float:
    """The unit that a source's function works in: 1 for exact silence."""
    return float(np.sqrt(np.mean(signal**2))) or 1.0


def past_and_present(signal: Array, order: int) -> tuple[Array, Array]:
    """Inputs (p, T), the latest sample first, and targets (T,), from (p + T,) samples."""
    return sliding_window_view(signal[:-1], order).T[::-1].copy(), signal[order:]


def span_variance(residuals: Array, span: int) -> Array:
    """(T,) the mean square of the span that each residual lies in. The last takes the leftover."""
    starts = np.arange(max(1, len(residuals) // span)) * span
    lengths = np.diff(starts, append=len(residuals))
    return np.repeat(np.add.reduceat(residuals**2, starts) / lengths + LEAST_VARIANCE, lengths)


def linear_residuals(inputs: Array, targets: Array, span: int) -> Array:
    """(T,) errors of the autoregression (4), fitted with the same changing variance."""
    residuals = targets
    for _ in range(2):
        weighted = inputs / span_variance(residuals, span)
        gram = weighted @ inputs.T + np.eye(len(inputs))
        residuals = targets - np.linalg.solve(gram, weighted @ targets) @ inputs
    return residuals


def learn_kernel(start: Kernel, inducing: Array, cases: Cases, steps: int) -> Kernel:
    """Climb the marginal likelihood (48) along its gradient (49), by quasi-Newton steps.

    Log lambda and log xi have a unit normal prior about `start`, so that cases which say nothing
    about the kernel, such as noise, leave it near where it was.
    """
    from scipy.optimize import minimize

    centre = np.log([start.sharpness, start.variance])

    def loss(point: Array) -> tuple[float, Array]:
        regression, moved = Regression(Kernel(*np.exp(point)), inducing, cases), point - centre
        return moved @ moved / 2 - regression.bound, moved - regression.gradient()

    reach = np.clip(centre[:, None] + [-2, 2], LOG_KERNEL_LIMITS[:, :1], LOG_KERNEL_LIMITS[:, 1:])
    options = {"maxfun": steps, "maxls": steps}
    found = minimize(loss, centre, jac=True, method="L-BFGS-B", bounds=reach, options=options)
    return Kernel(*np.exp(found.x).tolist())


def kernel_traces(kernels: list[Kernel]) -> dict[str, Array]:
    """The entries of `FrameRecord.traces` that `KERNEL_TRACES` describes."""
    return {
        "lambda": np.array([kernel.sharpness for kernel in kernels]),
        "xi": np.array([kernel.variance for kernel in kernels]),
    }


def prediction_view(function: Function, signal: Array, span: int, rate: float) -> SourceView:
    """The loudest stretch of a frame's `signal`, in the function's units, and its prediction."""
    order = len(function.inducing)
    inputs, targets = past_and_present(signal, order)
    predicted = function.mean(inputs)
    gain, linear_gain = (
        10 * np.log10(span_variance(targets, span) / span_variance(errors, span)).mean()
        for errors in (targets - predicted, linear_residuals(inputs, targets, span))
    )
    length = min(VIEW_SAMPLES, len(targets))
    first = int(np.convolve(targets**2, np.ones(length), "valid").argmax())
    shown = slice(first, first + length)
    time = 1000 * (order + np.arange(len(targets))[shown]) / rate
    return SourceView(
        f"Each sample predicted from the {order} before it. The Gaussian process removes "
        f"{gain:.1f} dB of the power, a linear predictor {linear_gain:.1f} dB.",
        "Time in the frame (ms)",
        "Amplitude (root mean squares)",
        (
            Curve("Source", time, targets[shown], "data"),
            Curve("Prediction", time, predicted[shown], "model"),
            Curve("Error", time, (targets - predicted)[shown], "component"),
        ),
    )
