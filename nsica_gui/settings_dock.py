"""The current method's settings, which rerun it or fork it as they change."""

from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from nsica.display.differences import spell_forks
from nsica.display.narration import moment
from nsica.explore.experiment import Experiment
from nsica.methods import REGISTRY
from nsica.settings import declarations
from nsica_gui.form import SettingsForm
from nsica_gui.model import Workbench
from nsica_gui.widgets import Scroller, label, push_button

FORK_HELP = "While this is on, a change applies from the cursor on, not from the start."
DEFAULTS_HELP = "Rerun with the default settings, and without forks."


class SettingsView(QWidget):
    def __init__(self, model: Workbench) -> None:
        super().__init__()
        self._model = model
        self._shown: object = None
        self.summary = label(role="muted", wrap=True)
        self.form = SettingsForm()
        self.fork = push_button("Fork here", self._on_fork_clicked, FORK_HELP)
        self.fork.setCheckable(True)
        self.defaults = push_button("Defaults", self._restore_defaults, DEFAULTS_HELP)
        self._forks = label(role="muted", wrap=True)

        page = QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(10, 0, 10, 6)
        column.setSpacing(12)
        column.addWidget(self.summary)
        column.addWidget(self.form)
        column.addStretch()
        foot = QVBoxLayout()
        foot.setContentsMargins(10, 0, 10, 8)
        foot.addWidget(self._forks)
        buttons = QHBoxLayout()
        buttons.addWidget(self.fork)
        buttons.addWidget(self.defaults)
        foot.addLayout(buttons)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(Scroller(page))
        whole.addLayout(foot)

        self.form.edited.connect(self._apply)
        self.fork.toggled.connect(self._refresh)
        model.opened.connect(lambda: self.fork.setChecked(False))
        for signal in (model.outcome_changed, model.cursor_changed, model.experiment_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _apply(self, name: str, value: Any, continues: bool) -> None:
        model = self._model
        if self.fork.isChecked():
            model.fork({name: value}, continues=continues)
            return
        now = model.experiment
        changed = Experiment(
            input=now.input, method=now.method, settings=now.settings | {name: value}
        )
        model.revise(changed, continues=continues)

    def _restore_defaults(self) -> None:
        self.fork.setChecked(False)
        self._model.revise(self._model.experiment.model_copy(update={"settings": {}, "forks": ()}))

    def _on_fork_clicked(self) -> None:
        if self.fork.isChecked():
            self._model.pause()

    def _refresh(self) -> None:
        model, outcome = self._model, self._model.outcome
        experiment = model.experiment
        is_current = outcome is not None and outcome.experiment.method == experiment.method
        self.setEnabled(is_current)
        if outcome is None or not is_current:
            return
        entry = REGISTRY[outcome.plan.method]
        if entry.batch:
            self.fork.setChecked(False)
        is_forking = self.fork.isChecked()
        forks = [fork for fork in experiment.forks if fork.frame <= model.cursor + 1]
        state = (
            experiment,
            outcome.plan,
            outcome.view.layout,
            is_forking and model.cursor,
            is_forking,
            forks,
        )
        if state == self._shown:
            return
        self._shown = state

        declared = declarations(type(outcome.plan.settings))
        values = {
            name: getattr(outcome.plan.settings, name) if one.default is None else one.default
            for name, one in declared.items()
        } | experiment.settings
        for fork in forks if is_forking else ():
            values |= fork.changes
        self.form.show_values(declared, values, set(declared) - set(experiment.settings))
        for field in self.form.fields.values():
            field.setEnabled(not (is_forking and field.declared.structural))
        self.fork.setEnabled(not entry.batch)
        self.defaults.setEnabled(bool(experiment.settings or experiment.forks))
        batch = " It has seen the whole recording before its first frame." if entry.batch else ""
        seconds, longer = outcome.view.frame_seconds, ""
        if seconds > 1.05 * outcome.plan.settings.frame_seconds:
            longer = f" At this rate a frame lasts {seconds:.3g} s, to hold enough samples."
        self.summary.setText(entry.summary + batch + longer)

        lines = spell_forks(experiment.forks, outcome.plan)
        if is_forking and outcome.is_finished and model.cursor + 1 >= outcome.total_frames:
            lines.append("Move the cursor back to where a change should start.")
        elif is_forking:
            lines.append(f"A change now applies from {moment(model.cursor_seconds)} on.")
        elif lines:
            lines.append("A change with “Fork here” off drops the forks.")
        self._forks.setText("\n".join(lines))
        self._forks.setVisible(bool(lines))
