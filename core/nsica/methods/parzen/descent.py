"""Gradient descent on a demixing matrix whose rows keep unit length."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from nsica.aliases import Array, Progress

Objective = Callable[[Array, Array], tuple[float, Array]]
"""Takes W, (K, K), and whitened signals, (K, T). Returns the value and its gradient by W."""

LONGEST_STEP = 0.1
SHORTEST_STEP = 2e-5
SCAN_ANGLES = 12
SCAN_SWEEPS = 3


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


def scan(objective: Objective, signals: Array, progress: Progress) -> Array:
    """A rotation near the lowest minimum: each pair of outputs is tried through a quarter turn.

    A density that follows the data has false minima, in which a descent alone could end.
    """
    demixing = np.eye(len(signals))
    angles = np.arange(SCAN_ANGLES) * np.pi / 2 / SCAN_ANGLES
    turns = unit_rows(angles[:, None] + [0, np.pi / 2])
    pairs = [list(pair) for pair in combinations(range(len(signals)), 2)]
    visits = pairs * min(len(pairs), SCAN_SWEEPS)
    for done, pair in enumerate(visits):
        progress(done / len(visits))
        outputs = demixing[pair] @ signals
        best = np.argmin([objective(turn, outputs)[0] for turn in turns])
        demixing[pair] = turns[best] @ demixing[pair]
    return demixing
