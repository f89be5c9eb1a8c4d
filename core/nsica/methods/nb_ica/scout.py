"""Looks for a source where no column is, because ascent on the bound only finds what is near."""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.methods.nb_ica.bundles import NEAR, Rays
from nsica.methods.nb_ica.succession import LEAST_WORTH, Succession
from nsica.methods.nb_ica.tracks import REFINING_SECONDS, Tracks
from nsica.variational.start import uncorrelated_axes

VAGUE = 0.008  # rad^2: past this a track's velocity is unknown, and its bundle's turn stands in
APART = np.cos(np.radians(30.0))  # further than one source's rays are ever spread
OFF_PLANE = 0.12  # rad from the span of the other columns
JUST_NOW = 0.4  # seconds of silence within which a source may still be sounding
WATCHING_SECONDS = 1.1  # after a jump, in which even a faint return to the old place is noticed


@dataclass(frozen=True)
class Scouted:
    """Where a frame's updates begin."""

    tracks: Tracks
    start: Array  # (N, M) unit columns
    placed: Array  # (M,) whether a bundle of this frame has set the column
    jumped: Array  # (M,)
    cut: int = 0  # the cell at which a jump happened, if the old place was heard before it
    turn: float = 0.0  # radians by which the fastest bundle turns within the frame

    @classmethod
    def nothing(cls, tracks: Tracks) -> "Scouted":
        none = np.zeros_like(tracks.unused)
        return cls(tracks, tracks.columns, none, none)

    @property
    def in_use(self) -> Array:
        return self.placed | ~self.tracks.unused

    def only(self, output: int) -> Array:
        return np.arange(len(self.placed)) == output

    def place(self, output: int, direction: Array, facing: Array) -> "Scouted":
        """Start a column at `direction`, with the sign that lies nearer to `facing`."""
        signed = np.copysign(1, direction @ facing[:, output]) * direction
        which = self.only(output)
        start = np.where(which, signed[:, None], self.start)
        return replace(self, start=start, placed=self.placed | which)


def scout(
    cells: Array, rays: Rays, ahead: Rays, earlier: Array, tracks: Tracks, may_move: bool
) -> Scouted:
    """Give each bundle that no column explains to the column that is most likely its own.

    `ahead` follows the frame, and `earlier` (M, slots) is each column's worth as the last one
    ended. Unless columns `may_move`, only unused ones are placed.
    """
    seen, known = Scouted.nothing(tracks), tracks.columns[:, ~tracks.unused]
    onward = rays.then(ahead)
    for _ in tracks.unused:
        if seen.in_use.all() and not may_move:
            break
        newcomer = onward.newcomer(known)
        if newcomer is None and (newcomer := _vacated(seen.tracks, known)) is None:
            break
        known = np.column_stack([known, newcomer])
        case = _succession(seen, newcomer, onward, earlier, rays.slots)
        if case.is_real:
            seen = _admit(seen, newcomer, case, rays.edges, may_move)
    start, used, turn = seen.start.copy(), seen.in_use, 0.0
    if may_move and used.any():
        start[:, used], turns = rays.follow(start[:, used])
        turn = (turns * (seen.tracks.variance[used] > VAGUE)).max()
    if not used.all():
        start[:, ~used] = uncorrelated_axes(cells, start[:, used])[:, : (~used).sum()]
        seen = replace(seen, tracks=seen.tracks.restart(~used, start))
    return replace(seen, start=start, turn=turn)


def _succession(
    seen: Scouted, newcomer: Array, rays: Rays, earlier: Array, within: int
) -> Succession:
    used = seen.in_use
    worth = rays.worth(np.column_stack([seen.start[:, used], newcomer]))
    old = np.zeros((len(used), rays.slots))
    old[used] = worth[:-1]
    return Succession(old, worth[-1], earlier, within)


def _admit(
    seen: Scouted, newcomer: Array, case: Succession, edges: Array, may_move: bool
) -> Scouted:
    """Prefer a silent column within reach, then an unused one, and only then a jump."""
    tracks, used, worth = seen.tracks, seen.in_use, case.new.sum()
    is_new = _adds_a_dimension(seen.start, case.sounding, newcomer)
    free = may_move & ~seen.placed & case.candidates & is_new
    stretch = tracks.stretch(newcomer[:, None])
    sounds_on = case.overlap > 0.1 * worth
    has_rival = case.overlap > 2 * case.overlap.min(where=free, initial=np.inf) + LEAST_WORTH
    is_busy = has_rival | ((tracks.silence < JUST_NOW) & (sounds_on | ~used.all()))
    is_elsewhere = is_busy & (np.abs(newcomer @ tracks.columns) < APART)
    near = free & used & (stretch < 1) & ~is_elsewhere
    if near.any():
        m = int(np.argmin(np.where(near, stretch, np.inf)))
        if case.old[m].sum() > 0.5 * worth:
            return seen  # it has only moved fast, and the updates will follow it
        return _give_back(seen, newcomer, m) or _drift(seen, newcomer, m)
    if (is_new & ~used).any():
        m = int(np.argmin(used))
        seen = seen.place(m, newcomer, seen.start)
        return replace(seen, tracks=tracks.restart(seen.only(m), seen.start))
    free &= used & (case.gains.max(axis=1) > LEAST_WORTH)
    if not free.any():
        return seen
    doubts = case.doubts + 0.5 * tracks.silence
    m = int(np.flatnonzero(free)[np.argmin(doubts[free])])
    if (cut := case.cut(m)) is None:
        return seen
    return _give_back(seen, newcomer, m) or _jump(seen, newcomer, m, int(edges[cut]))


def _adds_a_dimension(columns: Array, sounding: Array, newcomer: Array) -> Array:
    """(M,) whether the newcomer, in each column's place, lies clear of the others that sound.

    Two sources that hold the same pitch make a bundle too, but in the plane of their columns.
    """
    others = columns * (sounding & ~np.eye(len(sounding), dtype=bool))[:, None, :]
    explained = others @ np.linalg.pinv(others) @ newcomer
    return np.linalg.norm(newcomer - explained, axis=1) > OFF_PLANE


def _drift(seen: Scouted, newcomer: Array, m: int) -> Scouted:
    """A column has drifted further than expected, unseen. It keeps its velocity."""
    tracks, which = seen.tracks, seen.only(m)
    if tracks.since_jump < REFINING_SECONDS and abs(tracks.former[:, m] @ seen.start[:, m]) < 0.5:
        # After a jump of about a right angle, a rough first estimate may have the wrong sign.
        seen = seen.place(m, newcomer, tracks.former)
        return replace(seen, tracks=tracks.restart(which, seen.start))
    seen = seen.place(m, newcomer, seen.start)
    miss = ((seen.start - tracks.columns) ** 2).sum(axis=0)
    return replace(seen, tracks=tracks.widen(which * miss))


def _jump(seen: Scouted, newcomer: Array, m: int, cut: int) -> Scouted:
    tracks, which = seen.tracks, seen.only(m)
    seen = seen.place(m, newcomer, tracks.former if tracks.is_unsettled else seen.start)
    tracks = tracks.jump(which, seen.start)
    return replace(seen, tracks=tracks, jumped=seen.jumped | which, cut=max(seen.cut, cut))


def _give_back(seen: Scouted, newcomer: Array, m: int) -> Scouted | None:
    """If a column lately jumped away from here, its source had only paused: m made that jump."""
    tracks = seen.tracks
    left = (np.abs(newcomer @ tracks.former) > NEAR) & ~tracks.unused & ~seen.placed
    if not (tracks.is_unsettled and left.any()):
        return None
    owner = int(np.argmax(left))
    seen = seen.place(m, seen.start[:, owner], tracks.former).place(owner, newcomer, tracks.former)
    tracks = replace(tracks.restart(seen.only(m) | seen.only(owner), seen.start), since_jump=np.inf)
    return replace(seen, tracks=tracks, jumped=seen.jumped | seen.only(m))


def _vacated(tracks: Tracks, known: Array) -> Array | None:
    """A place that a column has just jumped away from."""
    if not 0 < tracks.since_jump < WATCHING_SECONDS:
        return None
    left = ~tracks.unused & (np.abs(known.T @ tracks.former).max(axis=0, initial=0) < 0.9)
    return tracks.former[:, np.argmax(left)] if left.any() else None
