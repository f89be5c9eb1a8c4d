"""The tutorial's experiment: each divergence over the two angles of a demixing matrix.

A uniform and a Laplace source are mixed by a rotation. W has the rows (cos t1, sin t1) and
(cos t2, sin t2). A row's sign does not matter, so every surface repeats after pi.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement, islice

import numpy as np

from nsica.aliases import Array
from nsica.methods.parzen.descent import descend, unit_rows
from nsica.methods.parzen.divergences import (
    CAUCHY_SCHWARZ,
    EUCLIDEAN,
    KULLBACK_LEIBLER,
    Divergence,
    PairDensities,
    PairwiseDivergence,
    convex,
)
from nsica.methods.parzen.grid import Grid, rule_of_thumb

SAMPLES = 2000
SURFACE_POINTS = 61
SOURCE_ANGLES = np.radians([45.0, 135.0])
START = (np.radians(75.0), np.radians(100.0))
DIVERGENCES: dict[str, Divergence] = {
    "Kullback-Leibler": KULLBACK_LEIBLER,
    "Euclidean": EUCLIDEAN,
    "Cauchy-Schwarz": CAUCHY_SCHWARZ,
    "Convex, α = 1": convex(1.0),
    "Convex, α = -1": convex(-1.0),
}


@dataclass(frozen=True)
class Landscape:
    """One divergence, and how gradient descent fared on it."""

    title: str
    surface: Array  # (G, G); [i, j] is the value at t1 = angles[i], t2 = angles[j]
    path: Array  # (steps + 1, 2) radians, unbroken; it rests once it has converged
    values: Array  # (steps + 1,) the learning curve


@dataclass(frozen=True)
class TwoAngles:
    angles: Array  # (G,) radians from 0 to pi, on both axes
    solutions: Array  # (2, 2) the two points (t1, t2) that give back the sources
    kurtosis: Array  # (2,) excess kurtosis of the uniform and of the Laplace draw
    landscapes: tuple[Landscape, ...]


def two_angles(seed: int = 0, start: tuple[float, float] = START, steps: int = 30) -> TwoAngles:
    """Draw the sources from `seed`, map each divergence, and descend it from `start` (radians)."""
    rng = np.random.default_rng(seed)
    sources = np.stack([rng.uniform(size=SAMPLES), rng.laplace(size=SAMPLES)])
    sources = (sources - sources.mean(axis=1, keepdims=True)) / sources.std(axis=1, keepdims=True)
    signals = unit_rows(SOURCE_ANGLES).T @ sources
    grid = Grid(rule_of_thumb(SAMPLES))
    angles = np.linspace(0, np.pi, SURFACE_POINTS)
    surfaces = _surfaces(grid, unit_rows(angles) @ signals)
    landscapes = (
        Landscape(title, surface, *_learn(PairwiseDivergence(measure, grid), signals, start, steps))
        for (title, measure), surface in zip(DIVERGENCES.items(), surfaces, strict=True)
    )
    solutions = np.stack([SOURCE_ANGLES, SOURCE_ANGLES[::-1]])
    return TwoAngles(angles, solutions, (sources**4).mean(axis=1) - 3, tuple(landscapes))


def _surfaces(grid: Grid, outputs: Array) -> Array:
    """(divergences, G, G) for the (G, T) outputs at each angle. Swapping rows changes nothing."""
    surfaces = np.empty((len(DIVERGENCES), len(outputs), len(outputs)))
    for i, j in combinations_with_replacement(range(len(outputs)), 2):
        pair = PairDensities(grid, outputs[i], outputs[j])
        surfaces[:, i, j] = surfaces[:, j, i] = [pair.value(d) for d in DIVERGENCES.values()]
    return surfaces


def _learn(
    objective: PairwiseDivergence, signals: Array, start: tuple[float, float], steps: int
) -> tuple[Array, Array]:
    taken = list(islice(descend(objective, unit_rows(np.array(start)), signals), steps + 1))
    taken += taken[-1:] * (steps + 1 - len(taken))
    rows, values = (np.array(part) for part in zip(*taken, strict=True))
    path = np.unwrap(np.arctan2(rows[..., 1], rows[..., 0]), axis=0)
    return path - path[0] + start, values
