"""The classic ICA learning rule, with the plain or the natural gradient."""

from dataclasses import replace
from typing import Literal

import numpy as np

from nsica.aliases import Array, Progress
from nsica.methods.density_view import AMPLITUDES
from nsica.methods.fixed_mixing import WhitenedIca, Whitening, spread_draw
from nsica.settings import Settings, setting

TOLERANCE = 3e-4
LEAST_RATE = 1e-9
RECOVERY = 1.2
MOST_GAIN = 30.0
DRAWN_FOR_GAIN = 8000


class NaturalGradientSettings(Settings):
    rule: Literal["natural", "plain"] = setting(
        "natural",
        "Gradient",
        "The natural gradient multiplies the plain one by WᵀW, and so learns equally fast "
        "however close the columns lie.",
    )
    density: Literal["auto", "super-gaussian", "sub-gaussian"] = setting(
        "auto",
        "Source density",
        "Speech is super-Gaussian (peaked); hum and uniform noise are sub-Gaussian (flat). "
        "'auto' chooses for each output as it learns.",
    )
    learning_rate: float = setting(
        1.0,
        "Learning rate",
        "The longest step. It is shortened for as long as it would raise the objective.",
        low=0.001,
        high=2.0,
        symbol="η",
        log=True,
    )
    iterations: int = setting(
        200, "Iterations", "The most gradient steps to take.", low=1, high=2000, log=True
    )
    whiten: bool = setting(
        True,
        "Whiten first",
        "Decorrelate the channels first. Turn it off to see the plain gradient fall behind.",
    )


class Outputs:
    """y = W z, and D = -log|det W| - sum_m mean log p(y_m) under either source density.

    -log p(y) is log cosh y for a peaked source and y^4 / 4 for a flat one.
    """

    def __init__(self, demixing: Array, signals: Array) -> None:
        self.demixing = demixing
        self._y = y = demixing @ signals
        self._squares, self._tanh = y * y, np.tanh(y)
        self._log_cosh = (np.abs(y) - np.log1p(np.abs(self._tanh))).mean(axis=1)
        self._fourth = (self._squares**2).mean(axis=1)

    def look_peaked(self) -> Array:
        """(K,) whether each output's kurtosis is above a Gaussian's."""
        return self._fourth > 3 * self._squares.mean(axis=1) ** 2

    def objective(self, peaked: Array) -> float:
        energy = np.where(peaked, self._log_cosh, self._fourth / 4).sum()
        return float(energy - np.linalg.slogdet(self.demixing)[1])

    def imbalance(self, peaked: Array) -> Array:
        """E[phi(y) y'] - I, with phi = -(log p)'. It equals dD/dW times W'."""
        scores = np.where(peaked[:, None], self._tanh, self._squares * self._y)
        return scores @ self._y.T / self._y.shape[1] - np.eye(len(scores))


class NaturalGradient(WhitenedIca[NaturalGradientSettings]):
    """W <- W - eta dD/dW, or W <- W - eta dD/dW W'W."""

    settings_type = NaturalGradientSettings

    def whitening(self, samples: Array) -> Whitening:
        found = super().whitening(samples)
        if self.settings.whiten:
            return found
        return replace(found, deviations=np.ones(found.rank))

    def demix(self, white: Array, progress: Progress) -> Array:
        settings, size = self.settings, white.shape[1]
        signals = np.ascontiguousarray(white.T)
        # The principal axes of two equally loud sources are a saddle, so start anywhere else.
        start, _ = np.linalg.qr(np.random.default_rng(settings.seed).standard_normal((size, size)))
        outputs, rate = Outputs(start, signals), settings.learning_rate
        for done in range(settings.iterations):
            progress(done / settings.iterations)
            peaked = self._are_peaked(outputs)
            demixing, imbalance = outputs.demixing, outputs.imbalance(peaked)
            if np.abs(imbalance).max() < TOLERANCE:
                break
            gradient = imbalance @ (
                demixing if settings.rule == "natural" else np.linalg.inv(demixing).T
            )
            while rate > LEAST_RATE:
                trial = Outputs(demixing - rate * gradient, signals)
                if trial.objective(peaked) < outputs.objective(peaked):
                    outputs, rate = trial, min(RECOVERY * rate, settings.learning_rate)
                    break
                rate /= 2
            else:
                break
        return outputs.demixing

    def density(self, output: Array) -> tuple[str, Array]:
        """Drawn at the gain that the rule settles on, where E[phi(y) y] = 1."""
        from scipy.optimize import brentq
        from scipy.special import gamma

        peaked = self._are_peaked(Outputs(np.eye(1), output[None]))
        some = spread_draw(output, DRAWN_FOR_GAIN, self.settings.seed)[None]

        def imbalance(gain: float) -> float:
            return Outputs(np.full((1, 1), gain), some).imbalance(peaked).item()

        gain = brentq(imbalance, 0, MOST_GAIN, xtol=1e-3) if imbalance(MOST_GAIN) > 0 else MOST_GAIN
        y = gain * AMPLITUDES
        if peaked[0]:
            return "The fixed super-Gaussian density, 1 / cosh y.", gain / (np.pi * np.cosh(y))
        height = gain * np.sqrt(2) / gamma(0.25)
        return "The fixed sub-Gaussian density, exp(-y⁴ / 4).", height * np.exp(-(y**4) / 4)

    def _are_peaked(self, outputs: Outputs) -> Array:
        if self.settings.density == "auto":
            return outputs.look_peaked()
        return np.full(len(outputs.demixing), self.settings.density == "super-gaussian")
