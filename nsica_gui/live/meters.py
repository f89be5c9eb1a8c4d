"""A level meter for each channel."""

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nsica.aliases import Array
from nsica_gui.theme import theme
from nsica_gui.widgets import tooltip

FLOOR_DECIBELS = -60.0
HOT_DECIBELS = -6.0
CLIPPING_DECIBELS = -0.1
FALL_DECIBELS = 30.0
"""In a second."""


class Meters(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Input levels")
        self.setToolTip(tooltip("Each channel's peak, from −60 dB to full scale. Red is clipping."))
        self.setMinimumWidth(60)
        self.rest(2)

    def sizeHint(self) -> QSize:
        return QSize(140, 20)

    def rest(self, channels: int) -> None:
        self.decibels: Array = np.full(channels, FLOOR_DECIBELS)
        self.update()

    def hear(self, samples: Array, rate: float) -> None:
        """Take in the newest (samples, channels)."""
        peaks = 20 * np.log10(np.maximum(abs(samples).max(axis=0), 10 ** (FLOOR_DECIBELS / 20)))
        self.decibels = np.maximum(peaks, self.decibels - FALL_DECIBELS * len(samples) / rate)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, pitch = theme(), (self.height() - 4) / len(self.decibels)
        with QPainter(self) as painter:
            for channel, level in enumerate(self.decibels.tolist()):
                bar = QRectF(0, 2 + (channel + 0.15) * pitch, self.width(), 0.7 * pitch)
                painter.fillRect(bar, QColor(colours.line))
                ink = colours.warning if level > HOT_DECIBELS else colours.accent
                bar.setWidth(bar.width() * min(1, 1 - level / FLOOR_DECIBELS))
                painter.fillRect(bar, QColor(colours.error if level > CLIPPING_DECIBELS else ink))
