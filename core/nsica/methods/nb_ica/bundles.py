"""A cell that one source dominates points along its column, so cells gather in tight bundles."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from nsica.aliases import Array

SLOTS = 8  # stretches of a frame, to one of which a change is dated
ABOVE_NOISE = 100.0  # the direction of a fainter cell is too vague
CORE, RING = np.cos(np.radians([4.0, 12.0]))  # a bundle is denser in its core than in its ring
NEAR = np.cos(np.radians(13.0))  # a bundle this close to a column is that column's
WIDE = np.cos(np.radians(16.0))  # a column follows the rays this close to it
CANDIDATES = 48
FAINT_BUNDLE, CLEAR_BUNDLE = 9.0, 16.0  # in the units of `Rays.presence`
BLUNT = 0.003  # rad^2 within which a ray counts as lying on a column


@dataclass(frozen=True)
class Rays:
    """The directions of a frame's cells that stand clear of the noise."""

    directions: Array  # (N, rays), of unit length
    energy: Array  # (rays,)
    bounds: Array  # (slots + 1,) the first ray of each slot
    edges: Array  # (slots + 1,) the first cell of each slot

    @classmethod
    def of(cls, cells: Array, block_edges: Array, noise: float, slots: int = SLOTS) -> "Rays":
        blocks = len(block_edges) - 1
        slots = min(blocks, slots)
        edges = block_edges[np.arange(slots + 1) * blocks // slots]
        energy = np.einsum("nt,nt->t", cells, cells)
        clear = np.flatnonzero(energy > ABOVE_NOISE * noise)
        directions = cells.take(clear, axis=1) / np.sqrt(energy[clear])
        return cls(directions, energy[clear], np.searchsorted(clear, edges), edges)

    @property
    def slots(self) -> int:
        return len(self.bounds) - 1

    def then(self, later: "Rays") -> "Rays":
        """These rays, followed by those of the next cells."""
        return Rays(
            np.concatenate([self.directions, later.directions], axis=1),
            np.concatenate([self.energy, later.energy]),
            np.concatenate([self.bounds, later.bounds[1:] + self.bounds[-1]]),
            np.concatenate([self.edges, later.edges[1:] + self.edges[-1]]),
        )

    def ending(self, slots: int) -> "Rays":
        """The rays of the last few slots."""
        bounds, edges = self.bounds[-slots - 1 :], self.edges[-slots - 1 :]
        first = bounds[0]
        return Rays(self.directions[:, first:], self.energy[first:], bounds - first, edges)

    def presence(self, columns: Array) -> Array:
        """(columns, slots) by how many rays each column's bundle stands out from its ring."""
        # The ring is twice as wide as the core. One standard deviation is left to chance.
        core, ring = _count(self.directions, self.bounds, np.ascontiguousarray(columns))
        return np.maximum(0, core - 0.5 * ring - np.sqrt(core + 0.25 * ring))

    def worth(self, columns: Array) -> Array:
        """(columns, slots) nats that would be lost if each column alone were taken away.

        A ray costs the log of its distance from the nearest column. Unlike `presence`, this also
        notices a source that is never quite alone in a cell.
        """
        distances = 1 + BLUNT - (columns.T @ self.directions) ** 2
        nearest = distances.argmin(axis=0)
        first, second = np.sort(np.vstack([distances, np.ones_like(self.energy)]), axis=0)[:2]
        slots = self.slots
        bins = nearest * slots + np.repeat(np.arange(slots), np.diff(self.bounds))
        losses = 0.5 * np.log(second / first)
        return np.bincount(bins, losses, len(distances) * slots).reshape(-1, slots)

    def follow(self, columns: Array) -> tuple[Array, Array]:
        """Move each column to the middle of the rays about it, if that finds a clearer bundle.

        Also returns (M,) how far each bundle turns in the course of the frame, in radians.
        """
        slots = self.slots
        time = np.repeat(np.arange(slots) / slots, np.diff(self.bounds))
        centres, turns = _regress(self.directions, time, np.ascontiguousarray(columns))
        before, after = self.presence(np.hstack([columns, centres])).sum(axis=1).reshape(2, -1)
        is_bundle = after > CLEAR_BUNDLE
        return np.where(is_bundle & (after > before), centres, columns), is_bundle * turns

    def newcomer(self, known: Array) -> Array | None:
        """The direction of the strongest bundle that lies near none of the `known` columns."""
        strays = np.flatnonzero(np.abs(known.T @ self.directions).max(axis=0, initial=0) < NEAR)
        if len(strays) < CLEAR_BUNDLE:
            return None
        loud = strays[np.argsort(self.energy[strays])[-max(CANDIDATES, len(strays) // 4) :]]
        candidates = self.directions.take(loud[:: -max(1, len(loud) // CANDIDATES)], axis=1)
        strength = self.presence(candidates).sum(axis=1)
        if strength.max() < FAINT_BUNDLE:
            return None
        found = candidates[:, np.argmax(strength)]
        for _ in range(2):
            cosines = found @ self.directions
            found = self.directions @ (cosines * (np.abs(cosines) > CORE))
            found /= np.sqrt(found @ found)
        return found if np.abs(found @ known).max(initial=0) < NEAR else None


@njit(cache=True, nogil=True, fastmath=True)
def _count(rays: Array, bounds: Array, columns: Array) -> tuple[Array, Array]:
    """(columns, slots) rays within the core about each column, and in the ring around that."""
    core = np.zeros((columns.shape[1], len(bounds) - 1))
    ring, cosines = np.zeros_like(core), np.empty(rays.shape[1])
    for c in range(columns.shape[1]):
        cosines[:] = 0
        for n in range(len(rays)):
            row, value = rays[n], columns[n, c]
            for t in range(len(cosines)):
                cosines[t] += value * row[t]
        for slot in range(len(bounds) - 1):
            part, inner, outer = cosines[bounds[slot] : bounds[slot + 1]], 0, 0
            for t in range(len(part)):
                inner += abs(part[t]) > CORE
                outer += abs(part[t]) > RING
            core[c, slot], ring[c, slot] = inner, outer - inner
    return core, ring


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _regress(rays: Array, time: Array, columns: Array) -> tuple[Array, Array]:
    """Fit a line in time to the rays nearest each column: its mean, and the size of its slope."""
    sensors, count = columns.shape
    total, moment, times = columns.copy(), np.zeros_like(columns), np.zeros((3, count))
    times[0] = 1
    for t in range(len(time)):
        nearest, best = 0, 0.0
        for m in range(count):
            cosine = 0.0
            for n in range(sensors):
                cosine += columns[n, m] * rays[n, t]
            if abs(cosine) > abs(best):
                nearest, best = m, cosine
        if abs(best) > WIDE:
            for n in range(sensors):
                total[n, nearest] += rays[n, t] / best
                moment[n, nearest] += rays[n, t] / best * time[t]
            times[0, nearest] += 1
            times[1, nearest] += time[t]
            times[2, nearest] += time[t] ** 2
    turns = np.zeros(count)
    for m in range(count):
        middle, length = times[1, m] / times[0, m], 0.0
        scatter = times[2, m] - middle * times[1, m] + 1
        for n in range(sensors):
            turns[m] += ((moment[n, m] - middle * total[n, m]) / scatter) ** 2
            length += total[n, m] ** 2
        for n in range(sensors):
            total[n, m] /= np.sqrt(length)
    return total, np.sqrt(turns)
