"""Where Fisher scoring should start in a frame: which lead belongs to which output."""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.tracking.path import UNKNOWN, ColumnBelief, Path, PathPrior, knot_weights, turn
from nsica.tracking.scout import Lead, Sightings, best_lead

EXPLAINED = 0.1  # radians: Fisher scoring closes such a gap without help
LEAST_SIGHTINGS = 6
LEAST_SHARE = 0.03  # of all sightings
BUSY = 0.3  # a column with this many sightings for each of a lead's, at the same time, is taken
JUMP_ODDS = 1e-3
SURPRISE_ODDS = 0.05  # that a path bent more in a silence than its kernel allows
SURPRISE_VARIANCE = 0.15**2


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
    carried: Hypothesis, sightings: Sightings, times: Array, newcomer: Newcomer
) -> tuple[Hypothesis, list[tuple[int, Lead]]]:
    """Give leads to the outputs that expect them or are vacant; list the rest as possible jumps."""
    outputs = len(carried.known)
    weights = knot_weights(times)
    own = sightings.near(carried.path.columns(weights), EXPLAINED) & carried.known
    stray = sightings.take(~own.any(axis=1))
    least = max(LEAST_SIGHTINGS, LEAST_SHARE * len(sightings) / outputs * 2)
    hypothesis, jumps, taken = carried, [], np.zeros(outputs, bool)
    for _ in range(outputs + 1):
        if len(stray) < least or taken.all():
            break
        lead = best_lead(stray)
        if len(lead.seen) < least:
            break
        stray = stray.take(~stray.near(lead.columns(times)[:, None], EXPLAINED)[:, 0])
        first, last = lead.seen[len(lead.seen) // 8], lead.seen[-1]
        meanwhile = own[(sightings.times >= first) & (sightings.times <= last)].sum(axis=0)
        earlier = own[sightings.times < first].sum(axis=0)
        expected, jumped = _odds(carried, lead)
        expected = np.where(carried.known, expected, 0.5) * (earlier + meanwhile < least)
        odds = (expected + jumped) * np.exp(-np.minimum(meanwhile, 30) / 2)
        odds[taken | (meanwhile > BUSY * len(lead.seen))] = 0
        output = int(odds.argmax())
        if odds[output] == 0:
            continue
        taken[output] = True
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


def _odds(carried: Hypothesis, lead: Lead) -> tuple[Array, Array]:
    """(M,) how much likelier than anywhere a column is at the lead: by its path, and by a jump."""
    weights = knot_weights(np.array([lead.time]))
    cosines = abs(carried.path.columns(weights)[0] @ lead.column)
    angles = np.arccos(np.minimum(cosines, 1))
    variance = carried.path.variance(weights)[0] + 0.02**2
    directions = len(lead.column) - 1

    def density(variance: Array) -> Array:
        variance = np.minimum(variance, UNKNOWN)
        return np.exp(-0.5 * (angles**2 / variance + directions * np.log(variance / UNKNOWN)))

    expected = density(variance) + SURPRISE_ODDS * density(4 * variance + SURPRISE_VARIANCE)
    return expected, JUMP_ODDS * (1 + cosines) / 2


def _follow(path: Path, lead: Lead) -> Path:
    """One path with its knots moved onto the lead."""
    expected = path.columns(knot_weights(np.array([lead.time])))[0, 0]
    sign = np.copysign(1, expected @ lead.column)
    start, directions = path.basis[0, 0], path.basis[0, 1:]
    across = sign * directions @ lead.column
    sine, cosine = np.linalg.norm(across) + 1e-12, sign * start @ lead.column
    angles = across / sine * np.arctan2(sine, cosine)
    velocity = sign * turn(path.basis, angles[None])[0, 1:] @ lead.velocity
    first = angles - lead.time * velocity
    return replace(path, knots=np.stack([first, velocity, first + velocity, velocity])[None])
