"""Looks for a source where no column is, because ascent on the bound only finds what is near.

A cell that one source dominates points along that source's column, so the loudest cells of a
frame gather in tight bundles of directions.
"""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.methods.nb_ica.bundles import NEAR, Rays
from nsica.methods.nb_ica.tracks import Tracks


@dataclass(frozen=True)
class Scouted:
    tracks: Tracks
    start: Array  # (N, M) where the updates should begin
    turns: Array  # (M,) radians by which each column was seen to turn within the frame
    jumped: Array  # (M,)
    cut: int  # the cell at which a jump happened, if the old place was heard before it; else 0


def scout(cells: Array, rays: Rays, earlier: Rays, tracks: Tracks) -> Scouted:
    """Give each bundle that no column explains to the column that is most likely its own."""
    outputs = np.arange(len(tracks.unused))
    jumped, taken, cut = np.zeros(len(outputs), bool), np.zeros(len(outputs), bool), 0
    start, known = tracks.columns.copy(), tracks.columns[:, ~tracks.unused]
    for _ in outputs:
        newcomer = rays.newcomer(known)
        if newcomer is None:
            newcomer = _vacated(tracks, known)
        if newcomer is None:
            break
        known = np.column_stack([known, newcomer])
        choice = _choose(rays, earlier, tracks, start, taken, newcomer)
        if VERBOSE:
            print(choice)
        if choice is None:
            continue
        m, is_jump, slot = choice
        owner = _former_owner(tracks, newcomer)
        if owner is not None and not taken[owner]:
            # The owner had only paused, so the place it was moved to belongs to column m.
            start[:, m] = _facing(start[:, owner], tracks.former[:, m])
            start[:, owner] = _facing(newcomer, tracks.former[:, owner])
            both = (outputs == m) | (outputs == owner)
            tracks = replace(tracks.restart(both, start), since_jump=np.inf)
            taken, jumped[m] = taken | both, True
            continue
        fresh = tracks.since_jump < 0.6 and abs(tracks.former[:, m] @ start[:, m]) < 0.5
        reference = tracks.former if fresh or (is_jump and tracks.is_unsettled) else start
        start[:, m], taken[m] = _facing(newcomer, reference[:, m]), True
        if is_jump:
            tracks, jumped[m] = tracks.jump(outputs == m, start), True
            cut = max(cut, int(rays.edges[slot]))
        elif tracks.unused[m] or fresh:
            tracks = tracks.restart(outputs == m, start)
        else:
            tracks = tracks.widen(((start - tracks.columns) ** 2).sum(axis=0) * (outputs == m))
    spare, turns = tracks.unused & ~taken, np.zeros(len(outputs))
    if not spare.all():
        start[:, ~spare], turns[~spare] = rays.follow(start[:, ~spare])
    if spare.any():
        start[:, spare] = complement(cells, start[:, ~spare])[:, : spare.sum()]
        tracks = tracks.restart(spare, start)
    return Scouted(tracks, start, turns, jumped, cut)


def _facing(direction: Array, column: Array) -> Array:
    return np.copysign(1, direction @ column) * direction


def _vacated(tracks: Tracks, known: Array) -> Array | None:
    if not 0 < tracks.since_jump < 1.1:
        return None
    left = ~tracks.unused & (np.abs(known.T @ tracks.former).max(axis=0, initial=0) < 0.9)
    return tracks.former[:, np.argmax(left)] if left.any() else None


def _former_owner(tracks: Tracks, newcomer: Array) -> int | None:
    """The column that lately jumped away from where the newcomer is."""
    left = (np.abs(newcomer @ tracks.former) > NEAR) & ~tracks.unused
    return int(np.argmax(left)) if tracks.is_unsettled and left.any() else None


def _choose(
    rays: Rays, earlier: Rays, tracks: Tracks, start: Array, taken: Array, newcomer: Array
) -> tuple[int, bool, int] | None:
    """The column for a newcomer, whether it has to jump, and the slot at which to cut."""
    placed = taken | ~tracks.unused
    worth = rays.worth(np.column_stack([start[:, placed], newcomer]))
    old, new = np.zeros((len(taken), worth.shape[1])), worth[-1]
    old[placed] = worth[:-1]
    if VERBOSE:
        print(worth.round())
    if new.sum() < LEAST_GAIN:
        return None
    gains = np.cumsum((new - old)[:, ::-1], axis=1)[:, ::-1]  # of a change at each slot
    cuts, gain = gains.argmax(axis=1), gains.max(axis=1)
    after = np.arange(len(new)) >= cuts[:, None]
    free = ~taken & (gain > FREE * (new * after).sum(axis=1)) & (gain > WHOLE * new.sum())
    stretch = np.arccos(np.minimum(1, np.abs(newcomer @ tracks.columns))) / tracks.reach()
    near = free & placed & (stretch < 1)
    if near.any():
        m = int(np.argmin(np.where(near, stretch, np.inf)))
        # One that is still sounding has only moved fast, and the updates will follow it.
        return None if old[m].sum() > 0.5 * new.sum() else (m, False, 0)
    if not placed.all():
        return int(np.argmin(placed)), False, 0
    free &= gain > LEAST_GAIN
    if not free.any():
        return None
    # Other things being equal, a source that stops as another starts has been replaced by it.
    onset = int(np.argmax(new >= 0.25 * new.max()))
    past = np.column_stack([earlier.worth(start)[:, -2:], old])
    before, beside = past[:, : onset + 3][:, -3:] @ [0.1, 0.5, 1], old[:, onset + 1 :].sum(axis=1)
    beside = beside / np.sqrt(1 + new[onset + 1 :].sum() / 300)
    m = int(
        np.argmin(np.where(free, beside - HAND * np.log1p(before / 20) + tracks.silence, np.inf))
    )
    return m, True, int(cuts[m]) if gain[m] > gains[m, 0] + 5 else 0


def complement(cells: Array, columns: Array) -> Array:
    rest = np.linalg.qr(columns, mode="complete")[0][:, columns.shape[1] :]
    axes = rest @ np.linalg.eigh(rest.T @ (cells @ cells.T) @ rest)[1][:, ::-1]
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])


FREE, WHOLE, LEAST_GAIN, HAND = 0.5, 0.4, 40.0, 10.0
VERBOSE = False
