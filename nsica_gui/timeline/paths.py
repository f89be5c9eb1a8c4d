"""Where each source is: angles for two sensors, coefficients for more, delays in a room."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from nsica.aliases import Array
from nsica.diagnose import traces
from nsica.display.paths import CREDIBLE_95, LOWEST_DEGREES, angles, sampled_path
from nsica.recording import Recording
from nsica_gui.outcome import Outcome
from nsica_gui.timeline.curves import Curves, Line, Style, output_lines

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline

ALL = "all sensors"
MOST_COEFFICIENTS = 12
TRUTH_POINTS_PER_SECOND = 40
MOST_TRUTH_POINTS = 20_000


class Paths(Curves):
    title = "Column paths"
    help = "Where each source is, as the method believes."
    axis_title = "degrees"
    lacks = "mixing columns or delays"

    def __init__(self, timeline: "Timeline") -> None:
        super().__init__(timeline)
        self._true_path = lru_cache(maxsize=1)(_true_path)

    def describe(self, outcome: Outcome) -> tuple[str, str]:
        view, truth = outcome.view, outcome.recording.truth
        if view.delays is not None:
            return "Delays", "How much later each source reaches a sensor than the first sensor."
        is_angle = view.layout.sensors == 2
        what = "The angle of each column." if is_angle else "The coefficients of each unit column."
        if view.spread is not None:
            what += " Its 95% credible band widens while the source is silent."
        return self.title, what + (" The truth is dashed." if truth and truth.columns else "")

    def choices(self, outcome: Outcome) -> list[str]:
        layout = outcome.view.layout
        if layout.sensors == 2:
            return []
        names = [f"sensor {n + 1}" for n in range(layout.sensors)]
        if outcome.view.delays is not None:
            return names[1:]
        return [*names, ALL] if layout.sensors * layout.outputs <= MOST_COEFFICIENTS else names

    def is_comparable(self, outcome: Outcome, other: Outcome) -> bool:
        has_same_sensors = outcome.recording.sensors == other.recording.sensors
        return has_same_sensors and super().is_comparable(outcome, other)

    def draw(self, outcome: Outcome) -> None:
        title = "degrees" if outcome.recording.sensors == 2 else "gain"
        self.set_axis_title(title if outcome.view.delays is None else "ms")
        self.axis.unit_step = 45.0 if self.axis_title == "degrees" else None
        super().draw(outcome)

    def limits(self, low: float, high: float) -> tuple[float, float]:
        fixed = {"degrees": (LOWEST_DEGREES - 3, LOWEST_DEGREES + 183), "gain": (-1.1, 1.1)}
        return fixed.get(self.axis_title) or super().limits(low, high)

    def plot_heights(self) -> tuple[float, float]:
        return 100, 220

    def lines(self, outcome: Outcome) -> list[Line]:
        view = outcome.view
        chosen = self._sensors(outcome)
        if view.delays is not None:
            is_known = True if view.active is None else np.logical_or.accumulate(view.active)
            delays = np.where(is_known, view.delays[:, chosen[0]], np.nan)
            return output_lines(outcome, 1000 * delays)
        if view.path is None:
            return []
        times, columns, frames = sampled_path(view)
        if view.layout.sensors == 2:
            width = traces.width(view)
            bands = None if width is None else width[frames][:, None]
            curves = angles(columns)[:, None]
        else:
            bands = None if view.spread is None else view.spread[frames][:, chosen]
            curves = columns[:, chosen] * _signs(outcome)
        lines = []
        for m, hue in enumerate(outcome.hues):
            for n in range(curves.shape[1]):
                name = f"y{m + 1}" + (f" at {n + 1}" if curves.shape[1] > 1 else "")
                reach = None if bands is None else CREDIBLE_95 * bands[:, n, m]
                lines.append(Line(name, hue, curves[:, n, m], times, reach=reach))
        return lines

    def true_lines(self, outcome: Outcome) -> list[Line]:
        truth = self._true_path(outcome.recording)
        if truth is None or outcome.view.delays is not None:
            return []
        times, curves = truth
        curves = curves if outcome.recording.sensors == 2 else curves[:, self._sensors(outcome)]
        return [
            Line("", k, curves[:, n, k], times, Style.DashLine, 0.7)
            for n, k in np.ndindex(curves.shape[1:])
        ]

    def _sensors(self, outcome: Outcome) -> list[int]:
        sensors = range(outcome.view.layout.sensors)
        return [n for n in sensors if self.choice in (ALL, f"sensor {n + 1}")] or [1]


def _signs(outcome: Outcome) -> Array:
    """(outputs,) turns each column to face its true one."""
    signs = np.ones(outcome.view.layout.outputs)
    if outcome.scores is not None:
        for m, k in outcome.source_of.items():
            signs[m] = outcome.scores.signs[k]
    return signs


def _true_path(recording: Recording) -> tuple[Array, Array] | None:
    """Times, and (times, sensors, sources) coefficients; for two sensors, one row of angles."""
    if recording.truth is None or recording.truth.columns is None:
        return None
    points = min(MOST_TRUTH_POINTS, round(TRUTH_POINTS_PER_SECOND * recording.seconds) + 2)
    times = np.linspace(0, recording.seconds, points)
    columns = recording.truth.columns(times)
    return times, angles(columns)[:, None] if recording.sensors == 2 else columns
