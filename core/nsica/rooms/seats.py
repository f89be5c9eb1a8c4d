"""Seats: the gain and delay of a source's direct sound at each sensor, found from onsets."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.rooms.cells import TINY, Cells, squared

ECHO_DECAY = 0.7
"""Power that the sound of one window is taken to leave in the next."""
ONSET_RISE = 1.5
STEADY_WEIGHT = 0.01
"""Cells that are no onset still count this much, so that steady tones are found."""
SHARPNESS = 10.0
HALO_WIDTH = 3.0
INVERTED_PEAK = 0.8
"""A trough of the correlation beats a peak only by a clear margin: most sensors share a sign."""
CLIMBS = 3


@dataclass(frozen=True)
class Seat:
    """The direct sound's column, d_n(omega) = gains_n exp(-i omega delays_n)."""

    gains: Array  # (N,) signed, of unit length
    delays: Array  # (N,) samples

    def column(self, omega: Array) -> Array:
        """(N, F) at `omega`, in radians per sample."""
        return self.gains[:, None] * np.exp(-1j * np.outer(self.delays, omega))


class Onsets:
    """The cells of a frame where sound has just risen, so that its echoes have not yet come."""

    def __init__(self, cells: Cells, longest_delay: float) -> None:
        echo = cells.power[:-1].copy()
        for window in range(1, len(echo)):
            np.maximum(echo[window], ECHO_DECAY * echo[window - 1], out=echo[window])
        rise = np.maximum(STEADY_WEIGHT, 1 - ONSET_RISE * echo / (cells.power[1:] + TINY))
        weights = cells.weights[1:] * rise
        self.weights = weights / (weights.sum() + TINY)
        self.directions = cells.directions[1:]
        self.omega = np.linspace(0, np.pi, weights.shape[1])
        self.longest_delay = longest_delay

    def nearness(self, seat: Seat) -> Array:
        """(T, F) exp(-kappa (1 - |d^H u|^2)): 1 where a cell's direction u is the seat's."""
        sensors = len(seat.gains)
        along = (self.directions * seat.column(self.omega).conj()).sum(axis=1)
        return np.exp(SHARPNESS * sensors / (2 * sensors - 2) * (squared(along) - 1))

    def gain(self, nearness: Array, others: Array) -> float:
        """The share of the onsets that a seat explains and the others do not."""
        return float(np.vdot(self.weights, np.maximum(0, nearness - others)))

    def support(self, nearness: Array, others: Array) -> float:
        """How far unexplained onsets crowd at a seat: zero if they only scatter across it."""
        halo = nearness ** (1 / HALO_WIDTH) / HALO_WIDTH
        return float(np.vdot(self.weights * (1 - others), nearness - halo))

    def distance(self, one: Seat, other: Seat) -> float:
        """The squared sine of the angle between two seats' columns, where this frame has sound."""
        overlap = (one.column(self.omega) * other.column(self.omega).conj()).sum(axis=0)
        return float(self.weights.sum(axis=0) @ (1 - squared(overlap)))

    def propose(self, explained: Array) -> Seat:
        """The peak of the cross-correlation of unexplained onsets, moved to the nearest mode."""
        weights = self.weights * (1 - explained) ** 2
        power = np.einsum("tf,tnf->n", weights, squared(self.directions)) + TINY
        loudest = self.directions[:, power.argmax()]
        cross = np.einsum("tf,tnf->nf", weights * loudest.conj(), self.directions)
        correlation = np.fft.irfft(cross, 4 * (len(self.omega) - 1))  # in half samples
        reach = min(int(2 * self.longest_delay), len(self.omega))
        lags = np.array(sorted(range(-reach, reach + 1), key=abs))  # a tie goes to no delay
        heights = correlation[:, lags]
        best = np.maximum(heights, -INVERTED_PEAK * heights).argmax(axis=1)
        signs = np.where(heights[np.arange(len(best)), best] < 0, -1, 1)
        seat = Seat(signs * np.sqrt(power / power.sum()), lags[best] / 2)
        for _ in range(CLIMBS):
            seat = self.refine(seat, self.nearness(seat), 1.0)
        return seat

    def refine(self, seat: Seat, share: Array, step: float) -> Seat:
        """Move `step` of a Newton step towards the cells that have this (T, F) `share`."""
        aligned = self.directions * np.exp(1j * np.outer(seat.delays, self.omega))
        along = np.einsum("n,tnf->tf", seat.gains, aligned)
        cross = np.einsum("tf,tnf->nf", self.weights * share * along.conj(), aligned)
        gains = cross.real.sum(axis=1) + TINY * seat.gains
        curvature = abs(cross) @ self.omega**2
        # A sensor that hardly hears the source says little about its delay.
        curvature += 0.01 * curvature.max() + TINY
        delays = seat.delays - step * np.sign(gains) * (cross.imag @ self.omega) / curvature
        gains = (1 - step) * seat.gains + step * gains / np.linalg.norm(gains)
        return Seat(gains / np.linalg.norm(gains), delays - delays[abs(gains).argmax()])
