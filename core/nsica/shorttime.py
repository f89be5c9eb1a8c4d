"""The short-time Fourier transform of one frame, with a sine window and half overlap."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nsica.aliases import Array

LEAST_HOP = 8
RAMP_TAPS = 3


def quick_hop(samples: float) -> int:
    """The nearest hop of the form 2^k or 3 * 2^k, whose transforms are fast."""
    hops = np.outer([2, 3], 2 ** np.arange(2, 20)).ravel()
    return int(hops[np.argmin(abs(np.log(hops / max(samples, LEAST_HOP))))])


class ShortTime:
    """Windows of 2 * hop samples, centred on 0, hop, 2 * hop, ... from the frame's start.

    They cover the frame, and `ahead` more follow it. Every frame reads its neighbours' samples
    from its margins, so no overlap has to be handed on. White noise keeps its variance in the
    real and in the imaginary part of every bin.
    """

    def __init__(self, hop: int, length: int, ahead: int = 0) -> None:
        self.hop, self.length = hop, length
        self.centres = hop * np.arange(-(-length // hop) + 1 + ahead)
        self.margin = int(self.centres[-1]) + hop - length
        self.offsets = np.arange(-hop, hop) + 0.5
        self.window = np.cos(np.pi * self.offsets / (2 * hop))

        # Within a window, time is nearly a sum of sines, and a sine shifts the spectrum.
        harmonics = np.arange(1, RAMP_TAPS + 1)
        sines = np.sin(np.pi * np.outer(self.offsets, harmonics) / hop) * self.window[:, None]
        weights, misfit, *_ = np.linalg.lstsq(sines, self.offsets * self.window)
        self.ramp = weights * (-1.0) ** harmonics / 2
        """The transform of t x(t) is -i sum_j ramp_j (X[k - j] - X[k + j]), with t in samples."""
        self.ramp_error = float(misfit[0]) / hop
        """The mean square of what that misses, in samples squared."""

    def analyse(self, padded: Array, margin: int) -> Array:
        """(margin + length + margin, channels) samples -> (windows, 2, channels, hop + 1)."""
        channels = np.ascontiguousarray(padded[margin - self.hop :].T)
        pieces = sliding_window_view(channels, 2 * self.hop, axis=1)[:, :: self.hop]
        window = self.window * np.sqrt(2 / self.hop)
        spectra = np.fft.rfft(pieces[:, : len(self.centres)] * window).swapaxes(0, 1)
        cells = np.empty((len(spectra), 2, *spectra.shape[1:]))
        cells[:, 0], cells[:, 1] = spectra.real, spectra.imag
        return cells

    def synthesise(self, cells: Array, ahead: bool = False) -> Array:
        """The inverse of `analyse`: (length, channels), or all up to the last centre if `ahead`."""
        spectra = np.empty(cells[:, 0].shape, complex)
        spectra.real, spectra.imag = cells[:, 0], cells[:, 1]
        pieces = np.fft.irfft(spectra)
        pieces *= self.window * np.sqrt(self.hop / 2)
        joined = pieces[:-1, :, self.hop :] + pieces[1:, :, : self.hop]
        samples = joined.swapaxes(0, 1).reshape(cells.shape[2], -1).T
        return samples if ahead else samples[: self.length]
