"""Where Fisher scoring starts in a frame, and which prior each path then has."""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.tracking.path import ColumnBelief, Path, PathPrior, knot_weights, turn
from nsica.tracking.scout import Lead

STILL = 1e-3
"""Scales the kernel of a column that no lead shows moving. A loose path would follow the chance
blends of weak evidence, whereas strong evidence soon loosens a stiff one."""


@dataclass(frozen=True)
class Hypothesis:
    """P >= M paths. The first M belong to the outputs; the others take one over after a jump."""

    prior: PathPrior
    path: Path  # the first guess
    known: Array  # (P,) whether a path has ever been seen
    jumps: tuple[tuple[int, float], ...] = ()  # the output and the time, for each further path

    def owners(self, times: Array) -> Array:
        """(T, M) the path that each output follows at each time."""
        outputs = len(self.known) - len(self.jumps)
        owners = np.tile(np.arange(outputs), (len(times), 1))
        for index, (output, time) in enumerate(self.jumps):
            owners[times >= time, output] = outputs + index
        return owners


@dataclass(frozen=True)
class Newcomer:
    """The prior of a column that has not been seen before, in frames."""

    xi: float
    bend: float
    still: float = STILL

    def at(self, columns: Array, others: Path) -> PathPrior:
        """Without a lead, a column is taken to move no more than the others do."""
        speed = np.max(others.knots[:, 3] ** 2, initial=self.still * self.xi)
        return ColumnBelief.unknown(columns, speed, self.still * self.bend).predict()

    def along(self, lead: Lead, like: Array) -> tuple[PathPrior, Path]:
        """A vague prior and the lead as a first guess, with the sign that is nearer to `like`."""
        column = np.copysign(1, lead.column @ like) * lead.column
        doubt = np.clip(4 * lead.velocity_variance, self.still * self.xi, self.xi)
        xi = lead.velocity @ lead.velocity + doubt
        prior = ColumnBelief.unknown(column[None], xi, self.bend).predict()
        return prior, follow(prior.expected(), lead)


def with_jump(
    hypothesis: Hypothesis, output: int, lead: Lead, time: float, newcomer: Newcomer
) -> Hypothesis:
    """Let `output` leave its path at `time` and follow the lead."""
    prior, path = newcomer.along(lead, hypothesis.path.basis[output, 0])
    return Hypothesis(
        hypothesis.prior.join(prior),
        hypothesis.path.join(path),
        np.append(hypothesis.known, True),
        (*hypothesis.jumps, (output, time)),
    )


def follow(path: Path, lead: Lead) -> Path:
    """The paths with their knots moved onto the lead, each by the shorter way."""
    expected = path.angles(knot_weights(np.array([lead.time])))[0]
    basis = turn(path.basis, expected)
    local = basis @ lead.column
    sign = np.copysign(1, local[:, :1])
    sine = np.linalg.norm(local[:, 1:], axis=1, keepdims=True) + 1e-12
    miss = sign * local[:, 1:] / sine * np.arctan2(sine, abs(local[:, :1]))
    velocity = sign * (turn(basis, miss)[:, 1:] @ lead.velocity)
    first = expected + miss - lead.time * velocity
    return replace(path, knots=np.stack([first, velocity, first + velocity, velocity], axis=1))


def loudest_sensor(column: Array) -> Array:
    """The axis that a new column takes its sign from."""
    return np.eye(len(column))[abs(column).argmax()]
