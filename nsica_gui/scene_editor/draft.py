"""The scene as it is being edited: what is selected, a drag under way, and the way back."""

from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from nsica.errors import InputError
from nsica.scenes import Scene
from nsica_gui.fields import DRAG_MILLISECONDS
from nsica_gui.model import Workbench
from nsica_gui.outcome import Failure

MOST_UNDONE = 500


class Draft(QObject):
    """Every change of the scene is a step to undo, whoever made it. A whole drag is one step."""

    changed = Signal()
    refused = Signal(Exception)

    def __init__(self, model: Workbench) -> None:
        super().__init__(model)
        self.model = model
        self._past: deque[Scene] = deque(maxlen=MOST_UNDONE)
        self._future: list[Scene] = []
        self._running = self._scene_in_model()
        self._dragged: Scene | None = None
        self._has_sent = False  # in this drag
        self._is_new_step = True
        self._held_time: float | None = None  # while a rerun makes its way back to the cursor
        self._source = self._part = 0
        self._pause = QTimer(self, singleShot=True, interval=DRAG_MILLISECONDS)
        self._pause.timeout.connect(self._follow)
        model.outcome_changed.connect(self._on_outcome)
        model.experiment_changed.connect(self._on_experiment)
        model.opened.connect(self._on_opened)
        model.failed.connect(self._on_failed)

    @property
    def scene(self) -> Scene | None:
        """None while the input is a recording. In a drag it is ahead of the run."""
        return self._dragged or self._running

    @property
    def source(self) -> int:
        return min(self._source, len(self.scene.sources) - 1) if self.scene else 0

    @property
    def part(self) -> int | None:
        """None if the selected source never plays."""
        parts = self.scene.sources[self.source].parts if self.scene else ()
        return min(self._part, len(parts) - 1) if parts else None

    @property
    def time(self) -> float:
        """The moment whose columns and seats are shown and edited: the cursor's."""
        seconds = self.model.cursor_seconds if self._held_time is None else self._held_time
        return min(seconds, self.scene.seconds) if self.scene else 0.0

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def select(self, source: int, part: int | None = None) -> None:
        """With no `part`, another source's first is taken."""
        is_same = part is None and source == self.source
        self._source, self._part = source, self._part if is_same else part or 0
        self.changed.emit()

    def edit(
        self, change: Callable[..., Scene], *arguments: Any, continues: bool = False, **values: Any
    ) -> None:
        """Run `change(scene, *arguments, **values)`, or say why that cannot be done."""
        if self.scene is None:
            return
        try:
            edited = change(self.scene, *arguments, **values)
        except InputError as error:
            self.refused.emit(error)
            self.changed.emit()  # so that a form goes back to the value that holds
        else:
            self._run(edited, is_new_step=not continues, continues=continues)

    def drag(self, scene: Scene) -> None:
        """Show `scene` at once, and let the run follow at a pace that it can keep."""
        self._dragged = scene
        self.changed.emit()
        self._follow()

    def release(self) -> None:
        self._send_dragged()
        self._pause.stop()
        self._dragged, self._has_sent = None, False
        self.changed.emit()

    def undo(self) -> None:
        if self._past and self._running and not self._dragged:
            self._future.append(self._running)
            self._run(self._past.pop(), is_new_step=False)

    def redo(self) -> None:
        if self._future and self._running and not self._dragged:
            self._past.append(self._running)
            self._run(self._future.pop(), is_new_step=False)

    def _follow(self) -> None:
        """A run that was dropped before it was shown would leave a long drag with no answer."""
        outcome = self.model.outcome
        is_answered = outcome is not None and outcome.experiment == self.model.experiment
        if not self._pause.isActive() and (is_answered or not self._has_sent):
            self._send_dragged()

    def _send_dragged(self) -> None:
        if self._dragged is not None and self._dragged != self._running:
            continues, self._has_sent = self._has_sent, True
            self._run(self._dragged, is_new_step=not continues, continues=continues)
            self._pause.start()

    def _run(self, scene: Scene, is_new_step: bool, continues: bool = False) -> None:
        if scene == self._running:
            return
        self._is_new_step = is_new_step
        self._held_time = None if self.model.is_running else self.time
        experiment = self.model.experiment.model_copy(update={"input": scene})
        self.model.revise(experiment, continues=continues)
        self._is_new_step = True

    def _scene_in_model(self) -> Scene | None:
        source = self.model.experiment.input
        return source if isinstance(source, Scene) and not self.model.is_live else None

    def _on_experiment(self) -> None:
        before, self._running = self._running, self._scene_in_model()
        if before != self._running:
            if self._is_new_step and before is not None:
                self._past.append(before)
                self._future.clear()
            self.changed.emit()

    def _on_outcome(self) -> None:
        outcome, held = self.model.outcome, self._held_time
        if outcome is not None and outcome.experiment == self.model.experiment:
            if held is not None and (outcome.is_finished or outcome.seconds >= held):
                self._held_time = None
            self._follow()

    def _on_opened(self) -> None:
        self._past.clear()
        self._future.clear()
        self._dragged = self._held_time = None
        self.select(0, 0)

    def _on_failed(self, failure: Failure) -> None:
        """The model has gone back to the last good scene, so the bad one is no step."""
        self._held_time = None
        for needless in (failure.experiment.input, self._running):
            if self._past and self._past[-1] == needless:
                self._past.pop()
        self.changed.emit()
