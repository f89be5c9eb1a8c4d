"""Looks for a source where no column is, because ascent on the bound only finds what is near.

A cell that one source dominates points along that source's column, so the loudest cells of a
frame gather in tight bundles of directions.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nsica.aliases import Array
from nsica.methods.nb_ica.tracks import Tracks

SLOTS = 8  # stretches of a frame, to one of which a change is dated
LOUDEST = 64  # cells looked at per slot
CORE, RING, NEAR = np.cos(np.radians([4.0, 12.0, 13.0]))
LEAST_BUNDLE = 16  # cells by which a bundle's core must outnumber the ring around it
ABOVE_NOISE = 100.0


@dataclass(frozen=True)
class Scouted:
    tracks: Tracks
    jumped: Array  # (M,)
    cut: int  # the cell at which a jump happened, if the old place was heard before it; else 0


def scout(cells: Array, edges: Array, noise: float, tracks: Tracks) -> Scouted:
    """Give each bundle that no column explains to the column that is most likely its own."""
    edges = edges[np.linspace(0, len(edges) - 1, min(len(edges), SLOTS + 1)).round().astype(int)]
    energy = np.einsum("nt,nt->t", cells, cells)
    clear = energy > ABOVE_NOISE * noise
    loudest = np.concatenate(
        [
            a + np.argpartition(-energy[a:b], min(LOUDEST, b - a) - 1)[:LOUDEST]
            for a, b in pairwise(edges)
        ]
    )
    loudest = loudest[clear[loudest]]
    rays = cells[:, loudest] / np.sqrt(energy[loudest])
    jumped, taken, cut = np.zeros_like(tracks.unused), np.zeros_like(tracks.unused), 0
    known = tracks.columns[:, ~tracks.unused]
    for _ in range(len(taken)):
        newcomer = _densest_bundle(rays, known)
        if newcomer is None:
            break
        known = np.column_stack([known, newcomer])
        heard = _presence(cells, energy, clear, edges, np.column_stack([tracks.columns, newcomer]))
        choice = _choose(tracks, taken, newcomer, heard[:-1], heard[-1])
        if choice is None:
            continue
        m, is_jump, slot = choice
        which = np.arange(len(taken)) == m
        newcomer = np.copysign(1, newcomer @ tracks.columns[:, m]) * newcomer
        if is_jump or tracks.unused[m]:
            tracks = tracks.restart(which, newcomer[:, None])
        else:
            tracks = tracks.restart(which, newcomer[:, None])
        taken[m], jumped[m], cut = True, is_jump, max(cut, int(edges[slot]))
    return Scouted(_place_spares(cells, tracks, tracks.unused & ~taken), jumped, cut)


def _densest_bundle(rays: Array, known: Array) -> Array | None:
    """The direction of the tightest bundle of unit `rays` that lies near no `known` column."""
    strays = rays[:, np.abs(known.T @ rays).max(axis=0, initial=0) < NEAR]
    if strays.shape[1] < LEAST_BUNDLE:
        return None
    cosines = strays[:, :: 1 + strays.shape[1] // 64].T @ rays
    closeness = np.abs(cosines)
    core = closeness > CORE
    excess = 2 * core.sum(axis=1) - (closeness > RING).sum(axis=1)
    best = np.argmax(excess)
    if excess[best] < LEAST_BUNDLE:
        return None
    direction = rays @ (core[best] * cosines[best])
    return direction / np.linalg.norm(direction)


def _presence(cells: Array, energy: Array, clear: Array, edges: Array, columns: Array) -> Array:
    """(columns, slots) by how many cells each column's bundle stands out from its surroundings."""
    along = (columns.T @ cells) ** 2
    votes = clear * (1.5 * (along > CORE**2 * energy) - 0.5 * (along > RING**2 * energy))
    return np.maximum(0, np.add.reduceat(votes, edges[:-1], axis=1))


def _choose(
    tracks: Tracks, taken: Array, newcomer: Array, heard: Array, new: Array
) -> tuple[int, bool, int] | None:
    """The column for a newcomer, whether it has to jump, and the slot at which to cut."""
    onset = int(np.argmax(new >= 0.2 * new.max()))
    beside = np.where(tracks.unused, 0, heard[:, onset + 1 :].sum(axis=1))
    angle = np.arccos(np.minimum(1, np.abs(newcomer @ tracks.columns)))
    stretch = angle / tracks.reach()
    free = ~taken & (beside < BESIDE + 0.03 * new[onset + 1 :].sum())
    near = free & ~tracks.unused & (stretch < 1)
    if near.any():
        m = int(np.argmin(np.where(near, stretch, np.inf)))
        # One that is still sounding has only moved fast, and the updates will follow it.
        return None if heard[m].sum() > LEAST_BUNDLE else (m, False, 0)
    if (free & tracks.unused).any():
        return int(np.argmax(free & tracks.unused)), False, 0
    if not free.any():
        return None
    # A source that stops as another starts has been replaced by it.
    sounding = heard > 4
    last = np.where(sounding.any(axis=1), np.argmax(sounding[:, ::-1], axis=1), len(new))
    unheard = np.abs(last - (len(new) - onset)) + np.where(sounding.any(axis=1), 0, tracks.silence)
    m = int(np.argmin(np.where(free, unheard + beside, np.inf)))
    gain = np.r_[0, np.cumsum(heard[m] - new)[:-1]]
    return m, True, int(np.argmax(gain)) if gain.max() > 4 else 0


def _place_spares(cells: Array, tracks: Tracks, spare: Array) -> Tracks:
    """Point `spare` columns along the strongest axes that the other columns leave out."""
    if not spare.any():
        return tracks
    columns = tracks.columns.copy()
    columns[:, spare] = complement(cells, columns[:, ~spare])[:, : spare.sum()]
    return tracks.restart(spare, columns)


def complement(cells: Array, columns: Array) -> Array:
    rest = np.linalg.qr(columns, mode="complete")[0][:, columns.shape[1] :]
    axes = rest @ np.linalg.eigh(rest.T @ (cells @ cells.T) @ rest)[1][:, ::-1]
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])


BESIDE = 8
