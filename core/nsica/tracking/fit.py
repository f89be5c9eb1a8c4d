"""Fits one hypothesis to one frame: source variances and Fisher steps on the paths, in turn."""

import copy
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nsica.aliases import Array
from nsica.tracking.cells import GATE, Gate, Inference, infer
from nsica.tracking.hypotheses import Hypothesis
from nsica.tracking.model import Blocks, CellPosterior, CellPrior
from nsica.tracking.motion import steadied
from nsica.tracking.noise import NoiseFloor
from nsica.tracking.path import Path, knot_weights, turn, velocity_weights

SETTLED = 1e-3  # radians: a step so short leaves the paths at rest
STEADY = 1e-4  # and so does this change of the sources, in power
KERNEL_ROUNDS = 3
CANCELLING = 8.0
LEAST_SUPPORT = 3  # cells of a block; fewer pass the gate by chance
# The blur of a column, in radians squared: at least; at most in a path step; in the first pass;
# at most anywhere.
LEAST_BLUR, STEP_BLUR, FIRST_BLUR, MOST_BLUR = 1e-6, 2e-5, 2e-3, 1e-2


class Fit:
    """Working state within one step. P counts the hypothesis's paths."""

    blur: Array  # (B, M)

    def __init__(
        self,
        hypothesis: Hypothesis,
        blocks: Blocks,
        noise: NoiseFloor,
        refit: Callable[[CellPosterior], CellPrior],
        bend_limits: tuple[float, float],
        dominance: float,
    ) -> None:
        self.hypothesis, self.blocks, self.noise = hypothesis, blocks, noise
        self._refit, self._bend_limits, self._dominance = refit, bend_limits, dominance
        self.weights = knot_weights(blocks.times)
        self._steady, self._slopes = blocks, velocity_weights(blocks.times)
        self.owners = np.arange(len(blocks.times))[:, None], hypothesis.owners(blocks.times)
        self._move_to(hypothesis.path, np.zeros((len(blocks.times), len(hypothesis.known))))

        # With every source as loud as the whole cell, the first pass is a regularised inverse.
        power = np.einsum("brnk,brnk->bk", blocks.cells, blocks.cells) / blocks.cells.shape[1]
        self.floor = np.full(power.shape, noise.variance)
        self.cell_prior = CellPrior(
            (power + noise.variance)[:, None] * self._presence()[:, :, None]
        )
        self._first_prior = self.cell_prior
        self.inference = self._infer(self.columns, np.full_like(self.blur, FIRST_BLUR))

    def refit_sources(self) -> None:
        """Let the source model, and the noise of each cell, follow the last pass."""
        self.cell_prior = self._refit(self.inference.sources)
        velocities = self.path.angles(self._slopes)[:, :, None] @ self._bases[:, :, 1:]
        means = self.inference.sources.means
        self._steady = steadied(self.blocks, velocities[:, :, 0][self.owners], means)
        _, outputs, sensors = self.columns.shape
        if sensors > outputs:
            # What no column can reach (a source too many, coloured noise) must not pull at them.
            self.floor = np.maximum(self.noise.variance, 0.5 * self.inference.unexplained)

    def filter_sources(self) -> None:
        """The sources' posterior, as things stand."""
        self.inference = self._infer(self.columns, self.blur)

    def restrain(self) -> None:
        """Distrust the columns in blocks whose sources are far louder than their mixture.

        Independent sources do not cancel. Close columns are then straining to reach a sound
        that neither points at.
        """
        means, cells = self.inference.sources.means, self.blocks.cells
        strained = np.einsum("brmk,brmk->b", means, means) > CANCELLING * np.einsum(
            "brnk,brnk->b", cells, cells
        )
        if strained.any():
            self.blur = np.where(strained[:, None], 2 * MOST_BLUR, self.blur)
            self.filter_sources()

    def step_paths(self) -> bool:
        """One step of Fisher scoring. Returns whether paths and sources have come to rest."""
        before = self.inference.sources.means.ravel()
        self.inference = self._infer(
            self.columns,
            np.minimum(self.blur, STEP_BLUR),
            Gate(GATE, self._dominance, self.noise.faint, self.blur),
        )
        evidence = self.inference.evidence
        assert evidence is not None
        tangents = self._bases[self.owners][:, :, 1:]
        heard = (evidence.support >= LEAST_SUPPORT)[:, :, None, None]
        self.support = self._by_path(evidence.support * heard[:, :, 0, 0])
        self.information = self._by_path(heard * (tangents @ evidence.information @ tangents.mT))
        gradient = self._by_path(heard * (tangents @ evidence.gradient[..., None]))
        self.pull = (gradient + self.information @ self._angles[..., None])[..., 0]
        bend = self.path.bend
        path = self.posterior(len(self.weights), bend)
        for _ in range(KERNEL_ROUNDS):  # a path that was too stiff must give way in this very step
            if (path.bend < 2 * bend).all():
                break
            bend = path.bend
            path = self.posterior(len(self.weights), bend)
        moved = ((path.angles(self.weights) - self._angles) ** 2).mean(axis=2)
        # The step follows a tangent, and the angle that it spans is its arctangent.
        longest = np.sqrt(moved.max(axis=0) * path.knots.shape[2])[:, None, None] + 1e-12
        knots = self.path.knots + (path.knots - self.path.knots) * np.arctan(longest) / longest
        self._move_to(replace(path, knots=knots), moved)
        change = self.inference.sources.means.ravel() - before
        is_steady = change @ change <= STEADY * (before @ before)
        return is_steady and (moved * self.support).sum() <= SETTLED**2 * self.support.sum()

    def posterior(self, count: int, bend: Array) -> Path:
        """The paths given the first `count` blocks, as the last step saw them."""
        path = self.hypothesis.prior.update(
            self.weights[:count], self.pull[:count], self.information[:count], bend
        )
        return replace(path, bend=np.clip(path.bend, *self._bend_limits))

    def log_likelihood(self, columns: Array | None = None) -> Array:
        """(B,) with the sources' variances as they stand, at these or other (B, M, N) columns."""
        inference = self.inference if columns is None else self._infer(columns, self.blur)
        return inference.log_likelihood(self.blocks)

    def up_to_date(self) -> "Fit":
        """A copy whose last pass reflects every update so far, for those who watch."""
        fit = copy.copy(self)
        if fit.cell_prior is fit._first_prior:
            fit.refit_sources()
        fit.filter_sources()
        return fit

    def terms(self) -> dict[str, float]:
        """The objective at the last pass, in nats."""
        return {
            "likelihood": float(self.log_likelihood().sum()),
            "sources": self.blocks.weight * self.cell_prior.log_density,
            "paths": -float(self.hypothesis.prior.divergence(self.path).sum()),
        }

    def objective(self) -> float:
        return sum(self.terms().values())

    def _move_to(self, path: Path, doubt: Array) -> None:
        """`doubt` (B, P) is added to the variance of the paths until they come to rest."""
        self.path, self._angles = path, path.angles(self.weights)
        self._bases = turn(path.basis, self._angles)
        self.columns = self._bases[self.owners][:, :, 0]
        speed = ((path.knots[:, 2] - path.knots[:, 0]) ** 2).mean(axis=1)
        blur = path.variance(self.weights) + doubt + self.blocks.smear * speed + LEAST_BLUR
        self.blur = np.minimum(blur, MOST_BLUR)[self.owners]

    def _presence(self) -> Array:
        """(B, M) 1, or nearly 0 for a vacant column where the others already span the sensors."""
        known = self.hypothesis.known
        outputs, sensors = self.columns.shape[1:]
        room = sensors - known[:outputs].sum()
        return np.where(known | (np.cumsum(~known) <= room), 1.0, 1e-12)[self.owners[1]]

    def _by_path(self, by_output: Array) -> Array:
        """(B, M, ...) -> (B, P, ...), zero where a path serves no output."""
        if not self.hypothesis.jumps:
            return by_output
        spread = np.zeros((len(by_output), len(self.hypothesis.known), *by_output.shape[2:]))
        spread[self.owners] = by_output
        return spread

    def _infer(self, columns: Array, blur: Array, gate: Gate | None = None) -> Inference:
        return infer(self._steady, columns, blur, self.floor, self.cell_prior, gate)
