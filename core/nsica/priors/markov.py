"""Sources whose Gaussian component follows a hidden Markov chain from cell to cell.

A chain has Z states. Each of the K components belongs to one state, and within a state the
components form a mixture. M counts sources and L cells.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from nsica.aliases import Array
from nsica.inspection import Factor
from nsica.priors.mixture import (
    Components,
    Dirichlet,
    exponentiate,
    first_components,
    gaussian_form,
    powers,
)
from nsica.priors.source import Belief, SourcePrior

STICKINESS = 100.0  # the first prior's odds of staying in a state against moving to one other


@dataclass(frozen=True)
class Chains:
    transitions: Dirichlet  # (M, Z, Z), from row to column
    weights: Dirichlet  # (M, K - Z + 1) of the last state's components; the others have one each
    components: Components
    occupancy: Array  # (M, K) the share of the latest cells that each component took


class MarkovPrior(SourcePrior[Chains]):
    """Every component is a state of its own."""

    factor = Factor(
        "Hidden Markov chain",
        ("pi", "mu", "gamma"),
        (
            r"q(z_m) \propto \prod_t \exp\langle\log\pi_{m, z_{t-1} z_t} + "
            r"\log N(s_{mt} \mid \mu_{m z_t}, \gamma_{m z_t}^{-1})\rangle",
        ),
        "(2)-(3)",
        "A forward and a backward pass share each cell out among its source's states, "
        "in the light of its neighbours.",
    )

    def first_states(self) -> tuple[int, Components]:
        """The number of states, and the prior of the components."""
        given = self.options
        count = given.components
        return count, first_components(given.outputs, count, given.strength, given.sparse)

    def initial(self) -> Chains:
        states, components = self.first_states()
        outputs, count = components.centre.shape
        rows = self.options.strength * (np.eye(states) + 1 / STICKINESS)
        # Counts under one would make a transition's expected log so low that it is never tried.
        transitions = Dirichlet(np.tile(rows * max(1, 1 / rows.min()), (outputs, 1, 1)))
        weights = Dirichlet(np.full((outputs, count - states + 1), self.options.strength))
        return Chains(transitions, weights, components, np.full((outputs, count), 1 / count))

    def update(
        self, prior: Chains, current: Chains, mean: Array, variance: Array
    ) -> Belief[Chains]:
        features, last = powers(mean, variance), len(self._membership) - 1
        logits = _emissions(current.components, current.weights)
        shares = logits @ features
        peak = exponentiate(shares)
        likelihoods = self._membership @ shares
        states, moves, evidence = _forward_backward(
            likelihoods, np.exp(current.transitions.mean_log)
        )
        shares *= self._membership.T @ (states / likelihoods)
        sums = shares @ features.transpose(0, 2, 1)
        transitions, weights, components = prior.transitions, prior.weights, prior.components
        if self.options.learns:
            transitions = Dirichlet(transitions.counts + moves)
            weights = Dirichlet(weights.counts + sums[:, last:, 0])
            components = components.update(sums, current.components)

        def terms() -> dict[str, float]:
            # The chain's normaliser, with the old parameters' terms exchanged for the new ones'.
            total = evidence + peak.sum() - np.vdot(logits, sums)
            total += np.vdot(_emissions(components, weights)[..., 0], sums[..., 0])
            total += np.vdot(transitions.mean_log - current.transitions.mean_log, moves)
            return {
                "sources": float(total),
                "transitions": -transitions.divergence(prior.transitions)
                - weights.divergence(prior.weights),
                **components.terms(prior.components),
            }

        posterior = Chains(transitions, weights, components, sums[..., 0] / mean.shape[1])
        return Belief(*gaussian_form(components, shares), terms, posterior)

    def density(self, posterior: Chains, source: int, values: Array) -> Array:
        return posterior.occupancy[source, :, None] * posterior.components.densities(source, values)

    @cached_property
    def _membership(self) -> Array:
        """(Z, K) ones where a component belongs to a state."""
        states, components = self.first_states()
        return np.eye(states)[:, np.arange(components.centre.shape[1]).clip(max=states - 1)]


class SwitchingPrior(MarkovPrior):
    """Off is one very narrow Gaussian, and on is a mixture.

    An exact zero would trap the updates: a source that is off would never see its data again.
    """

    def first_states(self) -> tuple[int, Components]:
        given = self.options
        variance = np.r_[1e-3, np.geomspace(3.0, 0.2, given.components)]
        return 2, Components.about(0 * variance, variance, given.outputs, given.strength)


def _emissions(components: Components, weights: Dirichlet) -> Array:
    """`Components.polynomial`, with each component's expected log weight within its state."""
    logits = components.polynomial.copy()
    logits[:, -weights.counts.shape[1] :, 0] += weights.mean_log
    return logits


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _forward_backward(likelihoods: Array, transitions: Array) -> tuple[Array, Array, float]:
    """Given (M, Z, L) and (M, Z, Z): the states' posteriors, the expected counts of each move,
    and the log normaliser. The first state is uniform."""
    outputs, count, length = likelihoods.shape
    states, moves = np.empty_like(likelihoods), np.zeros_like(transitions)
    forward, scale = np.empty((length, count)), np.empty(length)
    backward, ahead, evidence = np.empty(count), np.empty(count), 0.0
    for m in range(outputs):
        for t in range(length):
            total = 0.0
            for j in range(count):
                reach = 1 / count if t == 0 else 0.0
                for i in range(count if t else 0):
                    reach += forward[t - 1, i] * transitions[m, i, j]
                forward[t, j] = reach * likelihoods[m, j, t]
                total += forward[t, j]
            scale[t] = 1 / total
            evidence += np.log(total)
            for j in range(count):
                forward[t, j] *= scale[t]
        backward[:] = 1.0
        for t in range(length - 1, -1, -1):
            for j in range(count):
                states[m, j, t] = forward[t, j] * backward[j]
                ahead[j] = backward[j] * likelihoods[m, j, t] * scale[t]
            for i in range(count if t else 0):
                backward[i] = 0.0
                for j in range(count):
                    backward[i] += transitions[m, i, j] * ahead[j]
                    moves[m, i, j] += forward[t - 1, i] * transitions[m, i, j] * ahead[j]
    return states, moves, evidence
