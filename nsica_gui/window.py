"""The main window: the model, the timeline, and the places where features plug in."""

from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QTabWidget, QVBoxLayout, QWidget

from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.files import FileInput
from nsica.scenes import Scene
from nsica_gui.banners import Banners
from nsica_gui.docks import Area, Dock
from nsica_gui.features import FEATURES
from nsica_gui.menus import Menus
from nsica_gui.model import FLAT_OUT, Workbench
from nsica_gui.settings_dock import SettingsView
from nsica_gui.sound.listening import Listening
from nsica_gui.theme import appearance
from nsica_gui.timeline.registry import DEFAULT_PANELS
from nsica_gui.timeline.timeline import Timeline
from nsica_gui.widgets import in_words

USUAL_SIZE = QSize(1360, 860)
FRAME_ALLOWANCE = QSize(8, 36)
"""For the title bar and borders, whose size is not known until the window is shown."""
SETTINGS_COLUMNS = 39
"""The settings dock's width, in characters."""


class Window(QMainWindow):
    closing = Signal()
    """The window is about to close, and no guard objected."""

    def __init__(self, experiment: Experiment, memory: QSettings | None = None) -> None:
        """`memory` keeps the layout between runs; without it nothing is read or stored."""
        super().__init__()
        self.setAcceptDrops(True)
        appearance()
        self.memory = memory
        self.model = Workbench(experiment, self)
        self.listening = Listening(self.model)
        self.timeline = Timeline(self.model, self.listening)
        self.banners = Banners()
        self.menus = Menus(self)
        self.settings = SettingsView(self.model)
        self.docks: dict[str, Dock] = {}
        self.guards: list[Callable[[], bool]] = []
        """Asked before the work is replaced or the window closes. False keeps it as it is."""
        self.openers: dict[str, Callable[[Path], object]] = {}
        """What opens a file that is no recording, by its suffix in lower case."""
        self.open_lesson: Callable[[int], object] | None = None

        centre = QWidget()
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banners)
        column.addWidget(self.timeline, 1)
        self.setCentralWidget(centre)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setDockOptions(QMainWindow.DockOption.AllowTabbedDocks)
        self.add_dock("settings", "Settings", lambda: self.settings, Area.LeftDockWidgetArea)
        for feature in FEATURES:
            resolve_name(f"nsica_gui.{feature}:install")(self)
        self.resize(USUAL_SIZE.boundedTo(self.screen().availableSize() - FRAME_ALLOWANCE))
        self.reset_layout()
        if memory is not None and memory.contains("geometry"):
            self.restoreGeometry(QByteArray(memory.value("geometry")))
            self.restore_layout(str(memory.value("docks")), str(memory.value("panels")).split())
        self.timeline.setFocus()

    def add_dock(
        self,
        name: str,
        title: str,
        build: Callable[[], QWidget],
        area: Area = Area.RightDockWidgetArea,
        keys: str = "",
        place: str = "View/docks",
    ) -> Dock:
        """Offer a dock in a menu. `build` is called when it is first opened."""
        dock = self.docks[name] = Dock(self, name, title, build, area)
        dock.action = self.menus.add(place, title, dock.set_open, keys, checked=False)
        return dock

    def may_replace(self) -> bool:
        return all(guard() for guard in self.guards)

    def open_input(self, source: Scene | FileInput) -> None:
        """Run the chosen method on a new input, if no guard objects."""
        if self.may_replace():
            if isinstance(source, FileInput):
                self.model.set_pace(FLAT_OUT)
            self.model.open(Experiment(input=source, method=self.model.experiment.method))

    def open_paths(self, paths: Sequence[Path]) -> None:
        """One multichannel file, several mono files as the sensors, or a file for an opener."""
        try:
            if len(paths) == 1 and paths[0].suffix.lower() in self.openers:
                self.openers[paths[0].suffix.lower()](paths[0])
            elif paths:
                self.open_input(FileInput(paths=tuple(paths)))
        except (InputError, OSError) as error:
            self.show_error(error)

    def show_error(self, error: BaseException) -> None:
        self.banners.post("error", in_words(error), "error")

    def dock_state(self) -> str:
        """Where the docks are, as text for `restore_layout`."""
        return bytes(self.saveState().toBase64().data()).decode()

    def restore_layout(self, dock_state: str, panels: Sequence[str]) -> None:
        self.restoreState(QByteArray.fromBase64(dock_state.encode()))
        self.timeline.show_panels(panels)

    def show_only(self, docks: Sequence[str], panels: Sequence[str]) -> None:
        """Open just these docks, each at its usual side, and these panels."""
        for dock in self.docks.values():
            dock.hide()
            dock.setFloating(False)
            self.addDockWidget(dock.home, dock)
        for name in docks:
            if name in self.docks:
                self.docks[name].set_open()
        self.timeline.show_panels(panels)
        self.fit_settings()

    def reset_layout(self) -> None:
        self.show_only(["settings"], DEFAULT_PANELS)
        self.timeline.show_all()

    def fit_settings(self) -> None:
        width = SETTINGS_COLUMNS * self.fontMetrics().averageCharWidth()
        self.resizeDocks([self.docks["settings"]], [width], Qt.Orientation.Horizontal)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.open_paths(sorted(Path(url.toLocalFile()) for url in urls if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.may_replace():
            event.ignore()
            return
        self.closing.emit()
        if self.memory is not None:
            self.memory.setValue("geometry", self.saveGeometry())
            self.memory.setValue("docks", self.dock_state())
            self.memory.setValue("panels", " ".join(self.timeline.panels))
        self.listening.player.pause()
        self.model.close()
