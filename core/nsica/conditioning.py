"""Brings any input to the units that methods expect, causally, and results back again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.records import FrameRecord


@dataclass(frozen=True)
class Conditioning:
    """Working units are (input - offset) / scale."""

    offset: Array  # (sensors,)
    scale: float | None = None  # None until the first sound

    @classmethod
    def of_whole(cls, samples: Array) -> "Conditioning":
        """For a batch method, which may look at everything."""
        offset = samples.mean(axis=0, dtype=np.float64)
        return cls(offset, float(np.sqrt(samples.var(axis=0, dtype=np.float64).mean())) or 1.0)

    def observe(self, window: Array) -> "Conditioning":
        if self.scale is None and window.any():
            return replace(self, scale=float(np.sqrt(np.mean(window**2))))
        return self

    def apply(self, samples: Array) -> Array:
        return (samples - self.offset) / (self.scale or 1.0)

    def restore_terms(self, terms: Mapping[str, float]) -> dict[str, float]:
        """A change of units moves the likelihood, which is the first term, by its Jacobian."""
        shift = len(self.offset) * np.log(self.scale or 1.0)
        return {
            name: float(value - shift * (i == 0)) for i, (name, value) in enumerate(terms.items())
        }

    def restore_columns(self, columns: Array) -> Array:
        return columns

    def restore(self, record: FrameRecord) -> FrameRecord:
        scale = self.scale or 1.0
        return replace(
            record,
            sources=record.sources * scale,
            ard=None if record.ard is None else record.ard / scale**2,
            noise=None if record.noise is None else record.noise * scale**2,
            terms=self.restore_terms(record.terms),
        )
