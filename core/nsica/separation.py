"""Separation of a whole array in one call."""

from typing import Any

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
        vars(self).update(vars(view))
        self.findings = list(checkup.findings)
        self.method = chosen.method
        self.settings = chosen.settings
        self.reason = chosen.reason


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
    chosen = plan(checkup, rate, method, **settings)
    run = Run(recording, chosen.method, chosen.settings).finish(progress)
    return Result(run.history.view(), checkup, chosen)
