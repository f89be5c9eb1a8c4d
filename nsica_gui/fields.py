"""One editor for each kind of declared setting."""

import math
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetrics, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QSlider,
    QWidget,
)

from nsica.settings import Declaration
from nsica_gui.combo_box import ComboBox
from nsica_gui.widgets import label, named, tooltip

SLIDER_STEPS = 200
DRAG_MILLISECONDS = 90
"""A drag sends at most one value in this time, which lets a short run finish in between."""
MOST_SLIDER_INTEGERS = 1_000_000


class Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a form must not change what it passes over


class Field(QWidget):
    edited = Signal(object, bool)
    """The new value, and whether it continues a drag."""

    def __init__(self, declared: Declaration) -> None:
        super().__init__()
        self.declared = declared
        self.setToolTip(tooltip(declared.help))
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setVerticalSpacing(1)
        self.grid.setHorizontalSpacing(4)
        self.grid.setColumnStretch(0, 1)
        symbol = declared.symbol.replace(" ", "\u00a0")
        unit = declared.unit and f" ({declared.unit})".replace("/", "/\u2060")
        self.caption = label(declared.title + (symbol and f", {symbol}") + unit, wrap=True)
        self.grid.addWidget(self.caption, 0, 0)

    def show_value(self, value: Any, is_automatic: bool = False) -> None:
        raise NotImplementedError

    def restyle(self) -> None:
        """Follow a change in the size of type."""

    def _name(self, editor: QWidget) -> None:
        editor.setAccessibleName(self.declared.title)
        editor.setAccessibleDescription(self.declared.help)


class Switch(Field):
    def __init__(self, declared: Declaration) -> None:
        super().__init__(declared)
        self.box = named(QCheckBox())
        self._name(self.box)
        self.box.clicked.connect(lambda: self.edited.emit(self.box.isChecked(), False))
        self.grid.addWidget(self.box, 0, 1)

    def show_value(self, value: Any, is_automatic: bool = False) -> None:
        self.box.setChecked(bool(value))


class Choice(Field):
    def __init__(self, declared: Declaration) -> None:
        super().__init__(declared)
        self.box = ComboBox(declared.title)
        self._name(self.box)
        self.box.addItems(declared.choices)
        self.box.textActivated.connect(lambda text: self.edited.emit(text, False))
        self.grid.addWidget(self.box, 0, 1)

    def show_value(self, value: Any, is_automatic: bool = False) -> None:
        self.box.setCurrentText(value)


class Text(Field):
    def __init__(self, declared: Declaration) -> None:
        super().__init__(declared)
        self.box = QLineEdit()
        self._name(self.box)
        self.box.editingFinished.connect(self._on_typed)
        self.grid.addWidget(self.box, 0, 1)

    def show_value(self, value: Any, is_automatic: bool = False) -> None:
        if not (self.box.hasFocus() and self.box.isModified()):
            self.box.setText(value or "")

    def _on_typed(self) -> None:
        if self.box.isModified():
            self.box.setModified(False)
            self.accept(self.box.text().strip())

    def accept(self, text: str) -> None:
        self.edited.emit(text, False)


class Number(Text):
    """A box to type in, above a slider where the setting has a range."""

    def __init__(self, declared: Declaration) -> None:
        super().__init__(declared)
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.restyle()
        self._complaint = label(role="muted", wrap=True)
        self.grid.addWidget(self._complaint, 2, 0, 1, -1)
        self._complaint.hide()
        self.slider = named(Slider(Qt.Orientation.Horizontal, self))
        self._name(self.slider)
        self._low, self._high = declared.low or 0, declared.high or 0
        self._is_log = declared.log and self._low > 0
        span = self._high - self._low
        has_range = declared.low is not None and declared.high is not None and span > 0
        self.slider.setVisible(has_range and (self._is_log or span <= MOST_SLIDER_INTEGERS))
        is_stepped = declared.kind is int and 0 < span < SLIDER_STEPS
        self._is_log &= not is_stepped
        self.slider.setRange(0, int(span) if is_stepped else SLIDER_STEPS)
        self.slider.setPageStep(max(1, self.slider.maximum() // 10))
        self.grid.addWidget(self.slider, 1, 0, 1, -1)

        self._sent: float | None = None
        self._pause = QTimer(self, singleShot=True, interval=DRAG_MILLISECONDS)
        self._pause.timeout.connect(self._on_pause_over)
        self.slider.valueChanged.connect(self._on_slid)
        self.slider.sliderReleased.connect(self._on_released)

    def show_value(self, value: Any, is_automatic: bool = False) -> None:
        if self.slider.isSliderDown():
            return
        text = "" if value is None else self._spell(value)
        self.box.setPlaceholderText(f"auto: {text}" if text else "auto")
        super().show_value("" if is_automatic else text)
        if value is not None and self._high > self._low:
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(self.slider.maximum() * self._share(value)))

    def restyle(self) -> None:
        self.box.setFixedWidth(QFontMetrics(QApplication.font()).horizontalAdvance("auto: 00") + 12)

    def accept(self, text: str) -> None:
        declared = self.declared
        low = -math.inf if declared.low is None else declared.low
        high = math.inf if declared.high is None else declared.high
        try:
            is_open = declared.optional and text in ("", "auto")
            value = None if is_open else declared.kind(plain_number(text))
            is_valid = value is None or low <= value <= high
        except ValueError:
            is_valid = False
        kind = "a whole number" if declared.kind is int else "a number"
        self._complaint.setText(f"Not applied. Give {kind} from {low:.10g} to {high:.10g}.")
        self._complaint.setVisible(not is_valid)
        if is_valid:
            self.edited.emit(value, False)

    def _spell(self, value: float) -> str:
        return str(value) if self.declared.kind is int else f"{value:g}"

    def _share(self, value: float) -> float:
        if self._is_log:
            return math.log(value / self._low) / math.log(self._high / self._low)
        return (value - self._low) / (self._high - self._low)

    def _slid_value(self) -> float:
        share, low, high = self.slider.value() / self.slider.maximum(), self._low, self._high
        value = low * (high / low) ** share if self._is_log else low + share * (high - low)
        value = round(value) if self.declared.kind is int else float(f"{value:.3g}")
        return self.declared.kind(min(max(value, low), high))

    def _on_slid(self) -> None:
        self._complaint.hide()
        self.box.setText(self._spell(self._slid_value()))
        if not self.slider.isSliderDown():
            self.edited.emit(self._slid_value(), False)
        elif not self._pause.isActive():
            self._send_dragged()

    def _send_dragged(self) -> None:
        value, continues = self._slid_value(), self._sent is not None
        if value != self._sent:
            self._sent = value
            self._pause.start()
            self.edited.emit(value, continues)

    def _on_pause_over(self) -> None:
        if self.slider.isSliderDown():
            self._send_dragged()

    def _on_released(self) -> None:
        if self._sent is not None:
            self._send_dragged()
        self._sent = None
        self._pause.stop()


def plain_number(typed: str) -> str:
    """A true minus sign and a decimal comma, as Python reads them."""
    return typed.replace("−", "-").replace(",", ".")


def field_for(declared: Declaration) -> Field:
    if declared.choices:
        return Choice(declared)
    kinds: dict[type, type[Field]] = {bool: Switch, int: Number, float: Number}
    return kinds.get(declared.kind, Text)(declared)
