"""Where to begin when nothing is known about a column."""

import numpy as np

from nsica.aliases import Array

ABOVE_NOISE = 30.0
STRONG = 0.01  # of the cells' power, which is more than a moving column leaves
FIXED_POINT_STEPS = 40


def unit(columns: Array) -> Array:
    return columns / np.sqrt(np.einsum("nm,nm->m", columns, columns))


def remaining_axes(cells: Array, columns: Array) -> Array:
    """(N, N - M) principal axes of the cells at right angles to `columns`, strongest first."""
    rest = np.linalg.qr(columns, mode="complete")[0][:, columns.shape[1] :]
    axes = rest @ np.linalg.eigh(rest.T @ (cells @ cells.T) @ rest)[1][:, ::-1]
    # The sign of an eigenvector is arbitrary, and must not depend on rounding.
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])


def uncorrelated_axes(cells: Array, columns: Array) -> Array:
    """As `remaining_axes`, but a strong one leans towards what sounds along with it.

    That leaves its source uncorrelated with the rest, which a right angle does not.
    """
    axes = remaining_axes(cells, columns)
    along = axes.T @ cells
    is_strong = np.einsum("mt,mt->m", along, along) > STRONG * np.vdot(cells, cells)
    return unit(np.where(is_strong, cells @ along.T, axes))


def independent_axes(cells: Array, outputs: int, noise: float) -> Array:
    """(N, outputs) unit columns from Hyvärinen's fixed-point rule; spare ones lie in the noise.

    Unlike a mixture that starts out peaked, the rule is drawn to flat-topped sources as well.
    """
    axes = remaining_axes(cells, np.zeros((len(cells), 0)))[:, :outputs]
    along = axes.T @ cells
    rms = np.sqrt(np.mean(along**2, axis=1))
    rank = int((rms**2 > ABOVE_NOISE * noise).sum())
    if rank < 2:
        return axes
    white, turn = along[:rank] / rms[:rank, None], np.eye(rank)
    for _ in range(FIXED_POINT_STEPS):
        score = np.tanh(turn @ white)
        step = score @ white.T / white.shape[1] - np.mean(1 - score**2, axis=1)[:, None] * turn
        left, _, right = np.linalg.svd(step)
        before, turn = turn, left @ right
        if np.abs((turn * before).sum(axis=1)).min() > 1 - 1e-8:
            break
    axes[:, :rank] = unit(axes[:, :rank] * rms[:rank] @ turn.T)
    return axes
