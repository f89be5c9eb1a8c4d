"""A form for any declared settings."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QToolButton, QVBoxLayout, QWidget

from nsica.settings import Declaration, Model, declarations
from nsica_gui.fields import Field, field_for
from nsica_gui.icons import icon
from nsica_gui.theme import appearance, theme
from nsica_gui.widgets import named


class SettingsForm(QWidget):
    """It holds no values of its own: apply `edited`, then show the result."""

    edited = Signal(str, object, bool)
    """The setting's name, its new value, and whether that continues a drag."""

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, Field] = {}
        self._limit: Collection[str] | None = None
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(9)
        self._more = named(QToolButton(self))
        self._more.setText("Advanced")
        self._more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._more.clicked.connect(self._toggle_advanced)
        self._is_unfolded = False
        appearance().changed.connect(self._restyle)
        self._fold()

    def show_model(self, model: Model, automatic: Collection[str] = ()) -> None:
        """Show the settings of `model`. The `automatic` ones were chosen for the user."""
        self.show_values(declarations(type(model)), dict(model), automatic)

    def show_values(
        self,
        declared: Mapping[str, Declaration],
        values: Mapping[str, Any],
        automatic: Collection[str] = (),
    ) -> None:
        """The fields are rebuilt only if the declarations differ, so that a drag can go on."""
        if declared != {name: field.declared for name, field in self.fields.items()}:
            self._build(declared)
        for name, field in self.fields.items():
            field.show_value(values[name], field.declared.optional and name in automatic)

    def limit(self, names: Collection[str] | None) -> None:
        """Show only these settings, advanced or not. None shows all again."""
        self._limit = names
        self._fold()

    def _build(self, declared: Mapping[str, Declaration]) -> None:
        for field in self.fields.values():
            field.hide()
            field.deleteLater()
        self.fields = {name: field_for(one) for name, one in declared.items()}
        self._column.removeWidget(self._more)
        for name, field in self.fields.items():
            field.edited.connect(partial(self.edited.emit, name))
        usual = [field for field in self.fields.values() if not field.declared.advanced]
        advanced = [field for field in self.fields.values() if field.declared.advanced]
        for widget in (*usual, self._more, *advanced):
            self._column.addWidget(widget)
        self._fold()

    def _toggle_advanced(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self._fold()

    def _restyle(self) -> None:
        for field in self.fields.values():
            field.restyle()
        self._fold()

    def _fold(self) -> None:
        for name, field in self.fields.items():
            is_usual = self._is_unfolded or not field.declared.advanced
            field.setVisible(is_usual if self._limit is None else name in self._limit)
        has_advanced = any(field.declared.advanced for field in self.fields.values())
        self._more.setVisible(has_advanced and self._limit is None)
        self._more.setIcon(icon("down" if self._is_unfolded else "forward", theme().muted))
