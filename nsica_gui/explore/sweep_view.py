"""Choose settings to vary, watch the results arrive, and open any one run."""

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSpinBox, QWidget

from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.explore.measures import MEASURES, MeasureName
from nsica.explore.sweep import Sweep
from nsica.explore.workers import Workers
from nsica.methods import REGISTRY
from nsica_gui.asking import ask_for_path, attempt
from nsica_gui.combo_box import ComboBox
from nsica_gui.explore.experiments import current_experiment, show_run
from nsica_gui.explore.runner import Runner
from nsica_gui.explore.sweep_axis import AxisChooser
from nsica_gui.explore.sweep_plot import Position, SweepPlot, spell_value
from nsica_gui.plotting import number
from nsica_gui.theme import appearance
from nsica_gui.widgets import Scroller, column, label, push_button, row, tooltip
from nsica_gui.window import Window

HINT = "Runs the current method and input again for each value, on all cores."


class SweepView(Scroller):
    def __init__(self, window: Window) -> None:
        page = QWidget()
        super().__init__(page, columns=60)
        self._window = window
        self.sweep: Sweep | None = None
        self._origin: Experiment | None = None
        self._drawn = 0
        self._workers = Workers()
        self.first, self.second = (
            AxisChooser("Vary", "First", False),
            AxisChooser("and", "Second", True),
        )
        self.seeds = QSpinBox(minimum=1, maximum=100, value=3, prefix="Seeds: ")
        self.seeds.setAccessibleName("Seeds")
        self.seeds.setToolTip(tooltip("Each seed takes other excerpts, noise and random choices."))
        self.measure = ComboBox("Measure")
        for name, title in MEASURES.items():
            self.measure.addItem(title.split(" (")[0], name)
        self.runner = Runner(window, "Run sweep", self._start)
        self.export = push_button("Export CSV…", lambda: attempt(window, self._export))
        self.plot = SweepPlot()
        self.caption = label(HINT, "muted", wrap=True)
        self.reading = label()
        self.reading.setMinimumWidth(1)
        layout = column(
            page,
            self.first,
            self.second,
            row(self.seeds, self.runner, stretched=self.runner),
            self.plot,
            self.reading,
            self.caption,
            row(self.measure, self.export, stretched=self.measure),
            spacing=6,
        )
        layout.setStretchFactor(self.plot, 1)

        self.runner.ticked.connect(self._draw_news)
        self.runner.changed.connect(self._draw)
        self.measure.activated.connect(self._draw)
        self.plot.pointed.connect(self._read_out)
        self.plot.picked.connect(self._open)
        window.model.experiment_changed.connect(self._offer_settings)
        window.model.outcome_changed.connect(self._on_outcome)
        window.closing.connect(self._workers.close)
        appearance().changed.connect(self._draw)
        self._offered: str | None = None
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self._offer_settings()

    @property
    def _measure(self) -> MeasureName:
        return self.measure.currentData()

    def _on_outcome(self) -> None:
        outcome = self._window.model.outcome
        if outcome is not None and outcome.plan.method != self._offered:
            self._offer_settings()

    def _offer_settings(self) -> None:
        if not self.isVisible():
            return
        try:
            experiment = current_experiment(self._window)
            knobs = experiment.knobs()
        except InputError:
            return  # running will say why
        self._offered = experiment.method
        self.first.offer(knobs)
        self.second.offer(knobs)

    def _start(self) -> None:
        origin = current_experiment(self._window)
        axes = [axis for chooser in (self.first, self.second) if (axis := chooser.axis(origin))]
        sweep, last = Sweep(origin, axes, self.seeds.value()), self.sweep
        if last is not None and len(last.trials) < len(last.points) and last.points == sweep.points:
            sweep = last  # it was cancelled, and goes on from there
        self.sweep, self._origin = sweep, origin
        outcome = self._window.model.outcome
        if outcome is not None and outcome.recording.truth is None:
            self.measure.setCurrentIndex(self.measure.findData("free_energy"))
        self.runner.launch(lambda progress: sweep.run(self._workers, progress))

    def _draw_news(self) -> None:
        if self.sweep is not None and len(self.sweep.trials) != self._drawn and self.isVisible():
            self._draw()

    def _draw(self) -> None:
        sweep = self.sweep
        self._drawn = len(sweep.trials) if sweep else 0
        self.plot.draw(sweep, self._measure)
        self.export.setEnabled(self._drawn > 0)
        self.caption.setText(HINT if sweep is None else self._describe(sweep))
        self._read_out(None)

    def _describe(self, sweep: Sweep) -> str:
        assert self._origin is not None
        trials, method = sweep.trials.copy(), REGISTRY[str(self._origin.method)].title
        lines = [f"{method} on “{self._origin.input.title}”: "]
        lines[0] += f"{len(trials)} of {len(sweep.points)} runs."
        errors = [trial.error for trial in trials.values() if trial.error]
        if errors:
            lines.append(f"{len(errors)} failed. {errors[0]}")
        if not trials and self.runner.is_busy:
            lines.append("The worker processes are starting.")
        elif len(trials) > len(errors) and np.isnan(self.plot.heights).all():
            lines.append("This measure needs true sources, or a method that defines it.")
        elif len(sweep.axes) == 2:
            lines.append("Brighter is better. Click a cell to open its first run.")
        else:
            band = "their range" if self._measure == "mixing_error" else "± one deviation"
            lines.append(f"Mean over seeds, and {band}. Click a dot to open its run.")
        return " ".join(lines)

    def _read_out(self, position: Position | None) -> None:
        sweep, position = self.sweep, position or self.plot.marked
        self.reading.setText("\n" if sweep is None else self._in_words(sweep, position))

    def _in_words(self, sweep: Sweep, position: Position | None) -> str:
        """Always two lines, so that the plot keeps its height under the mouse."""
        mean, spread = sweep.summary(self._measure)

        def tell(cell: Position) -> str:
            values = " and ".join(map(spell_value, sweep.points[(*cell, 0)].values))
            deviation = f" ± {number(spread[cell])}" if spread[cell] > 0 else ""
            return f"{values}: {number(mean[cell])}{deviation}"

        best = pointed = ""
        if np.isfinite(mean).any():
            merit = -mean if self._measure == "mixing_error" else mean
            cell = np.unravel_index(np.nanargmax(merit), mean.shape)
            best = f"Best at {tell(tuple(map(int, cell)))}"
        if position is not None:
            pointed = f"At {tell(position[:-1])}"
            if len(sweep.axes) == 1 and spread[position[:-1]] > 0:
                pointed += f"; this seed {number(sweep.grid(self._measure)[position])}"
        return f"{best}\n{pointed}"

    def _open(self, position: Position) -> None:
        assert self.sweep is not None
        try:
            now = current_experiment(self._window)
        except InputError:
            now = None
        points = self.sweep.points
        is_ours = now == self._origin or any(now == point.experiment for point in points.values())
        show_run(self._window, points[position].experiment, is_variation=is_ours)
        self.plot.mark(position)
        self._read_out(position)

    def _export(self) -> None:
        assert self.sweep is not None
        path = ask_for_path(self._window, "Export the sweep", "sweep.csv", {".csv": "CSV table"})
        self.sweep.save_csv(path, overwrite=True)
        self._window.banners.post("export", f"Wrote the sweep to {path}.")
