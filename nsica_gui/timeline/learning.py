"""The paper's three curves: ARD, the mixing error and the free energy."""

import numpy as np

from nsica.diagnose import traces
from nsica_gui.outcome import Outcome
from nsica_gui.timeline.curves import Curves, Line, Style, decades, output_lines

MOST_SENSORS = 8
SMALLEST_ERROR = 1e-8
SMALLEST_DEGREES = 0.01


class Ard(Curves):
    title = "ARD"
    help = (
        "Diagonals of αH, a line for each source and sensor. They leap when a source falls silent."
    )
    axis_title = "1/unit²"
    lacks = "ARD precisions"
    is_log = True

    def describe(self, outcome: Outcome) -> tuple[str, str]:
        if _has_few_lines(outcome):
            return self.title, (
                "Diagonals of αH: solid for sensor x1, dashed for x2. "
                "They leap when a source falls silent."
            )
        is_cut = outcome.recording.sensors > MOST_SENSORS
        return self.title, self.help + f" Only the first {MOST_SENSORS} sensors are drawn." * is_cut

    def explain(self, outcome: Outcome) -> str:
        return (
            "Automatic relevance determination: the precision of each mixing coefficient, in one "
            "over the input's unit squared. A high precision pins a column to zero, which turns "
            "its source off. A read-out that names no sensor is their geometric mean."
        )

    def lines(self, outcome: Outcome) -> list[Line]:
        ard = outcome.view.ard
        if ard is None or not _has_few_lines(outcome):
            return output_lines(outcome, None if ard is None else decades(ard[..., :MOST_SENSORS]))
        return [
            Line(f"y{m + 1} x{n + 1}", hue, decades(ard[:, m, n]), style=style)
            for m, hue in enumerate(outcome.hues)
            for n, style in enumerate((Style.SolidLine, Style.DashLine))
        ]


class Movement(Curves):
    title = "Column movement"
    help = "How far each column turned since the frame before. A spike is a jump, or a lost track."
    axis_title = "degrees"
    lacks = "mixing columns"
    is_log = True

    def lines(self, outcome: Outcome) -> list[Line]:
        moved = traces.movement(outcome.view)
        if moved is None:
            return []
        moved[0] = np.nan
        return output_lines(outcome, decades(moved, SMALLEST_DEGREES))


class MixingError(Movement):
    """Falls back on the movement, under that name, where the true columns are unknown."""

    title = "Mixing-matrix error"
    help = "Squared distance from each true column. It is dotted while that source is silent."

    def describe(self, outcome: Outcome) -> tuple[str, str]:
        if _has_true_columns(outcome):
            return self.title, self.help
        return Movement.title, (
            "The true mixing is unknown, so this is no error: it is how far each column turned "
            "since the frame before."
        )

    def explain(self, outcome: Outcome) -> str:
        return (
            "As in Fig. 8: the squared difference of unit columns, averaged over the frame, under "
            "one matching of outputs to sources for the run so far. 0.01 is about six degrees."
        )

    def draw(self, outcome: Outcome) -> None:
        self.set_axis_title("|a − â|²" if _has_true_columns(outcome) else Movement.axis_title)
        super().draw(outcome)

    def lines(self, outcome: Outcome) -> list[Line]:
        scores = outcome.scores
        if not _has_true_columns(outcome):
            return super().lines(outcome)
        if scores is None or scores.mixing_error is None:
            return []
        error, lines = decades(scores.mixing_error, SMALLEST_ERROR), []
        for m, k in sorted(outcome.source_of.items()):
            audible = scores.audible[:, k]
            near_silence = np.convolve(~audible, np.ones(3))[1:-1] > 0
            silent = np.where(near_silence, error[:, k], np.nan)
            lines.append(Line("", k, silent, style=Style.DotLine, opacity=0.6))
            heard = np.where(audible, error[:, k], np.nan)
            lines.append(Line(f"y{m + 1}", k, heard, read_out=error[:, k]))
        return lines


class FreeEnergy(Curves):
    title = "Negative free energy"
    help = (
        "What the updates climb within a frame. Between frames it follows loudness, and may fall."
    )
    axis_title = "nats/step"
    lacks = "a free energy"

    def explain(self, outcome: Outcome) -> str:
        return f"In nats for each time step, in the input's own units. {outcome.method.objective}"

    def lines(self, outcome: Outcome) -> list[Line]:
        energy = outcome.view.free_energy
        return [] if energy is None else [Line("total", None, energy)]


def _has_few_lines(outcome: Outcome) -> bool:
    return outcome.view.layout.sensors == 2 and outcome.view.layout.outputs <= 2


def _has_true_columns(outcome: Outcome) -> bool:
    truth = outcome.recording.truth
    return truth is not None and truth.columns is not None
