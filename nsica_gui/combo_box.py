"""The drop-down list that every view uses."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
)

from nsica_gui.widgets import named, tooltip


class ComboBox(QComboBox):
    """It leaves the wheel to the form, and after a click leaves the keys to the run."""

    def __init__(self, name: str, columns: int = 0) -> None:
        """With `columns` it asks for the width of so many characters, whatever it lists."""
        super().__init__()
        named(self, name)
        self.setMaxVisibleItems(30)
        if columns:
            self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            self.setMinimumContentsLength(columns)

    def add(self, text: str, value: Any, help: str = "") -> None:
        self.addItem(text, value)
        self.setItemData(self.count() - 1, tooltip(help), Qt.ItemDataRole.ToolTipRole)

    def offer(self, texts: Sequence[str], first: int = 0) -> bool:
        """List `texts`, and return whether they are new. The choice stays while the list does."""
        is_new = list(texts) != [self.itemText(row) for row in range(self.count())]
        if is_new:
            self.clear()
            self.addItems(texts)
            self.setCurrentIndex(first)
        return is_new

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long text off in mid-letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        whole, part = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(whole, option, part, self).width()
        text = self.currentText() or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(whole, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 32)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
