"""Plays a lesson: sets up each step's run and views, and knows when its question is answered."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from nsica.errors import InputError
from nsica.explore.documents import read_document
from nsica.explore.experiment import Experiment
from nsica.explore.lesson import Lesson, Step, bundled_lessons
from nsica.explore.session import Session
from nsica_gui.docks import Area
from nsica_gui.explore.desk import Layout
from nsica_gui.explore.sessions import Sessions
from nsica_gui.model import END
from nsica_gui.theme import appearance
from nsica_gui.timeline.registry import DEFAULT_PANELS, PANELS
from nsica_gui.widgets import literal, tooltip
from nsica_gui.window import Window

CORNER = Qt.Corner.BottomLeftCorner


class Lessons(QObject):
    step_changed = Signal()
    answer_changed = Signal()

    def __init__(self, window: Window, sessions: Sessions) -> None:
        super().__init__(window)
        self._window, self._model, self._sessions = window, window.model, sessions
        self.lesson: Lesson | None = None
        self.index = 0
        self.predictions: dict[int, int] = {}
        """The choice made at each step, counted from 0."""
        self.answered: set[int] = set()
        """The steps whose answer is on show."""
        self.catalogue = {path: read_document(path)["lesson"] for path in bundled_lessons()}
        self._experiments: list[Experiment] = []
        self._layout_before: Layout | None = None
        self._corner_before = window.corner(CORNER)
        self._is_staging = False

        add = window.menus.add
        for number, (path, about) in enumerate(self.catalogue.items(), 1):
            title = f"&{number}  {literal(about['title'])}"
            add("Lessons/list", title, partial(self.open, path)).setToolTip(
                tooltip(about["summary"])
            )
        add("Lessons/own", "&Open a lesson file…", sessions.choose)
        self._actions = [
            add("Lessons/steps", "&Go on", self.advance, "PgDown"),
            add("Lessons/steps", "&Previous step", lambda: self.go_to(self.index - 1), "PgUp"),
            add("Lessons/steps", "&Leave the lesson", self.leave),
        ]
        self._dock = window.add_dock(
            "lesson", "Lesson", self._build, Area.LeftDockWidgetArea, place="Lessons/steps"
        )
        self._dock.installEventFilter(self)
        window.open_lesson = self._open_number
        window.closing.connect(self.leave)
        sessions.lesson_opened.connect(self._begin)
        appearance().changed.connect(self._fit_dock, Qt.ConnectionType.QueuedConnection)
        self._model.opened.connect(self._on_opened)
        self._model.cursor_changed.connect(self._notice_arrival)
        self._enable_actions()

    @property
    def step(self) -> Step | None:
        return None if self.lesson is None else self.lesson.steps[self.index]

    @property
    def is_asking(self) -> bool:
        return (
            self.step is not None and bool(self.step.question) and self.index not in self.answered
        )

    @property
    def following(self) -> Path | None:
        """The bundled lesson after this one."""
        titles = [about["title"] for about in self.catalogue.values()][:-1]
        if self.lesson is None or self.lesson.title not in titles:
            return None
        return list(self.catalogue)[titles.index(self.lesson.title) + 1]

    def open(self, path: Path) -> None:
        self._window.open_paths([path])

    def advance(self) -> None:
        """The one thing to do next: run, skip to the answer, take the next step, or finish."""
        step, model = self.step, self._model
        if self.lesson is None or step is None:
            return
        if self.is_asking and (model.is_moving or step.cursor is not None):
            model.seek(END if step.cursor is None else step.cursor)
        elif self.is_asking:
            model.run()
        elif self.index + 1 < len(self.lesson.steps):
            self.go_to(self.index + 1)
        elif self.following is not None:
            self.open(self.following)
        else:
            self.leave()

    def go_to(self, index: int) -> None:
        lesson = self.lesson
        if lesson is None or not 0 <= index < len(lesson.steps):
            return
        # The question about unsaved work can itself end the lesson, as saving a take does.
        if self._window.may_replace() and self.lesson is lesson:
            self.index = index
            self._stage()
            self._window.banners.clear("session")  # steps are expected to reset the settings

    def predict(self, choice: int) -> None:
        if self.is_asking:
            self.predictions[self.index] = choice

    def adjust(self, name: str, value: Any, continues: bool = False) -> None:
        """Set one of the step's controls. What a lesson invites is not work to be saved."""
        now, was_modified = self._model.experiment, self._sessions.has_changes
        try:
            changed = now.with_method(value) if name == "method" else now.with_values({name: value})
        except InputError as error:
            self._window.show_error(error)
            return
        self._model.revise(changed, continues=continues)
        if not was_modified:
            self._sessions.regard_as_safe()

    def leave(self) -> None:
        """Keep the run, and bring back the layout from before the lesson."""
        layout, self._layout_before, self.lesson = self._layout_before, None, None
        if layout is not None:
            self._window.setCorner(CORNER, self._corner_before)
            self._window.restore_layout(layout.docks, layout.panels)
            self._window.docks["settings"].widen(lambda: self._window.settings.sizeHint().width())
            self._window.banners.clear("lesson")
            self._enable_actions()
            self.step_changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self.leave()
        return False

    def _build(self) -> QWidget:
        from nsica_gui.explore.lesson_view import LessonView

        return LessonView(self, self._model)

    def _open_number(self, number: int) -> None:
        if not 1 <= number <= len(self.catalogue):
            raise InputError(f"There is no lesson {number}. Choose 1 to {len(self.catalogue)}.")
        self._sessions.open(list(self.catalogue)[number - 1])

    def _begin(self, session: Session) -> None:
        assert session.lesson is not None
        window = self._window
        if self._layout_before is None:
            self._layout_before, self._corner_before = Layout.of(window), window.corner(CORNER)
        window.setCorner(CORNER, Area.LeftDockWidgetArea)  # a dock below must not squeeze the text
        self.lesson, self.index, self.predictions, self.answered = session.lesson, 0, {}, set()
        self._experiments = session.lesson.experiments(session.experiment)
        self._enable_actions()
        self._stage()
        self._report_unknown_views(session.lesson)

    def _stage(self) -> None:
        step, model, experiment = self.step, self._model, self._experiments[self.index]
        assert step is not None
        before, is_new = model.outcome, model.experiment != experiment or model.is_live
        is_fresh = is_new or self.is_asking or self.index == 0
        self._is_staging = True
        if is_fresh:
            model.open(experiment, at=0.0)
        if is_new and self.index and before is not None and before.view.frames:
            model.overlays.set_ghost(before)
        if self.is_asking:
            model.seek(-1 if step.start is None else step.start)
        elif step.cursor is None and is_fresh and not step.question:
            model.run()
            model.compute_all()  # it is the next step's ghost, however soon that comes
        else:
            model.seek(END if step.cursor is None else step.cursor)
        self._is_staging = False
        self.step_changed.emit()
        self._show_views()

    def _show_views(self) -> None:
        assert self.lesson is not None
        listed = [step.views for step in self.lesson.steps[: self.index + 1] if step.views]
        views = listed[-1] if listed else DEFAULT_PANELS
        self._window.show_only(["lesson", *views], views)
        self._fit_dock()
        below = [
            dock
            for name, dock in self._window.docks.items()
            if name in views and dock.home == Area.BottomDockWidgetArea
        ]
        height = self._window.height() // 2
        self._window.resizeDocks(below, [height] * len(below), Qt.Orientation.Vertical)

    def _fit_dock(self) -> None:
        if self.lesson is not None:
            width = self._dock.view.sizeHint().width()
            self._window.resizeDocks([self._dock], [width], Qt.Orientation.Horizontal)

    def _report_unknown_views(self, lesson: Lesson) -> None:
        known = [*PANELS, *(name for name in self._window.docks if name != "lesson")]
        complaints = [
            f"Step {number} asks for the view {name!r}, which does not exist."
            for number, step in enumerate(lesson.steps, 1)
            for name in step.views
            if name not in known
        ]
        self._window.banners.clear("lesson")
        if complaints:
            text = " ".join([*complaints[:3], f"Choose from: {', '.join(known)}."])
            self._window.banners.post("lesson", text, "warning")

    def _notice_arrival(self) -> None:
        step, model = self.step, self._model
        if step is None or model.outcome is None or not self.is_asking or self._is_staging:
            return
        last = model.outcome.total_frames - 1
        if model.cursor >= (last if step.cursor is None else min(step.cursor, last)):
            self.answered.add(self.index)
            self.answer_changed.emit()

    def _on_opened(self) -> None:
        """The user has turned to another input, of which the lesson's words are not true."""
        if not self._is_staging:
            self.leave()

    def _enable_actions(self) -> None:
        for action in self._actions:
            action.setEnabled(self.lesson is not None)
