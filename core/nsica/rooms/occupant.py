"""One source in its seat, followed from frame to frame."""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.rooms.cells import TINY
from nsica.rooms.seats import Onsets, Seat

HEARD_SUPPORT, WAKING_SUPPORT, CLEAR_SUPPORT = 0.015, 0.035, 0.1
"""Shares of a frame's onsets that a source needs: as a rule, after a pause, in a faint frame."""
PAUSE_SECONDS = 1.5
FAINT_DB = 20.0
"""Sound this far under a source's level is background: it neither moves nor unseats it."""
LEVEL_SECONDS = 2.0
FADING_DB_PER_SECOND = 0.02
SETTLED_SECONDS = 0.6
FOLLOW_SECONDS = 0.15
RECENT_SECONDS = 0.7


@dataclass(frozen=True)
class Occupant:
    seat: Seat
    echo: float  # the share of its sound that comes from elsewhere
    level: float  # dB, of the frames in which it was heard
    former: Seat | None = None  # where this output's last settled source sat
    weight: float = 0.0  # its recent shares of the onsets
    earlier: float = 0.0  # its mean support in the recent frames before the last
    support: float = 0.0  # in the last frame, if it was heard
    stride: float = 0.0  # the `Onsets.distance` that the seat moved in the last frame
    heard_seconds: float = 0.0
    silent_seconds: float = 0.0

    def is_settled(self, onsets: Onsets) -> bool:
        """Whether it was more than a brief guess, or than the background to these onsets."""
        return self.heard_seconds >= SETTLED_SECONDS and self.level > onsets.level - FAINT_DB

    def outranks(self, onsets: Onsets) -> bool:
        return self.heard_seconds >= SETTLED_SECONDS and onsets.level < self.level - FAINT_DB

    def listen(self, onsets: Onsets, support: float, seconds: float) -> "Occupant":
        """Let a frame pass in which its seat had this support."""
        needed = WAKING_SUPPORT if self.silent_seconds > PAUSE_SECONDS else HEARD_SUPPORT
        is_heard = support > (CLEAR_SUPPORT if self.outranks(onsets) else needed)
        kept = np.exp(-seconds / RECENT_SECONDS)
        return replace(
            self,
            level=self.level - FADING_DB_PER_SECOND * seconds,
            earlier=kept * self.earlier + (1 - kept) * self.support,
            support=support * is_heard,
            stride=0.0,
            silent_seconds=self.silent_seconds + seconds,
        )

    def follow(self, onsets: Onsets, nearness: Array, share: Array, seconds: float) -> "Occupant":
        """Learn from the cells of which it has this (T, F) `share`."""
        fresh = float(np.vdot(onsets.weights, share)) + TINY
        weight = np.exp(-seconds / FOLLOW_SECONDS) * self.weight + fresh
        step = fresh / weight
        heard_seconds = self.heard_seconds + seconds
        level_step = seconds / min(heard_seconds, LEVEL_SECONDS + seconds)
        return replace(
            self.walk_to(onsets.refine(self.seat, share, step), onsets),
            echo=self.echo + step * (onsets.echo(nearness, share) - self.echo),
            level=self.level + level_step * (onsets.level - self.level),
            weight=weight,
            heard_seconds=heard_seconds,
        )

    def walk_to(self, seat: Seat, onsets: Onsets) -> "Occupant":
        return replace(self, seat=seat, stride=onsets.distance(seat, self.seat), silent_seconds=0.0)
