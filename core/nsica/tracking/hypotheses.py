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
from nsica.tracking.scout import ON_LINE, Lead, Sightings, best_lead, first_directions

EXPLAINED = 0.1  # radians: Fisher scoring closes such a gap without help
LEAST_SIGHTINGS = 6
LEAST_BLENDED = 10
BLENDED_SHARE = 0.03  # of all sightings
CLEAR_SHARE = 0.25
HALO = 0.25
BUSY = 0.3  # a column with this many sightings for each of a lead's, at the same time, is taken
STILL = 1e-3
JUMP_ODDS = 1e-3
VACANT_ODDS = 0.5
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
class Jump:
    """A lead that no output expects."""

    lead: Lead
    odds: dict[int, float]  # the outputs that may have jumped to it


@dataclass(frozen=True)
class Newcomer:
    """The prior of a column that has not been seen before, in frames."""

    xi: float
    bend: float

    def at(self, columns: Array, others: Path) -> PathPrior:
        """Without a lead, a column is taken to move no more than the others do."""
        speed = np.max(others.knots[:, 3] ** 2, initial=STILL * self.xi)
        return ColumnBelief.unknown(columns, speed, STILL * self.bend).predict()

    def along(self, lead: Lead, like: Array) -> tuple[PathPrior, Path]:
        """A vague prior and the lead as a first guess, with the sign that is nearer to `like`."""
        column = np.copysign(1, lead.column @ like) * lead.column
        doubt = np.clip(4 * lead.velocity_variance, STILL * self.xi, self.xi)
        xi = lead.velocity @ lead.velocity + doubt
        prior = ColumnBelief.unknown(column[None], xi, self.bend).predict()
        return prior, _follow(prior.expected(), lead)


def propose(
    carried: Hypothesis, sightings: Sightings, newcomer: Newcomer
) -> tuple[Hypothesis, list[Jump]]:
    """Give leads to the outputs that expect them or are vacant; list the rest as possible jumps."""
    outputs, grid, times = len(carried.known), sightings.grid, sightings.times
    weights = knot_weights(grid)
    columns = carried.path.columns(weights)
    own, is_stray = _claim(sightings, columns, carried.path.variance(weights), carried.known)
    hypothesis, jumps, taken = carried, [], np.zeros(outputs, bool)
    for _ in range(outputs + 1):
        if is_stray.sum() < LEAST_SIGHTINGS or taken.all():
            break
        lead = best_lead(sightings.take(is_stray), sightings)
        line = lead.columns(grid)
        along = sightings.angles(line[:, None])[:, 0] < EXPLAINED
        fresh, is_stray = times[along & is_stray], is_stray & ~along
        if min(len(fresh), len(lead.seen)) < LEAST_SIGHTINGS:
            break

        # A column that is seen elsewhere at the same time is not the one.
        elsewhere = own & ~along[:, None]
        first = fresh[len(fresh) // 8]
        during = (times >= first) & (times <= fresh[-1])
        meanwhile, earlier = elsewhere[during].sum(axis=0), elsewhere[times < first].sum(axis=0)
        free = np.exp(-np.minimum(meanwhile, 30) / 2) * (meanwhile <= BUSY * len(lead.seen))
        expected, jumped = _odds(carried, lead) * free * ~taken
        expected *= np.exp(-np.minimum(earlier, 30) / 2)

        middle = min(np.searchsorted(grid, lead.time), len(grid) - 1)
        blend = _may_be_blend(line[middle], columns[middle, elsewhere.any(axis=0)])
        if blend and len(fresh) < max(LEAST_BLENDED, BLENDED_SHARE * during.sum()):
            expected[:] = 0  # only a jump remains, and that has to prove itself
        has_room = hypothesis.known.sum() < len(lead.column)
        if has_room and _may_be_blend(line[middle], columns[middle, hypothesis.known]):
            # A vacant column waits at right angles, and finds a true newcomer by itself.
            expected[~hypothesis.known] *= len(fresh) > CLEAR_SHARE * len(sightings)
        if max(expected.max(), jumped.max()) == 0:
            continue
        if expected.max() < jumped.max():
            likeliest = np.argsort(-jumped)[:2]
            odds = {int(m): jumped[m] for m in likeliest if jumped[m] > 1e-3 * jumped.max()}
            jumps.append(Jump(lead, odds))
            continue
        output = int(expected.argmax())
        taken[output], columns[:, output] = True, line
        own[:, output] |= along
        hypothesis = _assign(hypothesis, output, lead, newcomer)
    return hypothesis, jumps


def _assign(hypothesis: Hypothesis, output: int, lead: Lead, newcomer: Newcomer) -> Hypothesis:
    if hypothesis.known[output]:
        path = _follow(hypothesis.path.take([output]), lead)
        return replace(hypothesis, path=hypothesis.path.put([output], path))
    prior, path = newcomer.along(lead, _loudest_sensor(lead.column))
    return Hypothesis(
        hypothesis.prior.put([output], prior),
        hypothesis.path.put([output], path),
        hypothesis.known | (np.arange(len(hypothesis.known)) == output),
    )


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


def place_vacant(
    hypothesis: Hypothesis, samples: Array, noise: float, newcomer: Newcomer
) -> Hypothesis:
    """Point the columns never seen at right angles to the others, the loudest direction first.

    There they disturb no one, and whatever the others leave unexplained falls to them.
    """
    vacant = np.flatnonzero(~hypothesis.known)
    if not len(vacant):
        return hypothesis
    seen = hypothesis.path.columns(knot_weights(np.array([0.5])))[0, hypothesis.known]
    free = np.linalg.svd(seen)[2][len(seen) :] if len(seen) else np.eye(seen.shape[1])
    columns = list(first_directions(samples @ free.T, len(vacant), noise) @ free)
    while len(columns) < len(vacant):
        columns.append(_widest_gap(np.array([*seen, *columns])))
    signed = np.array([column * np.sign(column @ _loudest_sensor(column)) for column in columns])
    prior = newcomer.at(signed, hypothesis.path.take(hypothesis.known))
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


def _claim(
    sightings: Sightings, columns: Array, variance: Array, known: Array
) -> tuple[Array, Array]:
    """(T, M) the column that explains each sighting best, if any; (T,) which are stray.

    Those in the halo of a column that most others of their time confirm are neither.
    """
    angles = np.where(known, sightings.angles(columns), np.pi)
    width = variance[sightings.blocks] + ON_LINE**2
    best = (angles**2 / width + np.log(width) + 1e6 * (angles > EXPLAINED)).argmin(axis=1)
    own = (angles <= EXPLAINED) & (best[:, None] == np.arange(len(known)))
    near = angles < HALO
    by_time = sightings.blocks == np.arange(len(sightings.grid))[:, None]
    halo = near & (by_time @ (2.0 * own - near) > 0)[sightings.blocks]
    return own, ~(own | halo).any(axis=1)


def _may_be_blend(direction: Array, sounding: Array) -> bool:
    """Two sources in one tile can pass for a third, near one of them or anywhere between."""
    if not len(sounding):
        return False
    near = abs(sounding @ direction).max() > np.cos(HALO)
    rest = direction - sounding.T @ np.linalg.lstsq(sounding.T, direction, rcond=0.05)[0]
    return bool(near or np.linalg.norm(rest) < EXPLAINED)


def _odds(carried: Hypothesis, lead: Lead) -> Array:
    """(2, M) how much likelier than anywhere each column is at the lead: by path, by jump."""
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
    jumped = JUMP_ODDS * nearness / 2 * carried.known
    return np.array([np.where(carried.known, expected, VACANT_ODDS), jumped])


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
