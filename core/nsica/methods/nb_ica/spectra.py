"""What is handed on about each source's timbre: its mean power at each frequency."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.variational.cells import Blocks

FLOOR = 3e-3  # of a source's mean power, which any frequency may carry next
TRUST = 0.5  # the next frame's spectrum is only roughly like the last ones


@dataclass(frozen=True)
class Spectra:
    power: Array  # (M, frequencies), a fading sum of each source's squared cosines

    def fade(self, keep: Array) -> "Spectra":
        """Each source keeps this share (M,) of its past."""
        return Spectra(keep[:, None] * self.power)

    def add(self, cosines: Array, blocks: Blocks) -> "Spectra":
        """Take in a frame's (M, L) sources. A tone spills into the frequencies beside it."""
        power = (blocks.grid(cosines) ** 2).mean(axis=1)
        spilled = power.copy()
        spilled[:, 1:] += power[:, :-1]
        spilled[:, :-1] += power[:, 1:]
        return Spectra(self.power + spilled)

    def variances(self, blocks: Blocks) -> Array:
        """(M, L) expected of each cell, for sources of unit power."""
        return self._shape(1.0).take(blocks.frequencies, axis=1)

    def scales(self, blocks: Blocks) -> Array:
        """(M, L) the sizes that the source prior expects, which are flatter than the past."""
        return np.sqrt(self._shape(TRUST)).take(blocks.frequencies, axis=1)

    def _shape(self, exponent: float) -> Array:
        level = self.power.mean(axis=1, keepdims=True) + np.finfo(float).tiny
        shape = (self.power / level + FLOOR) ** exponent
        return shape / shape.mean(axis=1, keepdims=True)
