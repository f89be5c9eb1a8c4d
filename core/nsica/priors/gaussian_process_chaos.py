"""Sources that have the flat spectrum of noise, yet follow from their past.

The tracker finds columns and noise in the spectrogram, where such a source is invisible. Only the
Gaussian process can tell it from noise.
"""

import numpy as np

from nsica.aliases import Array
from nsica.priors.gaussian_process import Cases, Regression, choose_inducing
from nsica.priors.gaussian_process_source import (
    FIRST_KERNEL,
    ProcessSettings,
    linear_residuals,
    past_and_present,
    root_mean_square,
    span_variance,
)

FLAT = 0.5
"""A spectrum counts as flat if a linear predictor leaves this share of the power."""
HINT_NATS = 2.0
"""For each inducing point. Fitting pure noise gains a quarter of this."""
CHAOS_RATIO = 4.0
"""The linear predictor's error over the Gaussian process's, in power. Audio stays near 1.1."""
NOISE_SHARE = 0.05
"""Of the errors' variance, which also holds the past's noise, amplified by the slope of f."""


def hints_at_chaos(signal: Array, settings: ProcessSettings) -> bool:
    """Whether a signal is flat and still partly predictable, as a mixture of chaotic ones is."""
    inputs, targets = past_and_present(signal / root_mean_square(signal), settings.order)
    linear = np.mean(linear_residuals(inputs, targets, len(targets)) ** 2)
    if linear < FLAT:
        return False
    inducing = choose_inducing(FIRST_KERNEL, inputs, settings.inducing_points)
    cases = Cases(inputs, targets, np.full(len(targets), linear))
    errors = targets - Regression(FIRST_KERNEL, inducing, cases).function.mean(inputs)
    gain = len(targets) / 2 * (1 - np.mean(errors**2) / linear)
    return bool(gain > HINT_NATS * settings.inducing_points)


def noise_ceiling(signal: Array, errors: Array, span: int) -> float:
    """The most noise variance to assume, given a (p + T,) source and its (T,) errors.

    Noise cannot be predicted, so it lies below the errors. The ceiling is infinite where a linear
    predictor does nearly as well, since the spectrum then tells all.
    """
    scale = root_mean_square(signal)
    inputs, targets = past_and_present(signal / scale, len(signal) - len(errors))
    linear = span_variance(linear_residuals(inputs, targets, span), span)
    nonlinear = span_variance(errors / scale, span)
    if np.median(linear / nonlinear) < CHAOS_RATIO:
        return np.inf
    return float(NOISE_SHARE * np.median(nonlinear) * scale**2)
