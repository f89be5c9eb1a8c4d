"""A whole run in three numbers."""

from typing import Literal, NamedTuple

import numpy as np

from nsica.run import Run
from nsica.scores import Scoreboard

MeasureName = Literal["sir", "mixing_error", "free_energy"]

MEASURES: dict[MeasureName, str] = {
    "sir": "SIR (dB)",
    "mixing_error": "Mixing error",
    "free_energy": "Negative free energy (nats per step)",
}


class Measures(NamedTuple):
    """Means over sources and frames. NaN where the truth or the method leaves one undefined."""

    sir: float = np.nan
    mixing_error: float = np.nan
    free_energy: float = np.nan


def measure(run: Run) -> Measures:
    view = run.history.view()
    energy = view.free_energy
    free_energy = np.nan if energy is None else float(energy.mean())
    if run.recording.truth is None:
        return Measures(free_energy=free_energy)
    scores = Scoreboard(run.recording).update(view)
    return Measures(scores.mean_sir, scores.mean_mixing_error, free_energy)
