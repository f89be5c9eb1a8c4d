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
MOST_DIMENSIONS = 2
"""Close sensors hear much the same, so further ones add little room for a direction to stray."""
HALO_WIDTH = 3.0
INVERTED_PEAK = 0.8
"""A trough of the correlation beats a peak only by a clear margin: most sensors share a sign."""
CLIMBS = 3
SPECTRUM_STEP = 0.2
"""By one frame's spectrum alone, a hiss would set seats far apart that are all but one."""
DRY_TIGHTNESS = 0.9
"""Even without echoes, cells that two sources share scatter a little."""
ECHO_SLOPE = 1.0
ECHO_RANGE = (0.03, 0.6)


@dataclass(frozen=True)
class Seat:
    """The direct sound's column, d_n(omega) = gains_n exp(-i omega delays_n)."""

    gains: Array  # (N,) signed, of unit length
    delays: Array  # (N,) samples

    def column(self, omega: Array) -> Array:
        """(N, F) at `omega`, in radians per sample."""
        return self.gains.astype(np.float32)[:, None] * self.phases(omega)

    def phases(self, omega: Array) -> Array:
        """(N, F) the column without its gains. Single precision makes the sines much faster."""
        angles = np.outer(self.delays, omega).astype(np.float32)
        return np.cos(angles) - 1j * np.sin(angles)


class Onsets:
    """The cells of a frame where sound has just risen, so that its echoes have not yet come."""

    def __init__(self, cells: Cells, longest_delay: float, usual: Array | None = None) -> None:
        """`usual` is the `spectrum` of the frames before; `longest_delay` is in samples."""
        echo = cells.power[:-1].copy()
        for window in range(1, len(echo)):
            np.maximum(echo[window], ECHO_DECAY * echo[window - 1], out=echo[window])
        rise = np.maximum(STEADY_WEIGHT, 1 - ONSET_RISE * echo / (cells.power[1:] + TINY))
        weights = cells.weights[1:] * rise
        self.weights = (weights / (weights.sum() + TINY)).astype(np.float32)
        self.spectrum = self.weights.sum(axis=0)
        if usual is not None:
            self.spectrum = usual + SPECTRUM_STEP * (self.spectrum - usual)
        self.directions = cells.directions[1:].astype(np.complex64)
        self.omega = np.linspace(0, np.pi, weights.shape[1])
        self.longest_delay = longest_delay
        self.level = float(10 * np.log10(cells.power[1:].mean() + TINY))

    def nearness(self, seat: Seat) -> Array:
        """(T, F) 1 where a cell's direction u is the seat's, and near 0 for most others.

        It is exp(-kappa r), where r = (1 - |d^H u|^2)^(N - 1) is the chance that a random
        direction comes as close.
        """
        along = (self.directions * seat.column(self.omega).conj()).sum(axis=1)
        chance = abs(1 - squared(along)) ** min(len(seat.gains) - 1, MOST_DIMENSIONS)
        return np.exp(-SHARPNESS * chance)

    def gains(self, nearness: Array, others: Array) -> Array:
        """(T,) the share of the onsets that a seat explains and the others do not, by window."""
        return (self.weights * np.maximum(0, nearness - others)).sum(axis=1)

    def support(self, nearness: Array, others: Array) -> float:
        """How far unexplained onsets crowd at a seat: zero if they only scatter across it."""
        halo = nearness ** (1 / HALO_WIDTH) / HALO_WIDTH
        return float(np.vdot(self.weights * (1 - others), nearness - halo))

    def echo(self, nearness: Array, share: Array) -> float:
        """The share of a source's sound that comes from elsewhere, judged by how widely the cells
        of which it has this (T, F) `share` scatter about its seat."""
        weights = self.weights * share
        tightness = np.vdot(weights, nearness**2) / (weights.sum() + TINY)
        return float(np.clip(ECHO_SLOPE * (DRY_TIGHTNESS - tightness), *ECHO_RANGE))

    def distance(self, one: Seat, other: Seat) -> float:
        """The squared sine of the angle between two seats' columns, over the recent spectrum."""
        overlap = (one.column(self.omega) * other.column(self.omega).conj()).sum(axis=0)
        return float(self.spectrum @ (1 - squared(overlap)))

    def propose(self, explained: Array) -> Seat:
        """The peak of the cross-correlation of unexplained onsets, moved to the nearest mode."""
        weights = self.weights * (1 - explained) ** 2
        power = np.einsum("tf,tnf->n", weights, squared(self.directions)) + TINY
        loudest = self.directions[:, power.argmax()]
        cross = ((weights * loudest.conj())[:, None] * self.directions).sum(axis=0)
        correlation = np.fft.irfft(cross, 4 * (len(self.omega) - 1))  # in half samples
        reach = min(int(2 * self.longest_delay), len(self.omega))
        lags = np.outer(np.arange(reach + 1), [1, -1]).ravel()  # a tie goes to no delay
        heights = correlation[:, lags]
        best = np.maximum(heights, -INVERTED_PEAK * heights).argmax(axis=1)
        signs = np.where(heights[np.arange(len(best)), best] < 0, -1, 1)
        seat = Seat(signs * np.sqrt(power / power.sum(), dtype=float), lags[best] / 2)
        for _ in range(CLIMBS):
            seat = self.refine(seat, self.nearness(seat), 1.0)
        return seat

    def refine(self, seat: Seat, share: Array, step: float) -> Seat:
        """Move `step` of a Newton step towards the cells that have this (T, F) `share`."""
        aligned = self.directions * seat.phases(self.omega).conj()
        along = seat.gains.astype(np.complex64) @ aligned
        cross = ((self.weights * share * along.conj())[:, None] * aligned).sum(axis=0)
        gains = cross.real.sum(axis=1) + TINY * seat.gains
        curvature = abs(cross) @ self.omega**2
        # A sensor that hardly hears the source says little about its delay.
        curvature += 0.01 * curvature.max() + TINY
        delays = seat.delays - step * np.sign(gains) * (cross.imag @ self.omega) / curvature
        gains = (1 - step) * seat.gains + step * gains / np.linalg.norm(gains)
        return Seat(gains / np.linalg.norm(gains), delays - delays[abs(gains).argmax()])
