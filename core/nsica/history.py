"""A run's frame records, gathered into arrays that have the frame as their first axis."""

from dataclasses import fields

import numpy as np
from numpy.typing import DTypeLike

from nsica.aliases import Array
from nsica.methods.base import Layout
from nsica.records import PATH_POINTS, Event, FrameRecord
from nsica.spool import Spool

_GROUPS = ("terms", "traces")
_QUANTITIES = tuple(
    field.name for field in fields(FrameRecord) if field.name not in ("sources", "events", *_GROUPS)
)


class History:
    """One thread appends; others read a `view`, which never changes."""

    def __init__(self, layout: Layout, dtype: DTypeLike = np.float64) -> None:
        self.layout = layout
        self._sources = Spool((layout.outputs,), dtype)
        self._columns: dict[tuple[str, str], Spool] = {}
        self._events: list[tuple[int, Event]] = []
        self._frames = 0

    def __len__(self) -> int:
        return self._frames

    def append(self, record: FrameRecord) -> None:
        values = {("", name): getattr(record, name) for name in _QUANTITIES}
        for group in _GROUPS:
            values |= {(group, name): value for name, value in getattr(record, group).items()}
        self._sources.append(record.sources)
        for key, value in values.items():
            if value is not None:
                self._extend(key, np.asarray(value)[None])
        self._events += [(self._frames, event) for event in record.events]
        self._frames += 1

    def view(self, frames: int | None = None) -> "HistoryView":
        """The first `frames` frames, or all so far. It costs no copy."""
        count = self._frames if frames is None else min(frames, self._frames)
        return HistoryView(
            self.layout,
            count,
            self._sources.array[: count * self.layout.frame_length],
            {key: spool.array[:count] for key, spool in self._columns.copy().items() if count},
            [event for frame, event in self._events if frame < count],
        )

    def copy(self, frames: int) -> "History":
        """A history that starts with the first `frames` frames of this one."""
        sources = self._sources.array[: frames * self.layout.frame_length]
        twin = History(self.layout, sources.dtype)
        twin._sources.append(sources)
        for key, spool in self._columns.items():
            twin._extend(key, spool.array[:frames])
        twin._events = [(frame, event) for frame, event in self._events if frame < frames]
        twin._frames = frames
        return twin

    def _extend(self, key: tuple[str, str], rows: Array) -> None:
        if key not in self._columns:
            self._columns[key] = Spool(rows.shape[1:], rows.dtype)
        self._columns[key].append(rows)


class HistoryView:
    """The fields of `FrameRecord`, stacked over frames; None where the method has none."""

    def __init__(
        self,
        layout: Layout,
        frames: int,
        sources: Array,
        columns: dict[tuple[str, str], Array],
        events: list[Event],
    ) -> None:
        self.layout = layout
        self.frames = frames
        self.sources = sources
        self.events = sorted(events, key=lambda event: event.time)
        self.path = columns.get(("", "path"))
        self.spread = columns.get(("", "spread"))
        self.prior_mixing = columns.get(("", "prior_mixing"))
        self.prior_spread = columns.get(("", "prior_spread"))
        self.active = columns.get(("", "active"))
        self.jumped = columns.get(("", "jumped"))
        self.ard = columns.get(("", "ard"))
        self.surprise = columns.get(("", "surprise"))
        self.noise = columns.get(("", "noise"))
        self.delays = columns.get(("", "delays"))
        self.balance = columns.get(("", "balance"))
        self.terms = {name: rows for (group, name), rows in columns.items() if group == "terms"}
        self.traces = {name: rows for (group, name), rows in columns.items() if group == "traces"}

    @property
    def rate(self) -> float:
        return self.layout.rate

    @property
    def frame_seconds(self) -> float:
        return self.layout.frame_seconds

    @property
    def times(self) -> Array:
        """(frames,) each frame's centre, in seconds."""
        return (np.arange(self.frames) + 0.5) * self.frame_seconds

    @property
    def mixing(self) -> Array | None:
        """(frames, sensors, outputs) unit columns at each frame's centre."""
        return None if self.path is None else self.path[:, PATH_POINTS // 2]

    @property
    def free_energy(self) -> Array | None:
        """(frames,) the negative free energy, in nats per time step."""
        return np.sum(list(self.terms.values()), axis=0) if self.terms else None
