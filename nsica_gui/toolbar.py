"""The choice of scene and method, and the controls that move the run."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QToolBar, QToolButton

from nsica.display.narration import moment
from nsica_gui.choosers import MethodChooser, PaceChooser, SceneChooser
from nsica_gui.icons import icon
from nsica_gui.model import END
from nsica_gui.theme import appearance, theme
from nsica_gui.widgets import label, named
from nsica_gui.window import Window


def install(window: Window) -> None:
    Transport(window)


def toolbar_of(window: Window) -> QToolBar:
    bar = window.findChild(Transport)
    assert bar is not None
    return bar


def add_button(bar: QToolBar, action: QAction) -> QToolButton:
    """A button for a menu's action, whose tooltip names its key."""
    name = action.text().replace("&", "")
    button = named(QToolButton(), name)
    button.setDefaultAction(action)
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(f"{name} ({keys})" if keys else name)
    action.setIconVisibleInMenu(False)
    bar.addWidget(button)
    return button


class Transport(QToolBar):
    def __init__(self, window: Window) -> None:
        super().__init__("Run", window, movable=False)
        self.setObjectName("transport")
        model = self._model = window.model
        add, place = window.menus.add, "Run/transport"
        self._run = add(place, "&Run or pause", self._toggle, "Space")
        self._glyphs = {
            "forward": add(place, "Step &forward", lambda: model.step(1), "Right"),
            "back": add(place, "Step &back", lambda: model.step(-1), "Left"),
            "start": add(place, "Rewind to the &start", lambda: model.seek(-1), "Home"),
            "end": add(place, "Run to the &end", lambda: model.seek(END), "End"),
            "reset": add(place, "Rese&t", model.reset, "Ctrl+R"),
        }
        self.addWidget(SceneChooser(window))
        self.addWidget(MethodChooser(window))
        self.addSeparator()
        for name in ("reset", "start", "back"):
            add_button(self, self._glyphs[name])
        self._button = add_button(self, self._run)
        self._button.setProperty("role", "primary")
        self._button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for name in ("forward", "end"):
            add_button(self, self._glyphs[name])
        self.addWidget(PaceChooser(window))
        self._position = label()
        self._position.setAccessibleName("Position")
        self._position.setContentsMargins(8, 0, 0, 0)
        self.addWidget(self._position)
        window.addToolBar(self)

        model.transport_changed.connect(self._show_transport)
        model.cursor_changed.connect(self._show_position)
        model.outcome_changed.connect(self._show_position)
        appearance().changed.connect(self._restyle)
        self._restyle()

    def _toggle(self) -> None:
        if self._model.is_moving:
            self._model.pause()
        else:
            self._model.run()

    def _restyle(self) -> None:
        self.setIconSize(QSize(16, 16) * theme().scale)
        for button in self.findChildren(QToolButton):
            button.setIconSize(self.iconSize())
        for name, action in self._glyphs.items():
            action.setIcon(icon(name))
        text = self.fontMetrics().horizontalAdvance("Pause")
        self._button.setMinimumWidth(round(1.15 * text) + self.iconSize().width() + 28)
        self._show_transport()
        self._show_position()

    def _show_transport(self) -> None:
        is_running = self._model.is_moving
        self._run.setIconText("Pause" if is_running else "Run")
        self._run.setIcon(icon("pause" if is_running else "play", theme().paper))

    def _show_position(self) -> None:
        model, outcome = self._model, self._model.outcome
        if outcome is None:
            self._position.clear()
            return
        total = str(outcome.total_frames)
        frame = str(model.cursor + 1).rjust(len(total), "\u2007")
        self._position.setText(f"frame {frame} / {total}   {moment(model.cursor_seconds)}")
