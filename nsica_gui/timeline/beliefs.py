"""Curves that need no truth: what the method expected, how sure it is, and what it learned."""

import numpy as np

from nsica.diagnose import traces
from nsica.inspection import Trace
from nsica_gui.outcome import Outcome
from nsica_gui.timeline.curves import Curves, Line, decades, output_lines

MOST_NOISE_READINGS = 4


class Surprise(Curves):
    title = "Surprise"
    help = (
        "How much worse the predicted mixing fits a frame than the updated one. Peaks mark change."
    )
    axis_title = "nats/step"
    lacks = "a prediction to be surprised by"

    def lines(self, outcome: Outcome) -> list[Line]:
        surprise = outcome.view.surprise
        return [] if surprise is None else [Line("surprise", None, surprise)]


class Width(Curves):
    title = "Posterior width"
    help = "The standard deviation of each column's direction. Wide means unsure."
    axis_title = "degrees"
    lacks = "an uncertainty of its columns"
    is_log = True

    def lines(self, outcome: Outcome) -> list[Line]:
        width = traces.width(outcome.view)
        return output_lines(outcome, None if width is None else decades(width))


class Noise(Curves):
    title = "Noise"
    help = (
        "The learned variance of the noise at each sensor: all that the model leaves unexplained."
    )
    axis_title = "unit²"
    lacks = "a noise level"
    is_log = True

    def lines(self, outcome: Outcome) -> list[Line]:
        noise, names = outcome.view.noise, outcome.recording.names
        if noise is None:
            return []
        if len(names) > MOST_NOISE_READINGS:
            return [Line("sensors", None, decades(noise))]
        return [
            Line(name, None, decades(noise[:, n]), opacity=1 - 0.6 * n / (len(names) - 1))
            for n, name in enumerate(names)
        ]


class Learned(Curves):
    """One of the method's `traces`, as chosen."""

    title = "Learned parameters"
    help = "Further quantities that the method learns for each source."
    axis_title = "value"
    lacks = "further learned parameters"

    def choices(self, outcome: Outcome) -> list[str]:
        return [trace.title for trace in outcome.method.traces.values()]

    def describe(self, outcome: Outcome) -> tuple[str, str]:
        found = self._chosen(outcome)
        return (self.title, self.help) if found is None else (found[1].title, found[1].help)

    def draw(self, outcome: Outcome) -> None:
        found = self._chosen(outcome)
        if found is not None:
            self.is_log = self.axis.is_log = found[1].log
            self.set_axis_title(found[1].unit or "no unit")
        super().draw(outcome)

    def lines(self, outcome: Outcome) -> list[Line]:
        found = self._chosen(outcome)
        if found is None or found[0] not in outcome.view.traces:
            return []
        values = np.asarray(outcome.view.traces[found[0]], float)
        return output_lines(outcome, decades(values) if found[1].log else values)

    def _chosen(self, outcome: Outcome) -> tuple[str, Trace] | None:
        entries = outcome.method.traces.items()
        return next((entry for entry in entries if entry[1].title == self.choice), None)
