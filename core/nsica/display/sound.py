"""Turns signals of any level and rate into a stream that a sound card can take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr

from nsica.aliases import Array
from nsica.display.pyramid import Waveforms

LOUDNESS = 0.07
"""Every track plays at this root mean square (-23 dB), unless its peaks would pass `CEILING`."""
CEILING = 0.8
"""Leaves room for the peaks that resampling finds between samples."""
FADE_SECONDS = 0.005


@dataclass(frozen=True, eq=False)
class Sound:
    """Some channels of a signal, mixed to one at the common loudness."""

    waveforms: Waveforms
    gains: Array  # (channels,)
    is_complete: bool = True  # else more samples are on their way

    @classmethod
    def of(cls, waveforms: Waveforms, channels: Sequence[int], is_complete: bool = True) -> "Sound":
        """The channels keep their balance, so a spare output stays as faint as it is."""
        chosen = np.isin(np.arange(waveforms.channels), channels)
        level, peak = np.linalg.norm(waveforms.deviation[chosen]), waveforms.peak[chosen].sum()
        gain = min(LOUDNESS / level, CEILING / peak) if level > 0 and peak > 0 else 0.0
        return cls(waveforms, gain * chosen, is_complete)

    @classmethod
    def of_samples(cls, samples: Array, rate: float) -> "Sound":
        """From one signal, (samples,). It is read through once, which takes time if it is long."""
        return cls.of(Waveforms.of(samples[:, None], rate), [0])

    def read(self, first: int, count: int) -> Array:
        """(count,) samples, with silence past the end."""
        block = (self.waveforms.samples[first : first + count] - self.waveforms.mean) @ self.gains
        return np.pad(block, (0, count - len(block)))


class Tape:
    """Reads on through a sound at the device's rate. The sound can be swapped in passing."""

    def __init__(self, sound: Sound, seconds: float, device_rate: int) -> None:
        self.sound = sound
        self.loop: tuple[float, float] | None = None
        """Seconds; an end past the sound's own is cut to it."""
        self.rate = sound.waveforms.rate
        self._device_rate = device_rate
        self._heard: Sound | None = None
        self._start = self._position = round(seconds * self.rate)
        self._laps = 0
        self._ready: Array = np.empty(0, np.float32)
        self._resampler = None
        if self.rate != device_rate:
            self._resampler = soxr.ResampleStream(self.rate, device_rate, 1, dtype="float32")

    def read(self, count: int) -> Array:
        """(count,) float32 within ±1, or fewer while an incomplete sound has no more."""
        while len(self._ready) < count:
            wanted = (count - len(self._ready)) * self.rate / self._device_rate
            block = self._next(int(np.ceil(wanted))).astype(np.float32)
            if not len(block):
                break
            if self._resampler is not None:
                block = self._resampler.resample_chunk(block)
            self._ready = np.concatenate([self._ready, block])
        block, self._ready = self._ready[:count], self._ready[count:]
        return np.clip(block, -1, 1)

    def seconds(self, queued: int = 0) -> float:
        """Where the listener is, if the last `queued` samples read are still to be heard."""
        queued += len(self._ready) + (self._resampler.delay() if self._resampler else 0)
        position = self._position - queued * self.rate / self._device_rate
        first, last = self._bounds()
        if self._laps and position < first < last:
            position = first + (position - first) % (last - first)
        return max(position, 0 if self._laps else self._start) / self.rate

    def _bounds(self) -> tuple[int, int]:
        """The loop in samples; empty if there is none."""
        if self.loop is None:
            return 0, 0
        end = len(self.sound.waveforms.samples) if self.sound.is_complete else 2**62
        return round(self.loop[0] * self.rate), round(min(self.loop[1] * self.rate, end))

    def _next(self, count: int) -> Array:
        sound, (first, last) = self.sound, self._bounds()
        if first < last:
            if self._position >= last:
                self._position, self._laps = first, self._laps + 1
            count = min(count, last - self._position)
        if not sound.is_complete:
            count = min(count, len(sound.waveforms.samples) - self._position)
        if count <= 0:
            return np.empty(0)
        block = sound.read(self._position, count)
        if sound is not self._heard:
            # A sudden change of track or gain would click.
            fade = np.minimum(1, np.arange(count) / min(count, FADE_SECONDS * self.rate))
            before = 0 if self._heard is None else self._heard.read(self._position, count)
            block, self._heard = fade * block + (1 - fade) * before, sound
        self._position += count
        return block
