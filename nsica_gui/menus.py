"""The menu bar, which features fill in any order."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

MENUS = {
    "File": ("&File", ("open", "session", "export", "quit")),
    "Run": ("&Run", ("transport", "choices", "runs")),
    "Listen": ("L&isten", ("transport", "tracks", "runs")),
    "View": ("&View", ("docks", "panels", "zoom", "look")),
    "Explore": ("&Explore", ("docks",)),
    "Lessons": ("&Lessons", ()),
    "Help": ("&Help", ("keys", "about")),
}
"""Each menu's title and its sections, in order. Any other section goes after these."""


class Menus:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.menus: dict[str, QMenu] = {}
        self._ends: dict[tuple[str, str], QAction] = {}
        for name, (title, sections) in MENUS.items():
            menu = self.menus[name] = window.menuBar().addMenu(title)
            menu.menuAction().setVisible(False)
            menu.setToolTipsVisible(True)
            for section in sections:
                self._ends[name, section] = menu.addSeparator()

    def add(
        self,
        place: str,
        text: str,
        act: Callable[..., object],
        keys: str | QKeySequence.StandardKey = "",
        *,
        checked: bool | None = None,
    ) -> QAction:
        """Add an action at a `place` such as "File/export". `keys` may be several: "F1; ?".

        With `checked` it is a switch, and `act` is told its new state.
        """
        action = QAction(text, self._window)
        action.setMenuRole(QAction.MenuRole.NoRole)  # macOS would take "Settings" for its own menu
        if isinstance(keys, str):
            action.setShortcuts(QKeySequence.listFromString(keys) if keys else [])
        else:
            action.setShortcuts(keys)
        if checked is None:
            action.triggered.connect(lambda: act())
        else:
            action.setCheckable(True)
            action.setChecked(checked)
            action.triggered.connect(lambda: act(action.isChecked()))
        self._insert(place, action)
        return action

    def submenu(self, place: str, title: str) -> QMenu:
        menu = QMenu(title, self._window)
        menu.setToolTipsVisible(True)
        self._insert(place, menu.menuAction())
        return menu

    def _insert(self, place: str, action: QAction) -> None:
        name, _, section = place.partition("/")
        menu = self.menus[name]
        if (name, section) not in self._ends:
            self._ends[name, section] = menu.addSeparator()
        menu.insertAction(self._ends[name, section], action)
        menu.menuAction().setVisible(True)
