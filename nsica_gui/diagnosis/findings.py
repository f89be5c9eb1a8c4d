"""What the check of a recording found, and the way from there to who was active when."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from nsica.diagnose.checkup import Finding
from nsica.files import FileInput
from nsica.methods import ROOM_METHOD
from nsica.planning import LOWEST_SOUND_RATE
from nsica_gui.outcome import Outcome
from nsica_gui.window import Window

PANELS = ("outputs", "activity", "surprise", "movement", "width")
ROOM_PANELS = ("outputs", "activity", "spectrogram", "paths", "surprise")
"""A room has delays in place of columns."""
MOST_LINES = 3
HEALTHY = "The check found nothing that stands in the way of separation."
OFFER = "Diagnose shows who was active when, and how far to trust it."


def install(window: Window) -> None:
    Findings(window)


class Findings(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._said: object = None
        window.add_dock("events", "Events", self._build_events)
        window.menus.add("View/docks", "&Diagnose", self.diagnose, "D").setToolTip(OFFER)
        window.menus.add("File/open", "C&heck the recording", self._repeat)
        window.model.opened.connect(self._forget)
        window.model.outcome_changed.connect(self._refresh)

    def diagnose(self) -> None:
        window, outcome = self._window, self._window.model.outcome
        docks = ["events"] if window.docks["settings"].isHidden() else ["settings", "events"]
        is_room = outcome is not None and outcome.plan.method == ROOM_METHOD
        window.show_only(docks, ROOM_PANELS if is_room else PANELS)
        window.model.compute_all()
        if outcome is not None and "findings" in window.banners.shown:
            self._report(outcome)

    def _build_events(self) -> QWidget:
        from nsica_gui.diagnosis.event_list import EventList

        return EventList(self._window)

    def _forget(self) -> None:
        self._said = None
        self._window.banners.clear("findings")

    def _refresh(self) -> None:
        """Speak once for each recording, so that a dismissed banner stays away in reruns."""
        outcome = self._window.model.outcome
        if outcome is None or outcome.material.is_growing:
            return
        recording, findings = outcome.recording, outcome.material.checkup.findings
        is_file, reason = isinstance(outcome.experiment.input, FileInput), outcome.plan.reason
        check = findings, recording.notes, recording.truth is None, _needs_room(outcome)
        news = reason, is_file and check
        if news == self._said:
            return
        self._said = news
        self._window.banners.clear("findings")
        if is_file:
            self._report(outcome)
        elif reason:
            self._window.banners.post("findings", reason)

    def _repeat(self) -> None:
        outcome = self._window.model.outcome
        if outcome is not None and not outcome.material.is_growing:
            self._report(outcome, HEALTHY)

    def _report(self, outcome: Outcome, if_healthy: str = "") -> None:
        findings, banners = outcome.material.checkup.findings, self._window.banners
        is_offered = outcome.recording.truth is None and self._window.docks["events"].isHidden()
        if is_offered:
            if_healthy = f"{HEALTHY} {OFFER}"
        messages = [_in_context(finding, outcome) for finding in findings] or [if_healthy]
        lines = [line for line in (*messages, *outcome.recording.notes) if line]
        if not lines:
            banners.clear("findings")
            return
        actions: dict[str, Callable[[], object]] = {}
        if _needs_room(outcome):
            actions[f"Use {ROOM_METHOD}"] = self._use_room_method
        if len(lines) > MOST_LINES:
            actions[f"Show all {len(lines)}"] = partial(self._show_all, lines)
        if is_offered and outcome.material.checkup.independent_channels > 1:
            actions["Diagnose"] = self.diagnose
        handled = {"dc-offset", "delay"} if outcome.plan.method == ROOM_METHOD else {"dc-offset"}
        is_serious = any(finding.kind not in handled for finding in findings)
        text = "\n".join(lines[:MOST_LINES])
        banners.post("findings", text, "warning" if is_serious else "note", actions)

    def _use_room_method(self) -> None:
        model = self._window.model
        model.revise(model.experiment.with_method(ROOM_METHOD))

    def _show_all(self, lines: list[str]) -> None:
        box = QMessageBox(self._window, textFormat=Qt.TextFormat.PlainText)
        box.setWindowTitle("The check of the recording")
        box.setText("\n\n".join(lines[: 3 * MOST_LINES]))
        box.setDetailedText("\n".join(lines[3 * MOST_LINES :]))
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()


def _in_context(finding: Finding, outcome: Outcome) -> str:
    """The advice to use the room method gives way once that is running."""
    if finding.kind != "delay" or outcome.plan.method != ROOM_METHOD:
        return finding.message
    fact, _, _ = finding.message.partition(" Methods that assume")
    how = "was chosen for that reason" if outcome.plan.reason else "models that"
    return f"{fact} {outcome.title} {how}."


def _needs_room(outcome: Outcome) -> bool:
    has_delay = any(finding.kind == "delay" for finding in outcome.material.checkup.findings)
    is_sound = outcome.recording.rate >= LOWEST_SOUND_RATE
    return has_delay and is_sound and outcome.plan.method != ROOM_METHOD
