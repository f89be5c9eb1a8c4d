"""Messages above the plots. They never block the work, as a dialog would."""

from collections.abc import Callable, Mapping
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from nsica_gui.icons import icon
from nsica_gui.theme import appearance, blend, theme
from nsica_gui.widgets import label, named, push_button

Level = Literal["note", "warning", "error"]


class Banner(QFrame):
    def __init__(
        self, text: str, level: Level, actions: Mapping[str, Callable[[], object]]
    ) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setAccessibleName(f"{level}: {text}")
        self.text, self.level = text, level
        words = label(text, wrap=True)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        words.setMinimumWidth(120)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 2, 6, 2)
        row.addWidget(words, 1)
        self.buttons = {title: push_button(title, act) for title, act in actions.items()}
        for button in self.buttons.values():
            row.addWidget(button)
        self.dismiss = named(QToolButton(), "Dismiss")
        row.addWidget(self.dismiss)
        self._restyle()
        appearance().changed.connect(self._restyle)

    def _restyle(self) -> None:
        colours = theme()
        ink = {"note": colours.accent, "warning": colours.warning}.get(self.level, colours.error)
        self.setStyleSheet(
            f"#banner {{ background: {blend(ink, colours.paper, 0.12)}; border: 0; "
            f"border-left: 3px solid {ink}; border-bottom: 1px solid {colours.line}; }}"
        )
        self.dismiss.setIcon(icon("close", colours.muted))


class Banners(QWidget):
    """Each message has a key, and replaces the last one under that key."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, Banner] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)

    def post(
        self,
        key: str,
        text: str,
        level: Level = "note",
        actions: Mapping[str, Callable[[], object]] | None = None,
    ) -> None:
        """`actions` become buttons, by their titles."""
        self.clear(key)
        banner = self.shown[key] = Banner(text, level, actions or {})
        banner.dismiss.clicked.connect(lambda: self.clear(key))
        self._column.addWidget(banner)

    def clear(self, key: str) -> None:
        if key in self.shown:
            banner = self.shown.pop(key)
            banner.hide()
            banner.deleteLater()
