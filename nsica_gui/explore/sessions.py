"""Saving and opening sessions, and seeing that no work is lost unnoticed."""

import math
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog

from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.explore.session import PinnedRun, Session, fingerprints, open_session, save_session
from nsica.explore.unsaved import Changes, changes
from nsica.files import FileInput
from nsica_gui.asking import Role, ask, ask_for_path, attempt, usual_folder
from nsica_gui.explore.desk import Desk, Layout, computed_seconds
from nsica_gui.outcome import Failure
from nsica_gui.waiting import wait_for
from nsica_gui.window import Window
from nsica_gui.worker import Task

KIND = "nsica sessions and lessons"
RECEIPT_MILLISECONDS = 5000


class Sessions(QObject):
    lesson_opened = Signal(Session)

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._model = window, window.model
        self.desk = Desk(window)
        self.path: Path | None = None
        """Where Save writes. Opening another input unties the window from that file."""
        self._safe = self._safe_before = self._model.experiment
        self._safe_desk: tuple[str, tuple[PinnedRun, ...]] = ("", ())
        self._left_behind: Experiment | None = None
        self._is_leaving = False  # the desk is about to go too, not just the experiment
        self._span: tuple[float, float] | None = None
        self._checking: Task | None = None

        add, keys = window.menus.add, QKeySequence.StandardKey
        add("File/session", "Open a s&ession…", self.choose)
        add("File/session", "&Save session", self.save, keys.Save)
        add("File/session", "Save session &as…", self.save_as, "Ctrl+Shift+S")
        window.openers[".toml"] = self.open
        window.guards.append(self._guard)
        window.installEventFilter(self)
        self._model.opened.connect(self._on_opened)
        self._model.failed.connect(self._on_failed)
        self._model.outcome_changed.connect(self._restore_span)
        self._model.experiment_changed.connect(self._mark_title)
        self.desk.changed.connect(self._mark_title)

    @property
    def has_changes(self) -> bool:
        """Whether the user has worked on the experiment since it was opened or saved."""
        return bool(self._changes().all)

    def choose(self) -> None:
        title, kinds = "Open a session or a lesson", f"{KIND} (*.toml);;All files (*)"
        folder = usual_folder(self._window) if self.path is None else self.path.parent
        name, _ = QFileDialog.getOpenFileName(self._window, title, str(folder), kinds)
        if name:
            attempt(self._window, partial(self.open, Path(name)))

    def open(self, path: Path) -> None:
        session = open_session(path)
        Layout.from_table(session.layout)  # a mistake must be refused before anything is replaced
        self._take_up(session, path.absolute(), session)

    def save(self) -> None:
        attempt(self._window, partial(self._write, self.path))

    def save_as(self) -> None:
        attempt(self._window, partial(self._write, None))

    def regard_as_safe(self) -> None:
        """The experiment as it stands is not the user's work, so it need not be saved."""
        self._safe = self._model.experiment
        self._mark_title()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self._is_leaving = True
        return False

    def _changes(self) -> Changes:
        experiment = self._model.experiment
        if self._model.is_live:
            return Changes([], [])  # a take has a guard of its own
        found = changes(experiment, self._safe)
        if self.path is not None and experiment != self._safe:
            return Changes(found.all or ["the method"], [])
        return found

    def _unsaved(self) -> list[str]:
        notes, pins = self._safe_desk
        desk = {
            "notes": self.desk.text != notes and (self.path or self.desk.text.strip()),
            "pinned runs": self.desk.pins != pins and (self.path or self.desk.pins),
        }
        return [*self._changes().all, *(name for name, is_new in desk.items() if is_new)]

    def _guard(self) -> bool:
        """Trying another input asks only about what took effort. A few settings get a way back."""
        is_leaving, self._is_leaving = self._is_leaving, False
        found, experiment = self._changes(), self._model.experiment
        is_pinned = any(pin.experiment == experiment for pin in self.desk.pins)
        unsaved = self._unsaved() if is_leaving else [] if is_pinned else found.laborious
        self._left_behind = experiment if found.slight and not (unsaved or is_pinned) else None
        return not unsaved or attempt(self._window, partial(self._offer_to_save, unsaved))

    def _offer_to_save(self, unsaved: list[str]) -> None:
        question = f"Save the session first?\n\nNot saved yet: {', '.join(unsaved)}."
        choices = {"Save": Role.AcceptRole, "Discard": Role.DestructiveRole}
        if ask(self._window, question, choices) == "Save":
            self._write(self.path)

    def _on_opened(self) -> None:
        banners = self._window.banners
        for key in ("session", "audio", "pins"):
            banners.clear(key)
        left, self._left_behind = self._left_behind, None
        if left is not None:
            text = f"The changes that you made on “{left.input.title}” were left behind."
            banners.post("session", text, "note", {"Go back": partial(self._go_back, left)})
        self.path, self._span, self._checking, self._safe_before = None, None, None, self._safe
        self.regard_as_safe()

    def _go_back(self, experiment: Experiment) -> None:
        safe = self._safe_before
        if self._window.may_replace():
            self._model.open(experiment)
            self._safe = safe
            self._mark_title()

    def _on_failed(self, failure: Failure) -> None:
        """What could not be opened has given way to the run before, which is not in its file."""
        if failure.experiment == self._safe != self._model.experiment:
            self.path, self._safe = None, self._safe_before
            self._window.banners.clear("session")
            self._mark_title()

    def _mark_title(self) -> None:
        self._window.setWindowModified(bool(self._unsaved()))

    def _write(self, path: Path | None) -> None:
        window, model = self._window, self._model
        if model.is_live:
            raise InputError("A session names its audio, which is in no file. Save the take first.")
        if path is None:
            source = model.experiment.input
            stem = source.paths[0].stem if isinstance(source, FileInput) else "session"
            name = str(self.path or f"{stem}.toml")
            path = ask_for_path(window, "Save the session", name, {".toml": KIND})
        session = Session(
            experiment=model.experiment,
            cursor=model.cursor,
            computed=computed_seconds(model.outcome),
            notes=self.desk.text,
            pins=self.desk.pins,
            layout=Layout.of(window).table(),
        )
        wait_for(window, "Reading the audio", lambda progress: fingerprints(session))
        save_session(session, path, overwrite=True)
        self.path, self._safe_desk = path, (session.notes, session.pins)
        self.regard_as_safe()
        window.banners.clear("error")
        has_live_pin = any(pin.outcome.material.is_live for pin in model.overlays.pins)
        remark = ", without the pinned runs of a live take" if has_live_pin else ""
        window.banners.post("session", f"Saved the session as {path}{remark}.")
        banner = window.banners.shown["session"]
        if not has_live_pin:
            QTimer.singleShot(RECEIPT_MILLISECONDS, banner, banner.dismiss.click)

    def _take_up(self, session: Session, path: Path, as_saved: Session) -> None:
        """`session` differs from `as_saved` once the user has located its audio."""
        window = self._window
        if missing := session.missing_audio():
            self._offer_to_locate(missing[0], session, path, as_saved)
            return
        brings_desk = session.lesson is None or bool(session.notes or session.pins)
        self._is_leaving = brings_desk
        is_allowed, self._is_leaving = window.may_replace(), False
        if not is_allowed:
            return
        if brings_desk:
            self.desk.replace(session.notes, session.pins)
            self._safe_desk = self.desk.text, as_saved.pins
        if session.lesson is not None:
            self.lesson_opened.emit(session)
        else:
            self._resume(session, Layout.from_table(session.layout))
            self.path, self._safe = path, as_saved.experiment
        self._mark_title()
        self._checking = Task(lambda progress: session.changed_audio(), self)
        self._checking.succeeded.connect(self._report_changed_audio)
        self._checking.launch()

    def _resume(self, session: Session, layout: Layout) -> None:
        window, model = self._window, self._model
        model.open(session.experiment, at=None if session.cursor is None else 0.0)
        if session.cursor is not None:
            model.compute_all(math.inf if session.computed is None else session.computed)
            model.seek(session.cursor)
        if session.layout:
            window.restore_layout(layout.docks, layout.panels)
        if session.notes and not layout.docks:
            window.docks["notes"].set_open()
        self._span = layout.span
        self._restore_span()

    def _restore_span(self) -> None:
        if self._span is not None and self._model.outcome is not None:
            span, self._span = self._span, None
            self._window.timeline.set_span(*span)

    def _report_changed_audio(self, sentences: list[str]) -> None:
        if sentences and self.sender() is self._checking:
            self._window.banners.post("audio", "\n".join(sentences), "warning")

    def _offer_to_locate(self, lost: Path, session: Session, path: Path, as_saved: Session) -> None:
        def locate() -> None:
            title = f"Where is {lost.name} now?"
            found, _ = QFileDialog.getOpenFileName(self._window, title, str(path.parent))
            if found:
                self._take_up(session.relocate(lost, Path(found)), path, as_saved)

        actions = {"Locate…": partial(attempt, self._window, locate)}
        unpinned = session.model_copy(update={"pins": ()})
        if not unpinned.missing_audio():
            go_on = partial(self._take_up, unpinned, path, as_saved)
            actions["Open without pinned runs"] = partial(attempt, self._window, go_on)
        text = f"{path.name} needs the audio file {lost}, which is not there."
        self._window.banners.post("error", text, "error", actions)
