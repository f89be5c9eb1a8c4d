"""A picture of any stretch of a signal, in time that does not depend on the stretch's length."""

import numpy as np

from nsica.aliases import Array
from nsica.display.pyramid import Waveforms

WINDOW_SECONDS = 0.032
SHORTEST_WINDOW = 64
LONGEST_WINDOW = 1024


def spectrogram(waveforms: Waveforms, channel: int, times: Array) -> Array:
    """(times, bins) levels in dB, from 0 Hz to half the rate, of one Hann window at each time.

    White noise with the power of the whole channel reads 0 dB. Far-apart `times` sample the
    signal, and pass over what lies between them.
    """
    wanted = 2 ** round(np.log2(WINDOW_SECONDS * waveforms.rate))
    size = int(np.clip(wanted, SHORTEST_WINDOW, LONGEST_WINDOW))
    rows = np.round(times * waveforms.rate).astype(int)[:, None] + np.arange(size) - size // 2
    within = np.clip(rows, 0, len(waveforms.samples) - 1)
    segments = waveforms.samples[within, channel] - waveforms.mean[channel]
    window = np.hanning(size)
    window /= np.linalg.norm(window) * (waveforms.deviation[channel] or 1)
    spectra = np.fft.rfft((segments * (rows == within) * window).astype(np.float32))
    return 20 * np.log10(np.maximum(abs(spectra), 1e-10))
