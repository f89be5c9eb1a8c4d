"""Every method in a row: tick it to take part, and read its scores as they arrive."""

import math

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from nsica.compare.comparison import DEFAULT_METHODS, Comparison
from nsica.methods import REGISTRY
from nsica_gui.choosers import method_title
from nsica_gui.drawing import RIGHT
from nsica_gui.plotting import number
from nsica_gui.theme import theme
from nsica_gui.widgets import tooltip

NAME = Qt.ItemDataRole.UserRole
COLUMNS = {
    "sir": ("SIR\n(dB)", "Equation 42, after one order and one gain per source. Higher is better."),
    "predictability_error": (
        "Predict.\nerror",
        "How far the outputs' temporal predictability (43) lies from the sources'.",
    ),
    "mixing_error": ("Mixing\nerror", "Squared distance between true and estimated columns."),
    "kurtosis": ("Kurtosis", "The outputs' excess kurtosis. Mixing brings it towards 0."),
    "seconds": ("Time\n(s)", "On one core, for one mixture, without compilation."),
}


class ComparisonTable(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAllColumnsShowFocus(True)
        self.setAccessibleName("Methods and their scores")
        self.setMinimumHeight(120)
        self.setHeaderLabels(["Method", *(title for title, _ in COLUMNS.values())])
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionsMovable(False)
        self.rows = {name: QTreeWidgetItem(self) for name in REGISTRY}
        self.header().setMinimumSectionSize(0)
        for at, (_, help) in enumerate(COLUMNS.values(), 1):
            self.headerItem().setToolTip(at, tooltip(help))
            for item in (self.headerItem(), *self.rows.values()):
                item.setTextAlignment(at, RIGHT)
        for name, item in self.rows.items():
            item.setData(0, NAME, name)
            is_ticked = name in DEFAULT_METHODS
            item.setCheckState(0, Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
        self.show_results(None)

    @property
    def ticked(self) -> list[str]:
        checked = Qt.CheckState.Checked
        return [name for name, item in self.rows.items() if item.checkState(0) == checked]

    @property
    def chosen(self) -> str | None:
        item = self.currentItem()
        return None if item is None else item.data(0, NAME)

    def show_results(self, comparison: Comparison | None) -> None:
        """The highest SIR comes first, and methods without a result come last."""
        standings = {one.method: one for one in comparison.standings()} if comparison else {}
        for name, item in self.rows.items():
            entry, standing = REGISTRY[name], standings.get(name)
            errors = (
                [a.error for a in comparison.attempts_of(name) if a.error] if comparison else []
            )
            item.setText(0, method_title(name) + " (failed)" * bool(errors))
            item.setForeground(0, QColor(theme().error if errors else theme().text))
            seen = ["It has seen the whole recording."] * entry.batch
            item.setToolTip(0, tooltip(" ".join([entry.summary, *seen, *errors[:1]])))
            for at, measure in enumerate(COLUMNS, 1):
                item.setText(
                    at, "" if standing is None else _spell(measure, getattr(standing, measure))
                )
        self._arrange([*standings, *(name for name in self.rows if name not in standings)])

    def sizeHintForColumn(self, column: int) -> int:
        return super().sizeHintForColumn(column) + (10 if column else 0)  # numbers need air

    def _arrange(self, names: list[str]) -> None:
        current = self.currentItem()
        with QSignalBlocker(self):
            for at, name in enumerate(names):
                if (now := self.indexOfTopLevelItem(self.rows[name])) != at:
                    self.takeTopLevelItem(now)
                    self.insertTopLevelItem(at, self.rows[name])
            if current is not None and current is not self.currentItem():
                self.setCurrentItem(current)


def _spell(measure: str, value: float) -> str:
    decimals = {"sir": 1, "predictability_error": 3, "kurtosis": 1, "seconds": 2}.get(measure)
    if decimals is None or not math.isfinite(value):
        return number(value)
    return f"{value:.{decimals}f}".replace("-", "−")
