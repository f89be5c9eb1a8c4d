"""Decides which output a lead belongs to: one that expects it, a vacant one, or one that jumped."""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.tracking.hypotheses import Hypothesis, Newcomer, follow, loudest_sensor
from nsica.tracking.path import UNKNOWN, knot_weights, velocity_weights
from nsica.tracking.scout import ON_LINE, Lead, Sightings, best_lead

EXPLAINED = 0.1  # radians: Fisher scoring closes such a gap without help
HALO = 0.25  # radians: a quieter source in the same tile bends a sighting this far
BUSY = 0.3  # a column with this many sightings for each of a lead's, at the same time, is taken

# The sightings that a lead needs: any lead; one that may be a blend of sounding sources (and its
# share of those of its time); one that may be a blend although the sensors have room to spare.
LEAST_SIGHTINGS = 6
LEAST_BLENDED, BLENDED_SHARE = 10, 0.03
LEAST_CLEAR, CLEAR_SHARE = 20, 0.06

VACANT_ODDS = 0.5
JUMP_ODDS = 1e-3
SURPRISE_ODDS = 0.05  # that a path bent more in a silence than its kernel allows
SURPRISE = np.diag([0.15**2, 0.1**2])  # what that adds to the variance of position and velocity
ANY_SPEED = 0.2**2  # the variance of the velocity of a column that could be anywhere


@dataclass(frozen=True)
class Jump:
    """A lead that no output expects."""

    lead: Lead
    odds: dict[int, float]  # the outputs that may have jumped to it
    elsewhere: dict[int, Array]  # the times at which each was seen on its old path


@dataclass(frozen=True)
class Proposal:
    hypothesis: Hypothesis
    jumps: tuple[Jump, ...] = ()
    overflows: bool = False  # a clear lead sounds while every output is seen elsewhere
    split: tuple[Hypothesis, int] | None = None  # a rival with two close columns, and the new one


def propose(carried: Hypothesis, sightings: Sightings, newcomer: Newcomer) -> Proposal:
    """Give leads to the outputs that expect them or are vacant; list the rest as possible jumps."""
    outputs, grid, times = len(carried.known), sightings.grid, sightings.times
    weights = knot_weights(grid)
    columns = carried.path.columns(weights)
    own, is_stray = _claim(sightings, columns, carried.path.variance(weights), carried.known)
    hypothesis, jumps, taken = carried, [], np.zeros(outputs, bool)
    overflows = False
    for _ in range(outputs + 1):
        if is_stray.sum() < LEAST_SIGHTINGS:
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
        # Nor does a column leave many sightings of its own for a few.
        expected *= np.exp(-np.minimum(earlier, 30) / 2) * (elsewhere.sum(axis=0) < len(fresh))

        middle = int(abs(grid - lead.time).argmin())
        blend = _may_be_blend(line[middle], columns[middle, elsewhere.any(axis=0)])
        if blend and len(fresh) < max(LEAST_BLENDED, BLENDED_SHARE * during.sum()):
            expected[:] = 0  # only a jump remains, and that has to prove itself
        is_clear = len(fresh) > max(LEAST_CLEAR, CLEAR_SHARE * len(sightings))
        is_apart = abs(columns[middle] @ line[middle]).max() < np.cos(HALO)
        # Just after a jump, windows still hold the old sound too.
        later = elsewhere[during & (times > first + 2.5 * (grid[1] - grid[0]))].sum(axis=0)
        overflows |= bool(is_clear and is_apart and later.min() >= LEAST_SIGHTINGS)
        has_room = hypothesis.known.sum() < len(lead.column)
        if has_room and _may_be_blend(line[middle], columns[middle, hypothesis.known]):
            # A vacant column waits at right angles, and finds a true newcomer by itself.
            expected[~hypothesis.known] *= is_clear
        if max(expected.max(), jumped.max()) == 0:
            continue
        if expected.max() < jumped.max():
            likeliest = np.argsort(-jumped)[:2]
            odds = {int(m): jumped[m] for m in likeliest if jumped[m] > 0}
            jumps.append(Jump(lead, odds, {m: times[elsewhere[:, m]] for m in odds}))
            continue
        output = int(expected.argmax())
        taken[output], columns[:, output] = True, line
        own[:, output] |= along
        hypothesis = assign(hypothesis, output, lead, newcomer)
    return Proposal(hypothesis, tuple(jumps), overflows)


def assign(hypothesis: Hypothesis, output: int, lead: Lead, newcomer: Newcomer) -> Hypothesis:
    """Put `output` on the lead: as a first guess if its path is known, else with a new prior."""
    if hypothesis.known[output]:
        path = follow(hypothesis.path.take([output]), lead)
        return replace(hypothesis, path=hypothesis.path.put([output], path))
    prior, path = newcomer.along(lead, loudest_sensor(lead.column))
    return Hypothesis(
        hypothesis.prior.put([output], prior),
        hypothesis.path.put([output], path),
        hypothesis.known | (np.arange(len(hypothesis.known)) == output),
    )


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
    misses = weights @ (follow(carried.path, lead).knots - carried.path.knots)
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
