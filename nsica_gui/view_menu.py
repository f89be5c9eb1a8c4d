"""Panels, zoom, colours and projector mode."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QActionGroup

from nsica_gui.theme import appearance, theme
from nsica_gui.timeline.registry import PANELS
from nsica_gui.window import Window

SCHEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


def install(window: Window) -> None:
    ViewMenu(window)


class ViewMenu(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        add, timeline = window.menus.add, window.timeline
        panels = window.menus.submenu("View/panels", "P&anels")
        self._panels = {name: panels.addAction(kind.title) for name, kind in PANELS.items()}
        for name, action in self._panels.items():
            action.setCheckable(True)
            action.toggled.connect(partial(self._on_panel_toggled, name))
        add("View/zoom", "Zoom &in", partial(timeline.zoom, 0.5), "+; =")
        add("View/zoom", "Zoom &out", partial(timeline.zoom, 2.0), "-")
        add("View/zoom", "Show the &whole recording", timeline.show_all, "0")

        if window.memory is not None and window.memory.value("scheme") in SCHEMES:
            appearance().choose(str(window.memory.value("scheme")))
        colours, schemes = window.menus.submenu("View/look", "&Colours"), QActionGroup(self)
        for scheme, title in SCHEMES.items():
            action = schemes.addAction(colours.addAction(title, partial(self._choose, scheme)))
            action.setCheckable(True)
            action.setChecked(scheme == appearance().scheme)
        self._projector = add("View/look", "&Projector mode", self._project, "F5", checked=False)
        add("View/look", "&Full screen", self._toggle_full_screen, "F11")
        add("View/look", "&Restore the default layout", window.reset_layout, "Ctrl+0")

        timeline.panels_changed.connect(self._refresh)
        appearance().changed.connect(self._refresh)
        self._refresh()

    def _on_panel_toggled(self, name: str, is_shown: bool) -> None:
        if is_shown != (name in self._window.timeline.panels):
            self._window.timeline.set_panel_shown(name, is_shown)

    def _choose(self, scheme: str) -> None:
        appearance().choose(scheme)
        if self._window.memory is not None:
            self._window.memory.setValue("scheme", scheme)

    def _project(self, is_on: bool) -> None:
        appearance().choose(is_projector=is_on)
        self._window.fit_settings()

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _refresh(self) -> None:
        self._projector.setChecked(theme().is_projector)
        for name, action in self._panels.items():
            action.setChecked(name in self._window.timeline.panels)
