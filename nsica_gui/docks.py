"""Side views, which are built when they are first opened."""

from collections.abc import Callable
from typing import cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDockWidget, QHBoxLayout, QMainWindow, QWidget

from nsica_gui.icons import icon
from nsica_gui.theme import appearance, theme
from nsica_gui.widgets import label, tool_button

Area = Qt.DockWidgetArea
MOST_STACKED = 2
"""More docks than this on one side become tabs, so that none is squeezed."""
STACKED_SHARE = 0.72
"""Of the window's height: what its bars and two docks' titles leave."""
LEAST_SHARE = 0.23
"""Of the window's width, for a dock that opens on the right."""


class Dock(QDockWidget):
    def __init__(
        self, window: QMainWindow, name: str, title: str, build: Callable[[], QWidget], area: Area
    ) -> None:
        super().__init__(title, window)
        self.setObjectName(name)
        self.setAccessibleName(title)
        self.home = area
        self.is_tall = False
        """It needs its whole side, and shares that only as a tab."""
        self.action: QAction | None = None
        self._window = window
        self._build = build
        self._close = tool_button(f"Close {title}", self.close)
        bar = QWidget()
        row = QHBoxLayout(bar)
        row.setContentsMargins(10, 3, 4, 1)
        row.addWidget(label(title, "heading"), 1)
        row.addWidget(self._close)
        self.setTitleBarWidget(bar)
        self._restyle()
        appearance().changed.connect(self._restyle)
        self.hide()
        window.addDockWidget(area, self)

    @property
    def view(self) -> QWidget:
        """What the dock holds."""
        if self.widget() is None:
            self.setWidget(self._build())
        return cast(QWidget, self.widget())

    def set_open(self, is_open: bool = True) -> None:
        if is_open and self.isHidden() and not self.isFloating():
            self._make_room()
            if self._window.dockWidgetArea(self) == Area.RightDockWidgetArea:
                self.widen(lambda: round(LEAST_SHARE * self._window.width()))
        self.setVisible(is_open)
        if is_open:
            self.raise_()

    def widen(self, width: Callable[[], int]) -> None:
        """Take this much room, once laid out. Qt would leave it the last dock's width."""

        def resize() -> None:
            if self.isVisible() and self.width() < width():
                self._window.resizeDocks([self], [width()], Qt.Orientation.Horizontal)

        QTimer.singleShot(0, self, resize)

    def setVisible(self, is_visible: bool) -> None:
        if is_visible:
            self.view.show()
        super().setVisible(is_visible)
        if self.action is not None:
            self.action.setChecked(is_visible)

    def _restyle(self) -> None:
        self._close.setIcon(icon("close", theme().muted))

    def _make_room(self) -> None:
        window, area = self._window, self._window.dockWidgetArea(self)
        beside = [
            dock
            for dock in window.findChildren(Dock)
            if not dock.isHidden() and not dock.isFloating() and window.dockWidgetArea(dock) == area
        ]
        is_side = area in (Area.LeftDockWidgetArea, Area.RightDockWidgetArea)
        needed = sum(dock.view.minimumSizeHint().height() for dock in (self, *beside))
        is_roomy = needed < STACKED_SHARE * window.height()
        may_stack = is_side and is_roomy and not any(dock.is_tall for dock in (self, *beside))
        is_full = len(beside) >= (MOST_STACKED if may_stack else 1)
        if is_full and not window.tabifiedDockWidgets(self):
            window.tabifyDockWidget(beside[-1], self)
