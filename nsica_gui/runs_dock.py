"""The current run, the pinned ones and the ghost: their scores, differences and sound."""

from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np
from PySide6.QtCore import QLineF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QVBoxLayout, QWidget

from nsica.display.differences import differences
from nsica.errors import InputError
from nsica.explore.session import MAX_PINS
from nsica_gui.icons import icon
from nsica_gui.outcome import Outcome
from nsica_gui.plotting import number
from nsica_gui.theme import appearance, theme
from nsica_gui.timeline.curves import GHOST_OPACITY, PIN_STYLES
from nsica_gui.timeline.sketch import in_points
from nsica_gui.widgets import Scroller, label, push_button, tool_button
from nsica_gui.window import Window

SLOTS = ("Current run", *(f"Pinned run {n + 1}" for n in range(MAX_PINS)), "Ghost")


def install(window: Window) -> None:
    window.add_dock("runs", "Runs", lambda: RunsView(window))
    window.menus.add("Run/runs", "Fork &here", window.settings.fork.click, "F")
    window.menus.add("Run/runs", "&Pin this run", partial(pin, window), "K")
    window.menus.add("Run/runs", "Clear the &ghost", partial(window.model.overlays.set_ghost, None))
    for slot, title in enumerate(SLOTS):
        window.menus.add("Listen/runs", title, partial(hear, window, slot), str(slot + 1))


def run_in(window: Window, slot: int) -> Outcome | None:
    overlays = window.model.overlays
    pinned = [kept.outcome for kept in overlays.pins] + [None] * MAX_PINS
    return [window.model.outcome, *pinned[:MAX_PINS], overlays.ghost][slot]


def pin(window: Window) -> None:
    outcome, overlays = window.model.outcome, window.model.overlays
    taken = {kept.name for kept in overlays.pins}
    try:
        if outcome is None or not outcome.view.frames:
            raise InputError("There is nothing to pin yet. Run at least one frame.")
        overlays.pin(next(f"Run {n}" for n in count(1) if f"Run {n}" not in taken), outcome)
    except InputError as error:
        window.show_error(error)
    window.docks["runs"].set_open()


def hear(window: Window, slot: int) -> None:
    if run_in(window, slot) is not None:
        window.listening.hear_run(run_in(window, slot) if slot else None)


def scores_in_words(outcome: Outcome) -> str:
    scores, energy, lines = outcome.scores, outcome.view.free_energy, []
    if scores is not None and np.isfinite(scores.mean_sir):
        lines.append(f"Mean SIR {scores.mean_sir:.1f} dB")
    if scores is not None and np.isfinite(scores.mean_mixing_error):
        lines.append(f"Mixing error {number(scores.mean_mixing_error)}")
    if energy is not None:
        lines.append(f"Neg. free energy {number(energy.mean())}")
    if not outcome.is_finished:
        lines.append(f"{outcome.view.frames} of {outcome.total_frames} frames")
    return "\n".join(lines)


class Key(QWidget):
    """A sample of the line that a run is drawn with."""

    def __init__(self, slot: int) -> None:
        super().__init__()
        self._style = PIN_STYLES[slot - 1] if 0 < slot <= MAX_PINS else Qt.PenStyle.SolidLine
        self._opacity = GHOST_OPACITY if slot > MAX_PINS else 1.0
        self.setFixedWidth(30)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(in_points(theme().pen(theme().text, 2, self._style, self._opacity)))
            painter.drawLine(QLineF(0, self.height() / 2, self.width(), self.height() / 2))


class Card(QWidget):
    def __init__(self, window: Window, slot: int) -> None:
        super().__init__()
        self._window, self._slot = window, slot
        self._is_pin = 0 < slot <= MAX_PINS
        self.name = QLineEdit(maxLength=60)
        self.name.setAccessibleName(f"Name of {SLOTS[slot].lower()}")
        self.name.textEdited.connect(self._rename)
        self.listen = tool_button(f"Hear its outputs ({slot + 1})", self._toggle_sound)
        self.listen.setCheckable(True)
        self.restore = tool_button("Run its settings again", self._restore)
        self.remove = tool_button("Remove", self._remove)
        self.scores, self.differences = label(), label(role="muted", wrap=True)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        grid.setColumnMinimumWidth(0, 36)
        grid.setColumnStretch(1, 1)
        title = self.name if self._is_pin else label(SLOTS[slot], "heading")
        for column, widget in enumerate([Key(slot), title, self.restore, self.remove, self.listen]):
            grid.addWidget(widget, 0, column)
        for button in (self.restore, self.remove):
            button.setVisible(slot > 0)
        grid.addWidget(self.scores, 1, 1, 1, -1)
        grid.addWidget(self.differences, 2, 1, 1, -1)

    def refresh(self) -> None:
        model, outcome = self._window.model, run_in(self._window, self._slot)
        self.setVisible(outcome is not None)
        if outcome is None:
            return
        if self._is_pin and self.name.text() != model.overlays.pins[self._slot - 1].name:
            self.name.setText(model.overlays.pins[self._slot - 1].name)
        self.scores.setText(scores_in_words(outcome))
        words, current = [outcome.title], model.outcome
        if self._slot and current is not None:
            words = differences(
                (outcome.experiment, outcome.plan), (current.experiment, current.plan)
            )
            words += [] if outcome.lines_up_with(current) else ["Not drawn over this input"]
        self.differences.setText("\n".join(words) or "The same settings as the current run")

    def refresh_buttons(self) -> None:
        self.listen.setChecked(self._is_heard)
        self.listen.setIcon(icon("pause" if self._is_heard else "play"))
        self.restore.setIcon(icon("reset", theme().muted))
        self.remove.setIcon(icon("close", theme().muted))

    @property
    def _is_heard(self) -> bool:
        listening = self._window.listening
        is_chosen = listening.other is (run_in(self._window, self._slot) if self._slot else None)
        return is_chosen and listening.is_hearing("outputs", listening.solo)

    def _toggle_sound(self) -> None:
        if self._is_heard:
            self._window.listening.player.pause()
        else:
            hear(self._window, self._slot)

    def _rename(self, name: str) -> None:
        pins = list(self._window.model.overlays.pins)
        pins[self._slot - 1] = replace(pins[self._slot - 1], name=name)
        self._window.model.overlays.set_pins(tuple(pins))

    def _restore(self) -> None:
        model, outcome = self._window.model, run_in(self._window, self._slot)
        if outcome is None:
            return
        if model.outcome is not None and outcome.lines_up_with(model.outcome):
            model.revise(outcome.experiment)
        elif outcome.material.is_live:
            self._window.show_error(InputError("That run's live take is no longer open."))
        elif self._window.may_replace():
            model.open(outcome.experiment)

    def _remove(self) -> None:
        overlays = self._window.model.overlays
        if self._is_pin:
            overlays.set_pins(overlays.pins[: self._slot - 1] + overlays.pins[self._slot :])
        else:
            overlays.set_ghost(None)


class RunsView(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._model = window.model
        page = QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(10, 0, 10, 6)
        column.setSpacing(12)
        hint = (
            "Pin a run, change a setting, and compare. The ghost is the run before the last "
            "change. Keys 1 to 6 switch between their outputs."
        )
        column.addWidget(label(hint, "muted", wrap=True))
        self.cards = [Card(window, slot) for slot in range(len(SLOTS))]
        for card in self.cards:
            column.addWidget(card)
        column.addStretch()
        self.pin = push_button("Pin this run", partial(pin, window))
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 8)
        whole.addWidget(Scroller(page, columns=42))
        whole.addWidget(self.pin, 0, Qt.AlignmentFlag.AlignHCenter)

        self._later = QTimer(self, singleShot=True, interval=100)
        self._later.timeout.connect(self._refresh)
        window.model.outcome_changed.connect(self._refresh_soon)
        window.model.overlays.changed.connect(self._refresh)
        for signal in (
            window.listening.changed,
            window.model.overlays.changed,
            appearance().changed,
        ):
            signal.connect(self._refresh_buttons)
        self._refresh_buttons()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh_soon(self) -> None:
        if self.isVisible() and not self._later.isActive():
            self._later.start()

    def _refresh(self) -> None:
        self.pin.setEnabled(len(self._model.overlays.pins) < MAX_PINS)
        for card in self.cards:
            card.refresh()

    def _refresh_buttons(self) -> None:
        for card in self.cards:
            card.refresh_buttons()
