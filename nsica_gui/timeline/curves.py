"""The base of panels that plot a value for each frame, with the ghost and pinned runs behind."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from nsica.aliases import Array
from nsica_gui.outcome import Outcome
from nsica_gui.plotting import number, round_step, small_font
from nsica_gui.theme import faded, theme
from nsica_gui.timeline.panel import Panel, Reading
from nsica_gui.timeline.waveforms import silences_of

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline

Style = Qt.PenStyle
PIN_STYLES = (Style.DashLine, Style.DotLine, Style.DashDotLine, Style.DashDotDotLine)
GHOST_OPACITY = 0.38
MOST_READINGS = 8


@dataclass(frozen=True, eq=False)
class Line:
    """A curve in the plot's own units, which on a log axis are powers of ten."""

    name: str
    """Empty keeps it out of the read-out, and out of the overlays of other runs."""
    hue: int | None  # None for what belongs to no one source
    values: Array  # (points,), or (points, curves) for a bundle
    times: Array | None = None  # None for the centres of the frames
    style: Style = Style.SolidLine
    opacity: float = 1.0
    reach: Array | None = None  # (points,) half the width of a band around it
    read_out: Array | None = None  # (points,) values to read where `values` has gaps


def output_lines(outcome: Outcome, values: Array | None) -> list[Line]:
    """A line for each output, from (frames, outputs) or (frames, outputs, bundle)."""
    if values is None:
        return []
    return [Line(f"y{m + 1}", hue, values[:, m]) for m, hue in enumerate(outcome.hues)]


def decades(values: Array, floor: float = 0.0) -> Array:
    """`values` for a log axis, on which a zero is a gap unless it is raised to a `floor`."""
    values = np.maximum(values, floor)
    return np.log10(np.where((values > 0) & np.isfinite(values), values, np.nan))


def _with_margin(low: float, high: float) -> tuple[float, float]:
    """Keeps the outermost ticks' labels clear of the headings."""
    return low - 0.06 * (high - low), high + 0.06 * (high - low)


def undefined(outcome: Outcome, what: str) -> str:
    return f"{outcome.title} does not define {what}."


class Curves(Panel):
    """Subclasses give `lines`; a run without any folds the panel to say what it `lacks`."""

    lacks: ClassVar[str]
    is_log = False

    def __init__(self, timeline: "Timeline") -> None:
        super().__init__(timeline)
        self.axis.is_log = self.is_log
        self._lines: dict[Outcome, list[Line]] = {}

    def lines(self, outcome: Outcome) -> list[Line]:
        raise NotImplementedError

    def true_lines(self, outcome: Outcome) -> list[Line]:
        """Nameless lines that are known before the first frame."""
        return []

    def choose(self, choice: str) -> None:
        self._lines = {}
        super().choose(choice)

    def is_comparable(self, outcome: Outcome, other: Outcome) -> bool:
        """Whether another run's lines mean the same, so that they can be laid over."""
        return outcome.lines_up_with(other) and self.describe(other)[0] == self.describe(outcome)[0]

    def format(self, value: float) -> str:
        return number(10**value if self.is_log else value)

    def limits(self, low: float, high: float) -> tuple[float, float]:
        """Round limits around the data, so that the axis seldom moves while a run grows."""
        if self.is_log:
            return _with_margin(np.floor(low), max(np.ceil(high), np.floor(low) + 1))
        least = max(abs(low), abs(high), 1e-6) * 1e-3
        if high - low < least:
            low, high = (low + high - least) / 2, (low + high + least) / 2
        step = round_step((high - low) / 10)
        return _with_margin(step * np.floor(low / step), step * np.ceil(high / step))

    def plot_heights(self) -> tuple[float, float]:
        """Tall enough for the read-out."""
        least, share = super().plot_heights()
        lines = self._lines_of(self.outcome) if self.outcome else []
        readings = min(MOST_READINGS, sum(bool(line.name) for line in lines))
        return max(least, 5 + readings * (QFontMetrics(small_font()).height() + 1)), share

    def missing(self, outcome: Outcome) -> str:
        return "" if self._lines_of(outcome) else undefined(outcome, self.lacks)

    def refresh(self, outcome: Outcome | None) -> None:
        overlays = self.model.overlays
        kept = {outcome, overlays.ghost, *(pin.outcome for pin in overlays.pins)}
        self._lines = {run: lines for run, lines in self._lines.items() if run in kept}
        super().refresh(outcome)

    def draw(self, outcome: Outcome) -> None:
        colours, extremes = theme(), []
        for run, style, opacity in self._runs(outcome):
            for line in self._lines_of(run) + (self.true_lines(run) if run is outcome else []):
                times = run.view.times if line.times is None else line.times
                ink = colours.text if line.hue is None else colours.source(line.hue)
                if run is outcome:
                    self._draw_own(line, times, ink)
                elif line.name:
                    self.canvas.line(times, line.values, colours.pen(ink, 1.3, style, opacity))
                else:
                    continue
                first, last = np.searchsorted(times, self.canvas.span)
                shown = line.values[max(0, first - 1) : last + 1]
                if shown.size:
                    extremes += [np.fmin.reduce(shown, None), np.fmax.reduce(shown, None)]
        finite = [float(value) for value in extremes if np.isfinite(value)]
        if finite:
            self.canvas.set_limits(*self.limits(min(finite), max(finite)))
        truth = outcome.recording.truth
        if truth is not None:
            for source in {silence[0] for silence in truth.silences}:
                tint = faded(colours.source(source), 0.11)
                self.canvas.shade(silences_of(outcome, source), tint, *self.canvas.viewRange()[1])

    def readings(self, outcome: Outcome, frame: int) -> list[Reading]:
        colours, readings = theme(), []
        for line in self._lines_of(outcome):
            if line.name:
                ink = colours.text if line.hue is None else colours.source(line.hue)
                value = "" if frame < 0 else self.format(self._value(outcome, line, frame))
                readings.append(Reading(line.name, value, ink, line.style))
        return readings

    def _value(self, outcome: Outcome, line: Line, frame: int) -> float:
        if line.times is not None:
            frame = int(np.searchsorted(line.times, (frame + 0.499) * outcome.view.frame_seconds))
        values = line.values if line.read_out is None else line.read_out
        return float(np.mean(values[min(frame, len(values) - 1)]))

    def _draw_own(self, line: Line, times: Array, ink: str) -> None:
        if line.reach is not None:
            edges = line.values - line.reach, line.values + line.reach
            self.canvas.band(times, *edges, faded(ink, 0.2))
        self.canvas.line(times, line.values, theme().pen(ink, 1.7, line.style, line.opacity))
        if line.times is None and line.values.ndim == 1 and line.opacity == 1:
            self.canvas.dots(times, line.values, ink)

    def _runs(self, outcome: Outcome) -> list[tuple[Outcome, Style, float]]:
        overlays = self.model.overlays
        others = [(pin.outcome, PIN_STYLES[n], 0.8) for n, pin in enumerate(overlays.pins)]
        if overlays.ghost is not None:
            others.insert(0, (overlays.ghost, Style.SolidLine, GHOST_OPACITY * theme().scale))
        others = [other for other in others if other[0] is not outcome]
        comparable = [other for other in others if self.is_comparable(outcome, other[0])]
        return [*comparable, (outcome, Style.SolidLine, 1.0)]

    def _lines_of(self, outcome: Outcome) -> list[Line]:
        if outcome not in self._lines:
            self._lines[outcome] = self.lines(outcome) if outcome.view.frames else []
        return self._lines[outcome]
