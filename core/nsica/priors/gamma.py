"""The Gamma distribution, which is the posterior of every scalar precision."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammaln

from nsica.aliases import Array


@dataclass(frozen=True)
class Gamma:
    """Independent variables with densities proportional to x^(shape - 1) exp(-rate x)."""

    shape: Array
    rate: Array

    @property
    def mean(self) -> Array:
        return self.shape / self.rate

    @property
    def mean_log(self) -> Array:
        return digamma(self.shape) - np.log(self.rate)

    def observe(self, count: Array | float, squares: Array) -> "Gamma":
        """The posterior of a precision after `count` Gaussian errors with this sum of squares."""
        return Gamma(self.shape + 0.5 * count, self.rate + 0.5 * squares)

    def divergence(self, prior: "Gamma") -> float:
        """KL(self || prior), summed over the variables."""
        return float(
            np.sum(
                (self.shape - prior.shape) * digamma(self.shape)
                - gammaln(self.shape)
                + gammaln(prior.shape)
                + prior.shape * np.log(self.rate / prior.rate)
                + self.shape * (prior.rate / self.rate - 1)
            )
        )
