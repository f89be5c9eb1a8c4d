"""What the window has to say: the status sentence, slow work, and why something failed."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from nsica.display.narration import narrate
from nsica.methods import REGISTRY
from nsica_gui.model import COMPILING
from nsica_gui.widgets import label, push_button
from nsica_gui.window import Window

BEFORE_FIRST = "Before the first frame. Space runs; the right arrow steps."
GRACE_MILLISECONDS = 200
"""Work that is over this soon is not announced."""


def install(window: Window) -> None:
    window.setStatusBar(Status(window))


class Status(QStatusBar):
    def __init__(self, window: Window) -> None:
        super().__init__(sizeGripEnabled=False)
        model = self._model = window.model
        self.sentence = label()
        self.sentence.setAccessibleName("Status")
        self.sentence.setContentsMargins(8, 2, 0, 2)
        self.sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.badge = label(role="muted")
        self.badge.setContentsMargins(0, 0, 8, 0)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName("Progress")
        self.progress.setFixedSize(160, 10)
        self.cancel = push_button("Cancel", model.cancel)
        self.cancel.setShortcut("Esc")
        self.cancel.setFixedHeight(self.sentence.sizeHint().height() + 2)
        self.setContentsMargins(0, 0, 8, 0)
        self.addWidget(self.sentence, 1)
        for widget in (self.badge, self.progress, self.cancel):
            self.addPermanentWidget(widget)

        self._grace = QTimer(self, singleShot=True, interval=GRACE_MILLISECONDS)
        self._grace.timeout.connect(self._refresh)
        self._was_busy = False
        for signal in (model.outcome_changed, model.cursor_changed, model.activity_changed):
            signal.connect(self._refresh)
        model.transport_changed.connect(self._refresh)
        model.experiment_changed.connect(lambda: window.banners.clear("error"))
        model.failed.connect(lambda failure: window.show_error(failure.error))
        self._refresh()

    def _refresh(self) -> None:
        model, outcome, activity = self._model, self._model.outcome, self._model.activity
        if activity is not None and not self._was_busy:
            self._grace.start()
        self._was_busy = activity is not None
        if self._grace.isActive() and outcome is not None:
            activity = None
        self.progress.setVisible(activity is not None)
        self.cancel.setVisible(activity is not None and activity is not COMPILING)
        if activity is not None:
            self.progress.setRange(0, 0 if activity.share is None else 1000)
            self.progress.setValue(round(1000 * (activity.share or 0)))
            self.sentence.setText(f"{activity.text}…")
        elif outcome is None:
            waiting = "Nothing is open. Choose a scene, or drop a recording here."
            self.sentence.setText("Opening…" if model.is_running else waiting)
        elif model.cursor < 0:
            self.sentence.setText("Starting…" if model.is_moving else BEFORE_FIRST)
        else:
            self.sentence.setText(narrate(outcome.view, model.cursor))
        is_batch = outcome is not None and REGISTRY[outcome.plan.method].batch
        self.badge.setText("Batch method: it has seen the whole recording" if is_batch else "")
