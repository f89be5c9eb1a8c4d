"""Where Fisher scoring should start in a frame: which lead belongs to which output."""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.tracking.path import (
    UNKNOWN,
    ColumnBelief,
    Path,
    PathPrior,
    knot_weights,
    turn,
    velocity_weights,
)
from nsica.tracking.scout import Lead, Sightings, best_lead

EXPLAINED = 0.1  # radians: Fisher scoring closes such a gap without help
LEAST_SIGHTINGS = 6
LEAST_BLENDED = 10
BLENDED_SHARE = 0.03  # of all sightings
HALO = 0.25
BUSY = 0.3  # a column with this many sightings for each of a lead's, at the same time, is taken
JUMP_ODDS = 1e-3
SURPRISE_ODDS = 0.05  # that a path bent more in a silence than its kernel allows
SURPRISE = np.diag([0.15**2, 0.1**2])
ANY_SPEED = 0.2**2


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

    def at(self, columns: Array) -> PathPrior:
        return ColumnBelief.unknown(columns, self.xi, self.bend).predict()

    def along(self, lead: Lead, like: Array) -> tuple[PathPrior, Path]:
        """A vague prior and the lead as a first guess, with the sign that is nearer to `like`."""
        prior = self.at(np.copysign(1, lead.column @ like) * lead.column[None])
        return prior, _follow(prior.expected(), lead)


def propose(
    carried: Hypothesis, sightings: Sightings, newcomer: Newcomer
) -> tuple[Hypothesis, list[tuple[int, Lead]]]:
    """Give leads to the outputs that expect them or are vacant; list the rest as possible jumps."""
    outputs = len(carried.known)
    times = sightings.grid
    weights = knot_weights(times)
    columns = carried.path.columns(weights)
    own = sightings.near(columns, EXPLAINED) & carried.known
    is_stray = ~(own | _in_halo(sightings, columns, own)).any(axis=1)
    hypothesis, jumps, taken = carried, [], np.zeros(outputs, bool)
    for _ in range(outputs + 1):
        if is_stray.sum() < LEAST_SIGHTINGS or taken.all():
            break
        lead = best_lead(sightings.take(is_stray), sightings)
        line = lead.columns(times)
        along = sightings.near(line[:, None], EXPLAINED)[:, 0]
        fresh, is_stray = sightings.times[along & is_stray], is_stray & ~along
        if min(len(fresh), len(lead.seen)) < LEAST_SIGHTINGS:
            break
        first, last = fresh[len(fresh) // 8], fresh[-1]
        elsewhere = own & ~along[:, None]
        during = (sightings.times >= first) & (sightings.times <= last)
        meanwhile = elsewhere[during].sum(axis=0)
        earlier = elsewhere[sightings.times < first].sum(axis=0)
        middle = np.searchsorted(times, lead.time).clip(0, len(times) - 1)
        if _may_be_blend(line[middle], columns[middle, meanwhile > 0]) and len(fresh) < max(
            LEAST_BLENDED, BLENDED_SHARE * during.sum()
        ):
            continue
        expected, jumped = _odds(carried, lead)
        expected = np.where(carried.known, expected, 0.5) * np.exp(-np.minimum(earlier, 30) / 2)
        odds = (expected + jumped) * np.exp(-np.minimum(meanwhile, 30) / 2)
        odds[taken | (meanwhile > BUSY * len(lead.seen))] = 0
        output = int(odds.argmax())
        if odds[output] == 0:
            continue
        taken[output] = True
        own[:, output] |= along
        columns[:, output] = line
        if expected[output] < jumped[output]:
            jumps.append((output, lead))
        elif carried.known[output]:
            path = _follow(carried.path.take([output]), lead)
            hypothesis = replace(hypothesis, path=hypothesis.path.put([output], path))
        else:
            prior, path = newcomer.along(lead, _loudest_sensor(lead.column))
            hypothesis = Hypothesis(
                hypothesis.prior.put([output], prior),
                hypothesis.path.put([output], path),
                hypothesis.known | (np.arange(outputs) == output),
            )
    return hypothesis, jumps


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


def place_vacant(hypothesis: Hypothesis, scatter: Array, newcomer: Newcomer) -> Hypothesis:
    """Point the columns never seen at right angles to the others, the loudest direction first.

    There they disturb no one, and whatever the others leave unexplained falls to them.
    """
    vacant = np.flatnonzero(~hypothesis.known)
    if not len(vacant):
        return hypothesis
    seen = hypothesis.path.columns(knot_weights(np.array([0.5])))[0, hypothesis.known]
    free = np.linalg.svd(seen)[2][len(seen) :] if len(seen) else np.eye(len(scatter))
    columns = list(np.linalg.eigh(free @ scatter @ free.T)[1].T[::-1] @ free)[: len(vacant)]
    while len(columns) < len(vacant):
        columns.append(_widest_gap(np.array([*seen, *columns])))
    prior = newcomer.at(np.array([c * np.sign(c @ _loudest_sensor(c)) for c in columns]))
    return replace(
        hypothesis,
        prior=hypothesis.prior.put(vacant, prior),
        path=hypothesis.path.put(vacant, prior.expected()),
    )


def _widest_gap(columns: Array) -> Array:
    """Of the directions halfway between two (M, N) columns, the farthest from them all."""
    first, second = np.triu_indices(len(columns), 1)
    halfway = np.concatenate([columns[first] + columns[second], columns[first] - columns[second]])
    halfway = halfway[np.linalg.norm(halfway, axis=1) > 1e-6]
    halfway /= np.linalg.norm(halfway, axis=1, keepdims=True)
    return halfway[abs(halfway @ columns.T).max(axis=1).argmin()]


def _loudest_sensor(column: Array) -> Array:
    return np.eye(len(column))[abs(column).argmax()]


def _in_halo(sightings: Sightings, columns: Array, own: Array) -> Array:
    """(T, M): sightings a little off a column that most others of their time confirm."""
    near = sightings.near(columns, HALO)
    by_time = sightings.blocks == np.arange(len(sightings.grid))[:, None]
    return near & (by_time @ (2.0 * own - near) > 0)[sightings.blocks]


def _may_be_blend(direction: Array, sounding: Array) -> bool:
    """Two sources in one tile can pass for a third, near one of them or anywhere between."""
    if not len(sounding):
        return False
    near = abs(sounding @ direction).max() > np.cos(HALO)
    rest = direction - sounding.T @ np.linalg.lstsq(sounding.T, direction, rcond=0.05)[0]
    return bool(near or np.linalg.norm(rest) < EXPLAINED)


def _odds(carried: Hypothesis, lead: Lead) -> tuple[Array, Array]:
    """(M,) how much likelier than anywhere a column is at the lead: by its path, and by a jump."""
    time = np.array([lead.time])
    weights = np.concatenate([knot_weights(time), velocity_weights(time)])
    misses = weights @ (_follow(carried.path, lead).knots - carried.path.knots)
    covariance = weights @ carried.path.knot_covariance() @ weights.T
    covariance += np.diag([0.02**2, lead.velocity_variance + 0.02**2])
    directions = misses.shape[2]

    def density(covariance: Array) -> Array:
        distance = (misses * np.linalg.solve(covariance, misses)).sum(axis=(1, 2))
        volume = np.minimum(np.linalg.det(covariance) / (UNKNOWN * ANY_SPEED), 1)
        return np.exp(-0.5 * (distance + directions * np.log(volume)))

    expected = density(covariance) + SURPRISE_ODDS * density(4 * covariance + SURPRISE)
    nearness = 1 + np.cos(np.linalg.norm(misses[:, 0], axis=1))
    return expected, JUMP_ODDS * nearness / 2


def _follow(path: Path, lead: Lead) -> Path:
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
