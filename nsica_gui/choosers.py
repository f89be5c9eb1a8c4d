"""The drop-down lists for the scene, the method and the pace."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QMenu

from nsica.methods import REGISTRY
from nsica.scenes import PRESETS
from nsica_gui.combo_box import ComboBox
from nsica_gui.model import FLAT_OUT
from nsica_gui.widgets import literal, tooltip
from nsica_gui.window import Window

PACES = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0, "Flat out": FLAT_OUT}
AUTOMATIC = "Automatic"


def method_title(name: str) -> str:
    return REGISTRY[name].title + " (batch)" * REGISTRY[name].batch


class Chooser(ComboBox):
    """A list that the Run menu repeats, so that keys reach it too."""

    def __init__(self, window: Window, name: str, columns: int) -> None:
        super().__init__(name.replace("&", ""), columns)
        self._window, self._model = window, window.model
        self.setMinimumWidth(90)  # a narrow window squeezes the lists before it hides a button
        self.activated.connect(self._on_activated)
        self._menu: QMenu = window.menus.submenu("Run/choices", name)
        self._menu.aboutToShow.connect(self._fill_menu)

    def choose(self, value: Any) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        raise NotImplementedError

    def add_heading(self, text: str) -> None:
        self.insertSeparator(self.count())
        self.addItem(text)
        rows = self.model()
        assert isinstance(rows, QStandardItemModel)
        rows.item(self.count() - 1).setEnabled(False)

    def _on_activated(self, row: int) -> None:
        self.choose(self.itemData(row))
        self.refresh()

    def _fill_menu(self) -> None:
        self._menu.clear()
        for row in range(self.count()):
            if self.itemData(row) is None:
                self._menu.addSection(literal(self.itemText(row)))
                continue
            action = self._menu.addAction(literal(self.itemText(row)))
            action.setToolTip(self.itemData(row, Qt.ItemDataRole.ToolTipRole))
            action.setCheckable(True)
            action.setChecked(row == self.currentIndex())
            action.triggered.connect(lambda _=False, row=row: self._on_activated(row))


class SceneChooser(Chooser):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "S&cene", 17)
        for name, scene in PRESETS.items():
            self.add(scene.title, name, scene.description)
        self._model.experiment_changed.connect(self.refresh)
        self.refresh()

    def choose(self, value: str) -> None:
        if value in PRESETS:
            self._window.open_input(PRESETS[value])

    def refresh(self) -> None:
        """An input that is no preset gets a row of its own, at the end."""
        source, names = self._model.experiment.input, list(PRESETS)
        self.removeItem(len(names))
        row = next((row for row, name in enumerate(names) if PRESETS[name] == source), len(names))
        if row == len(names):
            is_edited = any(scene.title == self._model.title for scene in PRESETS.values())
            self.add(self._model.title + " (edited)" * is_edited, "")
        self.setCurrentIndex(row)
        self.setToolTip(tooltip(f"{self.currentText()}\n{getattr(source, 'description', '')}"))


class MethodChooser(Chooser):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "&Method", 14)
        self.add(AUTOMATIC, "", "Chooses by what the check of the recording finds.")
        groups = {
            "": (False, False),
            "Rivals, online": (True, False),
            "Rivals that see the whole recording first": (True, True),
        }
        for heading, kind in groups.items():
            if heading:
                self.add_heading(heading)
            for name, entry in REGISTRY.items():
                if (entry.rival, entry.rival and entry.batch) == kind:
                    self.add(method_title(name), name, entry.summary)
        self._model.experiment_changed.connect(self.refresh)
        self._model.outcome_changed.connect(self.refresh)
        self.refresh()

    def choose(self, value: str) -> None:
        self._model.revise(self._model.experiment.with_method(value or None))

    def refresh(self) -> None:
        outcome, method = self._model.outcome, self._model.experiment.method
        self.setCurrentIndex(self.findData(method or ""))
        text, reason = AUTOMATIC, "The method"
        if outcome is not None and outcome.experiment.method is None:
            text = f"Auto: {outcome.title}"
            reason = (
                outcome.plan.reason or "The input needs no room model, so the usual method runs."
            )
        self.setItemText(0, text)
        self.setToolTip(tooltip(reason))


class PaceChooser(Chooser):
    def __init__(self, window: Window) -> None:
        super().__init__(window, "P&ace", 5)
        self.setToolTip(tooltip("How fast the cursor runs, against real time."))
        for text, pace in PACES.items():
            self.add(text, pace)
        self._model.transport_changed.connect(self.refresh)
        self.refresh()

    def choose(self, value: float) -> None:
        self._model.set_pace(value)

    def refresh(self) -> None:
        self.setCurrentIndex(self.findData(self._model.pace))
