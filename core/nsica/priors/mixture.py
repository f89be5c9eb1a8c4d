"""Mixture-of-Gaussians sources, equation (11). M counts sources, K components and L cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import digamma, gammaln

from nsica.aliases import Array
from nsica.inspection import Factor
from nsica.priors.gamma import Gamma
from nsica.priors.source import Belief, SourcePrior


@dataclass(frozen=True)
class Dirichlet:
    """Independent distributions over the last axis."""

    counts: Array

    @property
    def mean(self) -> Array:
        return self.counts / self.counts.sum(axis=-1, keepdims=True)

    @cached_property
    def mean_log(self) -> Array:
        return digamma(self.counts) - digamma(self.counts.sum(axis=-1, keepdims=True))

    def divergence(self, prior: "Dirichlet") -> float:
        totals = gammaln(self.counts.sum(axis=-1)) - gammaln(prior.counts.sum(axis=-1))
        each = gammaln(prior.counts) - gammaln(self.counts)
        return float(totals.sum() + np.sum(each + (self.counts - prior.counts) * self.mean_log))


@dataclass(frozen=True)
class Components:
    """q(mu) q(gamma) of Gaussian components. All arrays are (M, K)."""

    centre: Array  # the mean of q(mu)
    certainty: Array  # the precision of q(mu)
    precision: Gamma

    @classmethod
    def about(cls, centre: Array, variance: Array, outputs: int, strength: float) -> "Components":
        """A prior worth `strength` cells about (K,) values, the same for every source."""
        variance, centre = np.tile(variance, (outputs, 1)), np.tile(centre, (outputs, 1))
        shape = np.full(variance.shape, strength / 2)
        return cls(centre, strength / variance, Gamma(shape, shape * variance))

    @cached_property
    def polynomial(self) -> Array:
        """(M, K, 3) coefficients of 1, s and s^2 in E[log N(s | mu, 1 / gamma)]."""
        gamma = self.precision.mean
        found = np.empty((*gamma.shape, 3))
        square = self.centre**2 + 1 / self.certainty
        found[..., 0] = 0.5 * (self.precision.mean_log - np.log(2 * np.pi) - gamma * square)
        found[..., 1] = gamma * self.centre
        found[..., 2] = -0.5 * gamma
        return found

    def update(self, sums: Array, current: "Components") -> "Components":
        """The posterior under this prior, given (M, K, 3) sums of 1, s and s^2 per component."""
        count, first, second = sums[..., 0], sums[..., 1], sums[..., 2]
        gamma = current.precision.mean
        certainty = self.certainty + gamma * count
        centre = (self.certainty * self.centre + gamma * first) / certainty
        squares = second - 2 * centre * first + count * (centre**2 + 1 / certainty)
        return Components(centre, certainty, self.precision.observe(count, squares))

    def forget(self, origin: "Components", keep: Array) -> "Components":
        """Blend the natural parameters with those of `origin`. `keep` is (M, 1)."""

        def blend(own: Array, other: Array) -> Array:
            return keep * own + (1 - keep) * other

        certainty = blend(self.certainty, origin.certainty)
        shift = blend(self.certainty * self.centre, origin.certainty * origin.centre)
        precision = Gamma(
            blend(self.precision.shape, origin.precision.shape),
            blend(self.precision.rate, origin.precision.rate),
        )
        return Components(shift / certainty, certainty, precision)

    def terms(self, prior: "Components") -> dict[str, float]:
        ratio = prior.certainty / self.certainty
        means = ratio - 1 - np.log(ratio) + prior.certainty * (self.centre - prior.centre) ** 2
        return {
            "component means": -0.5 * float(means.sum()),
            "component precisions": -self.precision.divergence(prior.precision),
        }

    def densities(self, source: int, values: Array) -> Array:
        """(K, len(values))"""
        gamma, centre = self.precision.mean[source, :, None], self.centre[source, :, None]
        return np.sqrt(gamma / (2 * np.pi)) * np.exp(-0.5 * gamma * (values - centre) ** 2)


@dataclass(frozen=True)
class Mixture:
    weights: Dirichlet
    components: Components


def powers(mean: Array, variance: Array) -> Array:
    """(M, 3, L) expectations of 1, s and s^2."""
    found = np.empty((len(mean), 3, mean.shape[1]))
    found[:, 0], found[:, 1], found[:, 2] = 1, mean, mean * mean + variance
    return found


def gaussian_form(components: Components, shares: Array) -> tuple[Array, Array]:
    """Each cell's precision and shift (M, L), given (M, K, L) shares of the components."""
    gamma = components.precision.mean[:, None]
    return (gamma @ shares)[:, 0], (gamma * components.centre[:, None] @ shares)[:, 0]


def exponentiate(logits: Array) -> Array:
    """Overwrite (M, K, L) `logits` by exp(logits - peak), and return the peaks (M, 1, L)."""
    peak = logits.max(axis=1, keepdims=True)
    logits -= peak
    # Underflow takes a slow path through exp and all that follows.
    np.exp(np.maximum(logits, -80, out=logits), out=logits)
    return peak


def first_components(outputs: int, count: int, strength: float, sparse: bool) -> Components:
    """A ladder of variances about zero. Samples may be flat-topped, so two rungs step aside."""
    aside = 2 if count >= 4 and not sparse else 0
    low, high = (1e-4, 30.0) if sparse else (1e-2, 4.0)
    rungs = count - aside
    variance = np.r_[np.geomspace(low, high, rungs) if rungs > 1 else 1.0, [0.2] * aside]
    centre = np.r_[np.zeros(rungs), [-1.0, 1.0][:aside]]
    return Components.about(centre, variance, outputs, strength)


class MixturePrior(SourcePrior[Mixture]):
    """Dirichlet weights, Gaussian means and Gamma precisions."""

    factor = Factor(
        "Source mixture",
        ("pi", "mu", "gamma"),
        (
            r"r_{mkt} \propto \exp\langle\log\pi_{mk} + "
            r"\log N(s_{mt} \mid \mu_{mk}, \gamma_{mk}^{-1})\rangle",
            r"\Phi_{\pi}^{(l)} = \Phi_{\pi}^{(l-1)} + \sum_t r_{mkt}",
            r"\langle\gamma_{mk}\rangle = \frac{2u + \sum_t r_{mkt}}"
            r"{2\omega + \sum_t r_{mkt}\langle(s_{mt} - \mu_{mk})^2\rangle}",
        ),
        "(11), (24)",
        "Each cell is shared out among its source's Gaussians, "
        "whose weights, means and precisions are then refitted.",
    )

    @cached_property
    def _origin(self) -> Mixture:
        given = self.options
        return Mixture(
            Dirichlet(np.full((given.outputs, given.components), given.strength)),
            first_components(given.outputs, given.components, given.strength, given.sparse),
        )

    def initial(self) -> Mixture:
        return self._origin

    def predict(self, posterior: Mixture, keep: Array) -> Mixture:
        share, origin = keep[:, None], self._origin
        counts = share * posterior.weights.counts + (1 - share) * origin.weights.counts
        return Mixture(Dirichlet(counts), posterior.components.forget(origin.components, share))

    def update(
        self, prior: Mixture, current: Mixture, mean: Array, variance: Array
    ) -> Belief[Mixture]:
        features = powers(mean, variance)
        logits = current.components.polynomial.copy()
        logits[..., 0] += current.weights.mean_log
        shares = logits @ features
        peak = exponentiate(shares)
        total = shares.sum(axis=1, keepdims=True)
        shares *= 1 / total
        sums = shares @ features.transpose(0, 2, 1)
        weights, components = prior.weights, prior.components
        if self.options.learns:
            weights = Dirichlet(weights.counts + sums[..., 0])
            components = components.update(sums, current.components)

        def terms() -> dict[str, float]:
            entropy = peak.sum() + np.log(total).sum() - np.vdot(logits, sums)
            constant = np.vdot(components.polynomial[..., 0] + weights.mean_log, sums[..., 0])
            return {
                "sources": float(entropy + constant),
                "component weights": -weights.divergence(prior.weights),
                **components.terms(prior.components),
            }

        return Belief(*gaussian_form(components, shares), terms, Mixture(weights, components))

    def density(self, posterior: Mixture, source: int, values: Array) -> Array:
        weights = posterior.weights.mean[source, :, None]
        return weights * posterior.components.densities(source, values)
