"""The dock in which a scene is edited."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QStackedLayout,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from nsica.scenes import PRESETS, editing
from nsica.scenes.model import MAX_SENSORS, MAX_SOURCES, MIN_SENSORS
from nsica_gui.drawing import line_height
from nsica_gui.file_menu import ask_for_files
from nsica_gui.geometry.choices import PairChooser
from nsica_gui.scene_editor.compass import Compass, FloorPlan
from nsica_gui.scene_editor.draft import Draft
from nsica_gui.scene_editor.lanes import Lanes
from nsica_gui.scene_editor.pages import Page, PathPage, RoomPage, ScenePage, SoundPage
from nsica_gui.theme import appearance
from nsica_gui.widgets import Scroller, label, push_button, tool_button
from nsica_gui.window import Window

NO_SCENE = "This input is a recording. Only a scene, which is mixed here, can be edited."


class SceneEditor(QWidget):
    def __init__(self, window: Window, draft: Draft) -> None:
        super().__init__()
        self._window, self.draft = window, draft
        self.lanes, self.compass, self.floor_plan = Lanes(draft), Compass(draft), FloorPlan(draft)
        self.pair = PairChooser()
        self.sound = SoundPage(draft, self._ask_for_file)
        self.path = PathPage(draft, self.pair)
        self.whole, self.room = ScenePage(draft), RoomPage(draft)
        self._pages: list[Page] = [self.sound, self.path, self.whole, self.room]
        self.tabs = QTabWidget(documentMode=True, usesScrollButtons=False)
        self.tabs.tabBar().setAccessibleName("What to edit")
        for page, title in zip(self._pages, ("Sound", "Path", "Scene", "Room"), strict=True):
            self.tabs.addTab(Scroller(page, 41), title)
        self._bar = QHBoxLayout()
        self.buttons: dict[str, QToolButton] = {}
        self._sources, self._sensors = label(), label()

        self.start = push_button("Open the paper's scene", self._open_scene)
        notice, remark = QWidget(), label(NO_SCENE, "muted", wrap=True)
        remark.setAlignment(Qt.AlignmentFlag.AlignCenter)
        words = QVBoxLayout(notice)
        words.addStretch()
        words.addWidget(remark)
        words.addWidget(self.start, alignment=Qt.AlignmentFlag.AlignCenter)
        words.addStretch()
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self._lay_out())
        self._stack.addWidget(notice)

        for signal in (draft.changed, self.tabs.currentChanged, self.pair.changed):
            signal.connect(self._refresh)
        appearance().changed.connect(self._refresh)
        draft.model.cursor_changed.connect(self._on_cursor)
        self.lanes.pressed.connect(partial(self._turn_to, self.sound))
        for place in (self.compass, self.floor_plan):
            place.pressed.connect(partial(self._turn_to, self.path))

    def sizeHint(self) -> QSize:
        return QSize(30, 16) * line_height()

    def minimumSizeHint(self) -> QSize:
        return QSize(self._bar.minimumSize().width(), super().minimumSizeHint().height())

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A narrow dock puts the forms below the diagrams."""
        is_wide = self.width() >= self._bar.sizeHint().width() + self.tabs.minimumSizeHint().width()
        ways = QBoxLayout.Direction
        self._halves.setDirection(ways.LeftToRight if is_wide else ways.TopToBottom)
        side = min(
            1.1 * self.height() - 2 * line_height(), (0.27 if is_wide else 0.4) * self.width()
        )
        for place in (self.compass, self.floor_plan):
            place.breadth = round(side)
            place.updateGeometry()

    def _lay_out(self) -> QWidget:
        draft, bar = self.draft, self._bar
        bar.setContentsMargins(8, 0, 8, 2)
        bar.setSpacing(2)

        def add(name: str, text: str, act: Callable[[], object]) -> None:
            self.buttons[name] = tool_button(name, act)
            self.buttons[name].setText(text)
            bar.addWidget(self.buttons[name])

        add("Undo", "Undo", draft.undo)
        add("Redo", "Redo", draft.redo)
        bar.addSpacing(12)
        add(
            "Remove the selected source",
            " − ",
            lambda: draft.edit(editing.remove_source, draft.source),
        )
        bar.addWidget(self._sources)
        add("Add a source", " + ", self._add_source)
        bar.addSpacing(12)
        add("Remove the last sensor", " − ", lambda: draft.edit(editing.remove_sensor))
        bar.addWidget(self._sensors)
        add("Add a sensor", " + ", lambda: draft.edit(editing.add_sensor))
        bar.addStretch()

        diagrams = QHBoxLayout()
        diagrams.setSpacing(0)
        diagrams.addWidget(self.lanes, 1)
        diagrams.addWidget(self.compass)
        diagrams.addWidget(self.floor_plan)
        left = QVBoxLayout()
        left.setSpacing(0)
        left.addLayout(bar)
        left.addLayout(diagrams, 1)
        editor = QWidget()
        self._halves = QBoxLayout(QBoxLayout.Direction.LeftToRight, editor)
        self._halves.setContentsMargins(0, 0, 0, 0)
        self._halves.setSpacing(0)
        self._halves.addLayout(left, 1)
        self._halves.addWidget(self.tabs)
        return editor

    def _refresh(self) -> None:
        draft, scene = self.draft, self.draft.scene
        if not self.isVisible():
            return
        self._stack.setCurrentIndex(scene is None)
        if scene is None:
            return
        sources, is_room = len(scene.sources), scene.room is not None
        possible = {
            "Undo": draft.can_undo,
            "Redo": draft.can_redo,
            "Remove the selected source": sources > 1,
            "Add a source": sources < MAX_SOURCES,
            "Remove the last sensor": scene.sensors > MIN_SENSORS,
            "Add a sensor": scene.sensors < MAX_SENSORS,
        }
        for name, is_possible in possible.items():
            self.buttons[name].setEnabled(is_possible)
        self._sources.setText(f"{sources} source" + "s" * (sources > 1))
        self._sensors.setText(f"{scene.sensors} sensors")
        self.pair.offer_sensors(MIN_SENSORS if is_room else scene.sensors)
        self.compass.pair = self.pair.pair
        self.compass.setVisible(not is_room)
        self.compass.update()
        self.floor_plan.setVisible(is_room)
        self.tabs.setTabText(self._pages.index(self.path), "Seat" if is_room else "Path")
        self._pages[self.tabs.currentIndex()].show_scene(scene)

    def _on_cursor(self) -> None:
        if self.path.isVisible() and self.draft.scene is not None:
            self.path.show_scene(self.draft.scene)

    def _turn_to(self, page: Page) -> None:
        self.tabs.setCurrentIndex(self._pages.index(page))

    def _add_source(self) -> None:
        self.draft.edit(editing.add_source)
        if self.draft.scene is not None:
            self.draft.select(len(self.draft.scene.sources) - 1)

    def _ask_for_file(self) -> Path | None:
        return next(iter(ask_for_files(self._window, "Choose a sound for this interval")), None)

    def _open_scene(self) -> None:
        self._window.open_input(PRESETS["paper"])
