"""Gradient descent on a demixing matrix whose rows keep unit length."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice

import numpy as np

from nsica.aliases import Array, Progress

Objective = Callable[[Array, Array], tuple[float, Array]]
"""Takes W, (K, K), and whitened signals, (K, T). Returns the value and its gradient by W."""

LONGEST_STEP = 0.1
SHORTEST_STEP = 2e-5
SCAN_ANGLES = 12
SCAN_SWEEPS = 2


def unit_rows(angles: Array) -> Array:
    """Rows (cos t, sin t), one for each angle."""
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def descend(objective: Objective, demixing: Array, signals: Array) -> Iterator[tuple[Array, float]]:
    """Yield W and its value: the start, then each step W <- W - eta dD/dW until none helps.

    Divergences differ in scale by orders of magnitude, so eta comes from the curvature along the
    last step (Barzilai and Borwein), and is halved until the value falls.
    """

    def measure(rows: Array) -> tuple[float, Array]:
        value, gradient = objective(rows, signals)
        return value, gradient - rows * (gradient * rows).sum(axis=1, keepdims=True)

    value, gradient = measure(demixing)
    yield demixing, value
    length = LONGEST_STEP
    while length > SHORTEST_STEP and gradient.any():
        trial = demixing - length * gradient / np.linalg.norm(gradient)
        trial /= np.linalg.norm(trial, axis=1, keepdims=True)
        new_value, new_gradient = measure(trial)
        if new_value >= value:
            length /= 2
            continue
        curvature = np.vdot(trial - demixing, new_gradient - gradient) / length**2
        wanted = float(np.linalg.norm(new_gradient) / curvature) if curvature > 0 else np.inf
        length = min(wanted, LONGEST_STEP)
        demixing, value, gradient = trial, new_value, new_gradient
        yield demixing, value


def minimise(objective: Objective, white: Array, iterations: int, progress: Progress) -> Array:
    """W for (T, K) whitened samples.

    A density that follows the data has false minima, so the descent starts from the best of a
    coarse scan of each pair of outputs through a quarter turn.
    """
    signals = np.ascontiguousarray(white.T)
    demixing = np.eye(len(signals))
    angles = np.arange(SCAN_ANGLES) * np.pi / 2 / SCAN_ANGLES
    turns = unit_rows(angles[:, None] + [0, np.pi / 2])
    pairs = [list(pair) for pair in combinations(range(len(signals)), 2)]
    visits = pairs * SCAN_SWEEPS if len(pairs) > 1 else pairs
    for done, pair in enumerate(visits):
        progress(0.3 * done / len(visits))
        outputs = demixing[pair] @ signals
        demixing[pair] = (
            turns[np.argmin([objective(t, outputs)[0] for t in turns])] @ demixing[pair]
        )

    for done, step in enumerate(islice(descend(objective, demixing, signals), iterations + 1)):
        progress(0.3 + 0.7 * done / iterations)
        demixing = step[0]
    return demixing
