"""Finds sources that no column points at, from the patches of the spectrogram that they own.

Fisher scoring only climbs the nearest hill. Where one source alone fills a few neighbouring
cells, they lie along its column: a sighting. Many sightings along one moving direction are a lead.
"""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.tracking.model import Blocks
from nsica.tracking.vectors import compiled

TILE = 4  # bins, in each of two windows
PURITY = 40.0  # a tile's power along its main direction, over all the rest
ON_LINE = 0.05  # radians
SIGHTING_VARIANCE = 1e-3  # radians squared: no sighting is trusted beyond this
SEEDS = 14
SPEED_PRECISION = 10.0  # of a prior at zero, since a brief lead cannot tell its speed
TOP_SPEED = 1.0  # radians per frame


@dataclass(frozen=True)
class Sightings:
    """T tiles that hold one source each."""

    grid: Array  # (B,) the times at which tiles lie
    directions: Array  # (T, N), of unit length and either sign
    blocks: Array  # (T,) index into the grid, rising
    purity: Array  # (T,)
    zoom: float = 1.0  # how much more finely than usual these tell their directions

    @classmethod
    def of(cls, blocks: Blocks, noise: float) -> "Sightings":
        directions, purity = _main_directions(blocks.cells, noise)
        rows, tiles = np.nonzero(purity > PURITY)
        times = (blocks.times[1:] + blocks.times[:-1]) / 2
        return cls(times, directions[rows, tiles], rows, purity[rows, tiles])

    @property
    def times(self) -> Array:
        return self.grid[self.blocks]

    def take(self, rows: Array) -> "Sightings":
        taken = self.directions[rows], self.blocks[rows], self.purity[rows]
        return Sightings(self.grid, *taken, self.zoom)

    def purest(self, zoom: float) -> "Sightings":
        """Those whose directions are `zoom` times as sure as any sighting's must be."""
        return replace(self.take(self.purity > PURITY * zoom**2), zoom=zoom)

    @property
    def tolerance(self) -> float:
        """The radians by which a sighting may miss its column."""
        return ON_LINE / self.zoom

    def __len__(self) -> int:
        return len(self.blocks)

    def angles(self, columns: Array) -> Array:
        """(T, M) from each sighting to each of the (B, M, N) columns."""
        cosines = np.einsum("tmn,tn->tm", columns[self.blocks], self.directions)
        return np.arccos(np.minimum(abs(cosines), 1))


@dataclass(frozen=True)
class Lead:
    """A direction that turns at a steady rate."""

    time: float  # the middle of its sightings
    column: Array  # (N,) at that time
    velocity: Array  # (N,) radians per frame, at right angles to the column
    seen: Array  # the times of its sightings, rising
    velocity_variance: float

    def columns(self, times: Array) -> Array:
        """(T, N)"""
        speed = np.linalg.norm(self.velocity) + 1e-12
        angles = speed * (times[:, None] - self.time)
        return np.cos(angles) * self.column + np.sin(angles) * self.velocity / speed


def best_lead(stray: Sightings, every: Sightings) -> Lead:
    """The line through two clear `stray` sightings that passes most others.

    It is then refined by least squares on all the sightings that lie along it.
    """
    groups = np.array_split(np.arange(len(stray)), min(SEEDS, len(stray)))
    seeds = np.array([group[stray.purity[group].argmax()] for group in groups])
    time, column, velocity = _vote(stray.directions, stray.times, seeds, stray.tolerance)
    lead = Lead(time, column, velocity, np.array([time]), np.inf)
    for sightings in (stray, every):
        line = lead.columns(sightings.grid)[sightings.blocks]
        cosines = (line * sightings.directions).sum(axis=1)
        members = abs(cosines) > np.cos(stray.tolerance)
        if not members.any():
            break
        misses = sightings.directions[members] / cosines[members, None] - line[members]
        times = sightings.times[members]
        weights = 1 / (1 / sightings.purity[members] + SIGHTING_VARIANCE / stray.zoom**2)
        time = float(weights @ times / weights.sum())
        precision = weights @ (times - time) ** 2 + SPEED_PRECISION
        before, column, after = lead.columns(time + np.array([-0.01, 0, 0.01]))
        velocity = (after - before) / 0.02
        velocity += ((weights * (times - time)) @ misses - SPEED_PRECISION * velocity) / precision
        column = column + weights @ misses / weights.sum()
        column /= np.linalg.norm(column)
        lead = Lead(time, column, velocity - (velocity @ column) * column, times, 1 / precision)
    return lead


@compiled
def _vote(
    directions: Array, times: Array, seeds: Array, tolerance: float
) -> tuple[float, Array, Array]:
    """The time, direction and velocity of the best great circle through one or two seeds."""
    sensors = directions.shape[1]
    heading, best_velocity = np.zeros(sensors), np.zeros(sensors)
    best_votes, best_seed = -1.0, seeds[0]
    for index, first in enumerate(seeds):
        for second in seeds[index:]:
            cosine = 0.0
            for n in range(sensors):
                cosine += directions[first, n] * directions[second, n]
            lag = times[second] - times[first]
            if first != second and (lag < 0.1 or abs(cosine) < np.cos(TOP_SPEED * min(lag, 1.0))):
                continue
            angle = np.arccos(min(abs(cosine), 1.0 - 1e-12))
            speed = angle / lag if first != second else 0.0
            for n in range(sensors):
                across = directions[second, n] - cosine * directions[first, n]
                heading[n] = np.sign(cosine) * across / np.sin(angle)
            votes, last_time, cos, sin = 0.0, -1.0, 1.0, 0.0
            for t in range(len(times)):
                if times[t] != last_time:
                    last_time, angle = times[t], speed * (times[t] - times[first])
                    cos, sin = np.cos(angle), np.sin(angle)
                along = 0.0
                for n in range(sensors):
                    along += (cos * directions[first, n] + sin * heading[n]) * directions[t, n]
                votes += max(0.0, 1 - (1 - along**2) / tolerance**2)
            votes /= 1 + 0.5 * speed  # of two lines that fit, the slower is likelier
            if votes > best_votes:
                best_votes, best_seed = votes, first
                for n in range(sensors):
                    best_velocity[n] = speed * heading[n]
    return times[best_seed], directions[best_seed], best_velocity


@compiled
def _main_directions(cells: Array, noise: float) -> tuple[Array, Array]:
    """Each tile's main direction, by two steps of the power method, and its purity."""
    count, components, sensors, width = cells.shape
    directions = np.zeros((count - 1, width // TILE, sensors))
    purity = np.zeros((count - 1, width // TILE))
    size = 2 * components * TILE
    tile, along = np.empty((sensors, size)), np.empty(size)
    for b in range(count - 1):
        for j in range(width // TILE):
            total, strongest, loudest = 0.0, 0.0, 0
            for n in range(sensors):
                power = 0.0
                for r in range(2 * components):
                    for k in range(TILE):
                        tile[n, r * TILE + k] = cells[b + r % 2, r // 2, n, j * TILE + k]
                        power += tile[n, r * TILE + k] ** 2
                total += power
                if power > strongest:
                    strongest, loudest = power, n
            least_rest = size * noise * (sensors - 1)
            if total <= PURITY * least_rest:
                continue
            directions[b, j, loudest] = 1.0
            length = 0.0
            for _ in range(2):
                for i in range(size):
                    along[i] = 0.0
                    for n in range(sensors):
                        along[i] += directions[b, j, n] * tile[n, i]
                length = 0.0
                for n in range(sensors):
                    value = 0.0
                    for i in range(size):
                        value += along[i] * tile[n, i]
                    directions[b, j, n] = value
                    length += value**2
                length = np.sqrt(length)
                for n in range(sensors):
                    directions[b, j, n] /= length
            purity[b, j] = length / max(total - length, least_rest)
    return directions, purity
