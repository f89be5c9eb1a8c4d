"""The form for a file's channels, time range and rate."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from nsica.errors import InputError
from nsica.files import SUFFIXES, FileInput, Signal
from nsica.files.loading import channel_indices
from nsica.limits import MAX_CHANNELS, MAX_RATE, MIN_RATE
from nsica_gui.widgets import label

Button, Check = QDialogButtonBox.StandardButton, Qt.CheckState
_RATELESS = (*SUFFIXES["Tables"], *SUFFIXES["Arrays"])


class ExcerptDialog(QDialog):
    def __init__(self, parent: QWidget, source: FileInput, whole: Signal) -> None:
        """`whole` is all that the files of `source` hold."""
        super().__init__(parent)
        self.setWindowTitle("Channels and time range")
        self._source, self._whole = source, whole
        self.channels = QListWidget()
        try:
            chosen = channel_indices(source.channels, whole.names)
        except InputError:
            chosen = []  # the dialog is how a bad choice gets mended
        for n, name in enumerate(whole.names):
            item = QListWidgetItem(f"{n + 1}:  {name}", self.channels)
            item.setCheckState(Check.Checked if n in chosen else Check.Unchecked)
        self.start, self.end = _number(" s", 0, 1e7), _number(" s", 0, 1e7)
        self.start.setValue(source.start)
        self.end.setSpecialValueText("the end")
        self.end.setValue(source.end or 0)
        self.rate = _number(" Hz", MIN_RATE, MAX_RATE)
        self.rate.setValue(whole.rate)
        self._rate_as_shown = self.rate.value()
        self.advice = label(role="muted", wrap=True)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        ticks = QDialogButtonBox()
        for text, state in (("&All", Check.Checked), ("&None", Check.Unchecked)):
            button = ticks.addButton(text, QDialogButtonBox.ButtonRole.ResetRole)
            button.setAutoDefault(False)
            button.clicked.connect(lambda _=False, state=state: self._tick_all(state))

        form = QFormLayout(self)
        form.addRow(label(source.title[:200], "heading", wrap=True))
        form.addRow("&Channels", self.channels)
        form.addRow("", ticks)
        form.addRow("&From", self.start)
        form.addRow("&To", self.end)
        form.addRow("&Rate", self.rate)
        has_table = any(path.suffix.lower()[1:] in _RATELESS for path in source.paths)
        form.setRowVisible(self.rate, has_table)
        form.addRow(self.advice)
        form.addRow(self.buttons)
        self.channels.itemChanged.connect(self._refresh)
        for box in (self.start, self.end, self.rate):
            box.valueChanged.connect(self._refresh)
        self._refresh()

    def chosen(self) -> FileInput:
        source, ticked = self._source, self._ticked()
        is_rate_changed = self.rate.value() != self._rate_as_shown
        return FileInput(
            paths=source.paths,
            truth_paths=source.truth_paths,
            channels=() if len(ticked) == self.channels.count() else ticked,
            start=self.start.value(),
            end=self.end.value() or None,
            rate=self.rate.value() if is_rate_changed else source.rate,
        )

    def _ticked(self) -> tuple[int, ...]:
        rows = range(self.channels.count())
        return tuple(n + 1 for n in rows if self.channels.item(n).checkState() == Check.Checked)

    def _tick_all(self, state: Qt.CheckState) -> None:
        self.channels.blockSignals(True)
        for n in range(self.channels.count()):
            self.channels.item(n).setCheckState(state)
        self.channels.blockSignals(False)
        self._refresh()

    def _refresh(self) -> None:
        count, seconds = len(self._ticked()), self._whole.length / self.rate.value()
        fault = ""
        if not 2 <= count <= MAX_CHANNELS:
            fault = f"Tick from 2 to {MAX_CHANNELS} channels. "
        elif self.start.value() >= min(self.end.value() or math.inf, seconds or math.inf):
            fault = "The start must come before the end. "
        length = f", {seconds:.6g} s long" if seconds else ""
        self.advice.setText(f"{fault}{count} of {self.channels.count()} channels{length}.")
        self.buttons.button(Button.Ok).setEnabled(not fault)


def _number(unit: str, lowest: float, highest: float) -> QDoubleSpinBox:
    return QDoubleSpinBox(suffix=unit, decimals=3, minimum=lowest, maximum=highest)
