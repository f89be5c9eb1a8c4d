"""Separation of a whole array in one call."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nsica.aliases import Progress, ignore_progress
from nsica.diagnose.checkup import Checkup, check
from nsica.history import HistoryView
from nsica.planning import Plan, plan
from nsica.recording import Recording
from nsica.run import Run


class Result(HistoryView):
    """A finished run's arrays, with what was found in the input and how it was separated."""

    def __init__(self, view: HistoryView, checkup: Checkup, chosen: Plan) -> None:
        for name, value in vars(view).items():
            # A long run's arrays are read-only mappings of a temporary file.
            setattr(self, name, np.array(value) if isinstance(value, np.ndarray) else value)
        self.findings = list(checkup.findings)
        self.method = chosen.method
        self.settings = chosen.settings
        self.reason = chosen.reason

    def __repr__(self) -> str:
        return (
            f"<Result of {self.method}: sources {self.sources.shape}, frames {self.frames}, "
            f"events {len(self.events)}, findings {[found.kind for found in self.findings]}>"
        )


def separate(
    x: ArrayLike,
    rate: float,
    method: str | None = None,
    *,
    progress: Progress = ignore_progress,
    **settings: Any,
) -> Result:
    """Separate `x`, an array of (samples, channels). Further keywords are the method's settings.

    With no method named, it is `olgp-spectral`, or `room-iva` for sound that arrives with delays.
    """
    recording = Recording.from_array(x, rate)
    checkup = check(recording)
    chosen = plan(checkup, recording.rate, method, **settings)
    run = Run(recording, chosen.method, chosen.settings).finish(progress)
    return Result(run.history.view(), checkup, chosen)
