"""Where the columns wait whose sources have not been heard yet."""

from dataclasses import replace

import numpy as np

from nsica.aliases import Array
from nsica.tracking.hypotheses import Hypothesis, Newcomer, loudest_sensor
from nsica.tracking.path import knot_weights

FIXED_POINT_ROUNDS = 30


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
    signed = np.array([column * np.sign(column @ loudest_sensor(column)) for column in columns])
    prior = newcomer.at(signed, hypothesis.path.take(hypothesis.known))
    return replace(
        hypothesis,
        prior=hypothesis.prior.put(vacant, prior),
        path=hypothesis.path.put(vacant, prior.expected()),
    )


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


def _widest_gap(columns: Array) -> Array:
    """Of the directions halfway between two (M, N) columns, the farthest from them all."""
    first, second = np.triu_indices(len(columns), 1)
    halfway = np.concatenate([columns[first] + columns[second], columns[first] - columns[second]])
    halfway = halfway[np.linalg.norm(halfway, axis=1) > 1e-6]
    halfway /= np.linalg.norm(halfway, axis=1, keepdims=True)
    return halfway[abs(halfway @ columns.T).max(axis=1).argmin()]
