"""Choosing which sensors and outputs to show, when there are more than fit."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from nsica.display.geometry import Pair
from nsica_gui.combo_box import ComboBox
from nsica_gui.widgets import label, tooltip


class PairChooser(QWidget):
    """Two different sensors. With only two there is no choice, and it hides."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.pair: Pair = (0, 1)
        self._sensors = 0
        self.across, self.up = ComboBox("Sensor across"), ComboBox("Sensor up")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for part in (self.up, label("against", "muted"), self.across):
            row.addWidget(part)
        row.addStretch()
        for box in (self.across, self.up):
            box.setMinimumWidth(64)
            box.setToolTip(tooltip(box.accessibleName()))
            box.activated.connect(self._on_chosen)

    def offer_sensors(self, sensors: int) -> None:
        if sensors != self._sensors:
            self._sensors = sensors
            self.pair = self.pair if max(self.pair) < sensors else (0, 1)
            for box, chosen in zip((self.across, self.up), self.pair, strict=True):
                box.offer([f"x{n + 1}" for n in range(sensors)], chosen)
            self.setVisible(sensors > 2)

    def _on_chosen(self) -> None:
        across, up = self.across.currentIndex(), self.up.currentIndex()
        self.pair = (across, up) if across != up else (self.pair[1], self.pair[0])
        self.across.setCurrentIndex(self.pair[0])
        self.up.setCurrentIndex(self.pair[1])
        self.changed.emit()


class OutputPager(ComboBox):
    """The outputs, a few at a time."""

    def __init__(self) -> None:
        super().__init__("Outputs on show")
        self.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setToolTip(tooltip(self.accessibleName()))

    def page_of(self, outputs: int, room: int) -> range:
        """Those on show, where there is `room` for so many."""
        size = math.ceil(outputs / math.ceil(outputs / max(room, 1)))
        pages = [range(outputs)[first : first + size] for first in range(0, outputs, size)]
        self.offer([", ".join(f"y{m + 1}" for m in page) for page in pages])
        self.setVisible(len(pages) > 1)
        return pages[self.currentIndex()]
