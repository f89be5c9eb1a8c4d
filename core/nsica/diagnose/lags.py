"""Finds delay or echo between channels.

Independent sources mixed without delay give a real cross-spectrum, however the mixing moves, so
its imaginary part is chance. A delay makes it a wave along frequency, and so a peak along lag:

    u(f) = 2 Im(X1 X2*) / (|X1|² + |X2|²),    g(lag) = the sine transform of u

The pair is whitened first, which magnifies the small phases of close microphones.
"""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.blocks import excerpt

_WINDOW_SECONDS = 0.25
_WINDOW_SAMPLES = (64, 16_384)
_WINDOWS = (8, 32)
_FLOOR = 1e-4  # cells this far under the mean power hold only the window's leakage

# In units of g's own root mean square. Chance reaches about 5 over all lags and 3 near zero.
_STEADY_PEAK = 8.0
_NEAR_PEAK = 5.0


@dataclass(frozen=True)
class Lag:
    first: int
    second: int
    samples: int


def find_lag(samples: Array, rate: float, channels: list[int]) -> Lag | None:
    """Test each of `channels` against the next, on a bounded number of windows."""
    if len(channels) < 2 or len(samples) < _WINDOWS[0] * _WINDOW_SAMPLES[0]:
        return None
    wanted = 2 ** round(np.log2(np.clip(_WINDOW_SECONDS * rate, *_WINDOW_SAMPLES)))
    length = min(wanted, 2 ** int(np.log2(len(samples) / _WINDOWS[0])))
    windows = [excerpt(samples, start, length).T for start in _starts(samples, length, channels)]
    taper = np.hanning(length).astype(np.float32)

    def tapered(channel: int) -> Array:
        rows = np.array([window[channel] for window in windows], np.float64)
        rows -= rows.mean(axis=1, keepdims=True)
        rows /= np.sqrt(np.vdot(rows, rows) / rows.size) or 1.0
        return rows.astype(np.float32) * taper

    following = channels[1:] + channels[:1] if len(channels) > 2 else channels[1:]
    current = tapered(channels[0])
    for first, second in zip(channels, following, strict=False):
        previous, current = current, tapered(second)
        curves = _lag_curves(previous, current)
        if lag := _steady_lag(curves) or _near_lag(curves):
            return Lag(min(first, second), max(first, second), lag)
    return None


def _starts(samples: Array, length: int, channels: list[int]) -> list[int]:
    """Windows spread over the recording: in each stretch, the loudest of a few candidates."""
    count = len(samples) // length
    if count <= _WINDOWS[1]:
        return np.linspace(0, len(samples) - length, count).astype(int).tolist()
    candidates = np.linspace(0, count - 1, min(count, 16 * _WINDOWS[1])).astype(int) * length

    def loudness(start: int) -> float:
        return float(np.ptp(excerpt(samples, start, min(length, 512))[:, channels[0]]))

    return [max(group, key=loudness) for group in np.array_split(candidates, _WINDOWS[1])]


def _lag_curves(first: Array, second: Array) -> Array:
    """g for each window, (windows, lags) from lag 1, at unit root mean square."""
    # The sum and the difference of two channels of equal power are uncorrelated.
    pair = np.stack([first + second, first - second])
    powers = np.array([np.vdot(each, each) for each in pair])
    if not powers.any():
        return np.zeros_like(first)
    pair /= np.sqrt(powers + 1e-3 * powers.max())[:, None, None]
    a, b = np.fft.rfft(pair)
    power = a.real**2 + a.imag**2 + b.real**2 + b.imag**2
    wave = 2 * (a.imag * b.real - a.real * b.imag) / (power + _FLOOR * power.mean())
    curves = np.fft.irfft(1j * wave)[:, 1 : first.shape[1] // 2]
    return curves / (np.sqrt(np.mean(curves**2, axis=1, keepdims=True)) + 1e-3)


def _steady_lag(curves: Array) -> int | None:
    """A lag that most windows agree on: a fixed delay or an echo.

    Periodic sources with shared harmonics also give peaks, but one in every period.
    """
    total = abs(curves.sum(axis=0)) / np.sqrt(len(curves))
    at = int(total.argmax())
    is_far = abs(np.arange(len(total)) - at) > max(8, len(total) // 32)
    is_shared = total[at] > 0.6 * np.linalg.norm(curves[:, at])
    is_single = total[at] > 2 * total[is_far].max()
    return at + 1 if total[at] > _STEADY_PEAK and is_shared and is_single else None


def _near_lag(curves: Array) -> int | None:
    """A short lag in many windows, of either sign: sources on both sides cancel in a sum."""
    sizes, near = abs(curves), max(4, curves.shape[1] // 64)
    peaks = sizes[:, :near].max(axis=1)
    has_peak = (peaks > _NEAR_PEAK) & (peaks > 1.5 * sizes[:, 2 * near :].max(axis=1))
    has_sound = sizes.max(axis=1) > 1
    if has_peak.sum() < max(3, 0.25 * has_sound.sum()):
        return None
    return int(sizes[has_peak, :near].sum(axis=0).argmax()) + 1
