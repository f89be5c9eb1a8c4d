"""What is handed on about each source's timbre: its mean power at each frequency."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.variational.cells import Blocks

FLOOR = 3e-3  # of a source's mean power, which any frequency may carry next


@dataclass(frozen=True)
class Spectra:
    """A fading sum of each source's squared cosines."""

    blocks: Blocks
    power: Array  # (M, frequencies)

    @classmethod
    def unknown(cls, blocks: Blocks, outputs: int) -> "Spectra":
        return cls(blocks, np.zeros((outputs, blocks.size)))

    def fade(self, keep: Array) -> "Spectra":
        """Each source keeps this share (M,) of its past."""
        return Spectra(self.blocks, keep[:, None] * self.power)

    def add(self, cosines: Array) -> "Spectra":
        """Take in a frame's (M, L) sources. A tone spills into the frequencies beside it."""
        power = (self.blocks.grid(cosines) ** 2).mean(axis=1)
        spilled = power.copy()
        spilled[:, 1:] += power[:, :-1]
        spilled[:, :-1] += power[:, 1:]
        return Spectra(self.blocks, self.power + spilled)

    def variances(self, trust: float = 1.0) -> Array:
        """(M, L) expected of each cell, with a mean of 1. Less `trust` flattens them."""
        level = self.power.mean(axis=1, keepdims=True) + np.finfo(float).tiny
        shape = (self.power / level + FLOOR) ** trust
        return (shape / shape.mean(axis=1, keepdims=True)).take(self.blocks.frequencies, axis=1)
