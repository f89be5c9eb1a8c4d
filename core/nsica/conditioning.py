"""Brings any input to the units that methods expect, causally, and results back again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.balance import rebalance
from nsica.offset import Offset
from nsica.records import FrameRecord

FALSE_START = 1e4
"""A sound this much louder than all before it shows that they were only a decoder's residue."""
ONSET = 10.0
"""After a rise by this factor there is little to lose by starting afresh."""
TOLERANCE_AT_ONSET_DB = 22.0
TOLERANCE_LATER_DB = 34.0  # new gains restart the method, which may swap its labels
MAX_REBALANCES = 3


@dataclass(frozen=True)
class Conditioning:
    """Working units are (input - offset) * balance / scale. Arrays are (sensors,)."""

    offset: Offset
    balance: Array
    loudest: Array  # each channel's highest level so far, in the input's units
    scale: float | None = None  # None until the first sound
    rebalances: int = 0

    @classmethod
    def initial(cls, sensors: int) -> "Conditioning":
        return cls(Offset.unknown(sensors), np.ones(sensors), np.zeros(sensors))

    @classmethod
    def of_whole(cls, samples: Array) -> "Conditioning":
        """For a batch method, which may look at everything."""
        offset = Offset.of_whole(samples)
        return replace(cls.initial(samples.shape[1]), offset=offset)._measure(samples)

    def observe(self, window: Array, rate: float) -> "Conditioning":
        """Learn from the next (samples, sensors)."""
        offset = self.offset.observe(window, rate, self.loudest)
        return replace(self, offset=offset)._measure(window)

    def _measure(self, window: Array) -> "Conditioning":
        centred = self.offset.remove(window)
        levels = np.sqrt(np.einsum("tn,tn->n", centred, centred, dtype=np.float64) / len(centred))
        seen = replace(self, loudest=np.maximum(self.loudest, levels))
        if levels.max() > FALSE_START * self.loudest.max():
            seen = replace(seen, balance=np.ones_like(levels), scale=None, rebalances=0)
        if seen.rebalances < MAX_REBALANCES:
            is_onset = levels.max() > ONSET * self.loudest.max()
            tolerance = TOLERANCE_AT_ONSET_DB if is_onset else TOLERANCE_LATER_DB
            balance = rebalance(seen.balance, seen.loudest, centred, tolerance)
            if balance is not None:
                seen = replace(seen, balance=balance, scale=None, rebalances=seen.rebalances + 1)
        if seen.scale is None and levels.any():
            seen = replace(seen, scale=float(np.sqrt(np.mean((levels * seen.balance) ** 2))))
        return seen

    def balanced(self, samples: Array) -> Array:
        """The mixture that the reported columns describe."""
        return self.offset.remove(samples) * self.balance

    def apply(self, samples: Array) -> Array:
        return self.offset.remove(samples) * (self.balance / (self.scale or 1.0))

    def restore_terms(self, terms: Mapping[str, float]) -> dict[str, float]:
        """A change of units moves the likelihood, which is the first term, by its Jacobian."""
        shift = np.log(self.balance / (self.scale or 1.0)).sum()
        return {
            name: float(value + shift * (i == 0)) for i, (name, value) in enumerate(terms.items())
        }

    def restore(self, record: FrameRecord) -> FrameRecord:
        scale = self.scale or 1.0
        return replace(
            record,
            sources=record.sources * scale,
            ard=None if record.ard is None else record.ard / scale**2,
            noise=None if record.noise is None else record.noise * (scale / self.balance) ** 2,
            terms=self.restore_terms(record.terms),
            balance=self.balance,
        )
