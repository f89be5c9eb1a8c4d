"""Who gave way to a newcomer, and when. The evidence is `Rays.worth`, in nats by slot."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nsica.aliases import Array

LEAST_WORTH = 40.0  # that a newcomer must add
LEAST_CUT = 5.0  # that cutting the frame must add
RECENCY = np.array([0.1, 0.5, 1]) / 20  # weights of the slots that lead up to the onset
ABRUPTNESS = 5.0  # nats of overlap that a source is forgiven for each e-fold of its last sound


@dataclass(frozen=True)
class Succession:
    """The slots run through the frame and on into the look-ahead."""

    old: Array  # (M, slots) of each column
    new: Array  # (slots,) of the newcomer
    earlier: Array  # (M, 2) of each column, as the last frame ended
    within: int  # how many slots lie in the frame

    @property
    def is_real(self) -> bool:
        """Whether the newcomer is more than chance, and has begun in this frame."""
        return bool(self.new.sum() >= LEAST_WORTH and self.new[: self.within].sum() >= LEAST_CUT)

    @property
    def sounding(self) -> Array:
        """(M,) whether each source is heard at all."""
        return self.old.sum(axis=1) > LEAST_WORTH / 2

    @cached_property
    def gains(self) -> Array:
        """(M, slots) what is gained by handing each column to the newcomer from each slot on."""
        return _onward(self.new - self.old)

    @property
    def candidates(self) -> Array:
        """(M,) whether a column can be spared for most of what the newcomer is worth."""
        available = _onward(self.new)[self.gains.argmax(axis=1)]
        return self.gains.max(axis=1) > np.maximum(0.5 * available, 0.4 * self.new.sum())

    @cached_property
    def overlap(self) -> Array:
        """(M,) how much each source sounds together with the newcomer. One slot may hold both."""
        both = np.minimum(self.old, self.new)[:, self._onset :]
        return both.sum(axis=1) - both.max(axis=1)

    @property
    def doubts(self) -> Array:
        """(M,) a source that stops as another starts has been replaced. One that sounds on, not."""
        known = np.column_stack([np.zeros(len(self.old)), self.earlier, self.old])
        end = known.shape[1] - len(self.new) + self._onset + 1
        return self.overlap - ABRUPTNESS * np.log1p(known[:, end - len(RECENCY) : end] @ RECENCY)

    def cut(self, m: int) -> int | None:
        """The slot at which column m is handed over. None if the next frame should do it."""
        gains = self.gains[m, : self.within]
        if gains.max() < self.gains[m, self.within :].max() + LEAST_CUT:
            return None
        return int(gains.argmax()) if gains.max() > gains[0] + LEAST_CUT else 0

    @property
    def _onset(self) -> int:
        return int(self.gains.argmax(axis=1).min())


def _onward(values: Array) -> Array:
    """Sums from each slot to the last."""
    return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]
