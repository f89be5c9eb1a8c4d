"""Finds sources that no column points at, from the patches of the spectrogram that they own.

Fisher scoring only climbs the nearest hill. Where one source alone fills a few neighbouring
cells, they lie along its column: a sighting. Many sightings along one moving direction are a lead.
"""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.tracking.cells import compiled
from nsica.tracking.model import Blocks

TILE = 4  # bins
PURITY = 40.0  # a tile's power along its main direction, over all the rest
ON_LINE = 0.05  # radians
SIGHTING_VARIANCE = 1e-3
SEEDS = 14
FIXED_POINT_ROUNDS = 30
TOP_SPEED = 1.0  # radians per frame


@dataclass(frozen=True)
class Sightings:
    """T tiles that hold one source each."""

    grid: Array  # (B,) the times at which tiles lie
    directions: Array  # (T, N), of unit length and either sign
    blocks: Array  # (T,) index, rising
    purity: Array  # (T,)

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
        return Sightings(self.grid, self.directions[rows], self.blocks[rows], self.purity[rows])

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
    time, column, velocity = _vote(stray.directions, stray.times, seeds)
    lead = Lead(time, column, velocity, np.array([time]), np.inf)
    for sightings in (stray, every):
        line = lead.columns(sightings.grid)[sightings.blocks]
        cosines = (line * sightings.directions).sum(axis=1)
        members = abs(cosines) > np.cos(ON_LINE)
        if not members.any():
            break
        misses = sightings.directions[members] / cosines[members, None] - line[members]
        times = sightings.times[members]
        weights = 1 / (1 / sightings.purity[members] + SIGHTING_VARIANCE)
        time = float(weights @ times / weights.sum())
        # The constant is a prior on the speed: a brief lead cannot tell it.
        precision = weights @ (times - time) ** 2 + 10
        before, column, after = lead.columns(time + np.array([-0.01, 0, 0.01]))
        velocity = (after - before) / 0.02
        velocity += ((weights * (times - time)) @ misses - 10 * velocity) / precision
        column = column + weights @ misses / weights.sum()
        column /= np.linalg.norm(column)
        lead = Lead(time, column, velocity - (velocity @ column) * column, times, 1 / precision)
    return lead


def first_directions(samples: Array, most: int, noise: float) -> Array:
    """Up to `most` unit columns (as rows) for (T, N) samples that gave no lead, the loudest first.

    They are the principal directions. Those well above the noise are turned to where the
    samples are least Gaussian (FastICA's fixed point), which tells even white sources apart.
    """
    powers, directions = np.linalg.eigh(samples.T @ samples / len(samples))
    powers, columns = powers[::-1][:most], directions.T[::-1][:most].copy()
    loud = int((powers > 10 * noise).sum())
    if loud < 2:
        return columns
    sizes = np.sqrt(powers[:loud, None])
    white, rotation = columns[:loud] @ samples.T / sizes, np.eye(loud)
    for _ in range(FIXED_POINT_ROUNDS):
        squashed = np.tanh(rotation @ white)
        slope = 1 - (squashed**2).mean(axis=1, keepdims=True)
        left, _, right = np.linalg.svd(squashed @ white.T / len(samples) - slope * rotation)
        rotation, before = left @ right, rotation
        if abs((rotation * before).sum(axis=1)).min() > 1 - 1e-6:
            break
    found = rotation @ (sizes * columns[:loud])
    lengths = np.linalg.norm(found, axis=1, keepdims=True)
    columns[:loud] = (found / lengths)[np.argsort(-lengths[:, 0])]
    return columns


@compiled
def _vote(directions: Array, times: Array, seeds: Array) -> tuple[float, Array, Array]:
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
                votes += max(0.0, 1 - (1 - along**2) / ON_LINE**2)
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
