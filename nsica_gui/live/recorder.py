"""Starts and stops capture, feeds the take to the model, and sees that it is never lost."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtMultimedia import QMediaDevices
from PySide6.QtWidgets import QBoxLayout

from nsica.diagnose.checkup import Checkup, check
from nsica.display.narration import clock, moment
from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.export import write_recording
from nsica.files import FileInput
from nsica.limits import MAX_OUTPUTS
from nsica.methods import ROOM_METHOD
from nsica.recording import Recording
from nsica_gui.asking import Role, ask, ask_for_path, attempt
from nsica_gui.live import microphone
from nsica_gui.live.strip import Strip
from nsica_gui.waiting import wait_for
from nsica_gui.window import Window
from nsica_gui.worker import Task

FEED_MILLISECONDS = 50
BEHIND_SECONDS = 2.0
CHECK_SECONDS = 3.0
"""After this much of a take, dead or copied channels are reported."""
SOUND_KINDS = {".wav": "WAV sound", ".flac": "FLAC sound"}


class Recorder(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._model, self._banners = window, window.model, window.banners
        self.capture: microphone.Capture | None = None
        self.take: Recording | None = None
        """The latest take, until it is saved or the next one begins."""
        self._is_given_up = False
        self._fed = 0  # samples of this capture that the model has
        self._lag_told = 0

        self.strip = Strip()
        centre = window.centralWidget()
        column = centre.layout() if centre else None
        assert isinstance(column, QBoxLayout)
        column.insertWidget(0, self.strip)
        self.strip.record.clicked.connect(self.toggle)
        self.strip.save.clicked.connect(self.save)
        window.menus.add("File/open", "&Record or stop", self.toggle, "Ctrl+Shift+R")
        self._save = window.menus.add("File/export", "Save the ta&ke…", self.save)
        self._timer = QTimer(self, interval=FEED_MILLISECONDS)
        self._timer.timeout.connect(self._tick)
        QMediaDevices(self).audioInputsChanged.connect(self._list_devices)
        self._model.experiment_changed.connect(self._on_experiment)
        window.guards.append(self._may_let_go)
        self._refresh()

    def show(self) -> None:
        self.strip.show()
        self._list_devices()

    def toggle(self) -> None:
        if self.capture is not None:
            self.stop()
        elif microphone.permission() == Qt.PermissionStatus.Undetermined:
            microphone.request_permission(self, self._start_if_allowed)
        else:
            self._start_if_allowed()

    def stop(self, why: str = "") -> None:
        capture = self.capture
        if capture is None:
            return
        self._timer.stop()
        capture.cancel()
        capture.wait()
        self.capture = None
        self._feed(capture)
        self._banners.clear("live")
        self._banners.clear("lag")
        if self.take is not None and self._model.is_live:
            self._model.grow(self.take, is_growing=False)
        if why := why or capture.fault:
            has_sound = self.take is not None and len(capture.samples)
            kept = f" The {moment(len(capture.samples) / capture.rate)} captured are kept."
            self._banners.post("live", why + (kept if has_sound else ""), "error")
        self.strip.meters.rest(capture.channels)
        self._refresh()

    def save(self) -> bool:
        """Write the take to a file, which from then on is the input."""
        return attempt(self._window, self._write)

    def _start_if_allowed(self, *_: object) -> None:
        self.strip.show()
        self._banners.clear("live")
        try:
            if microphone.permission() != Qt.PermissionStatus.Granted:
                raise InputError(f"nsica may not listen. {microphone.PERMISSION_ADVICE}.")
            if self.strip.devices.currentData() is None:
                raise InputError("This computer has no sound input. Plug one in, then record.")
            capture = microphone.Capture(self.strip.devices.currentData())
        except InputError as error:
            self._banners.post("live", str(error), "error")
            return
        if self._window.may_replace():
            self._window.listening.player.pause()
            self.capture, self._fed, self._lag_told = capture, 0, 0
            self.strip.meters.rest(capture.channels)
            capture.launch()
            self._timer.start()
            self._refresh()

    def _tick(self) -> None:
        capture = self.capture
        assert capture is not None
        if capture.isFinished():
            self.stop()
            return
        self._feed(capture)
        self._tell_of_lag()
        self.strip.state.setText(f"● Recording  {clock(self._fed / capture.rate, 0)}")

    def _feed(self, capture: microphone.Capture) -> None:
        """The run on show is replaced only when the first sound has really arrived."""
        samples, before = capture.samples.array, self._fed
        if len(samples) == before:
            return
        self._fed = len(samples)
        self.strip.meters.hear(samples[before:], capture.rate)
        if before and self.take is not None:
            self.take = replace(self.take, samples=samples)
            self._model.grow(self.take)
        else:
            title = time.strftime("Take %Y-%m-%d %H.%M.%S")
            names = tuple(f"x{n + 1}" for n in range(capture.channels))
            self.take, self._is_given_up = Recording(samples, capture.rate, names, title), False
            # The count is named, because the first moment of a take says nothing about it.
            settings = {"n_sources": min(capture.channels, MAX_OUTPUTS)}
            unsaved = FileInput(paths=(Path(f"{title}.wav"),))
            experiment = Experiment(input=unsaved, method=ROOM_METHOD, settings=settings)
            self._model.open_live(experiment, self.take)
        if before < CHECK_SECONDS * capture.rate <= len(samples):
            task = Task(partial(check, self.take), self)
            task.succeeded.connect(self._tell_of_channels)
            task.launch()

    def _tell_of_channels(self, checkup: Checkup) -> None:
        faults = [f.message for f in checkup.findings if f.kind in ("silent-channel", "low-rank")]
        if not checkup.independent_channels:
            faults = [f"Only silence arrives. Unmute the input. {microphone.PERMISSION_ADVICE}."]
        if faults and self.capture is not None:
            self._banners.post("live", "\n".join(faults), "warning")

    def _tell_of_lag(self) -> None:
        if self.take is None or not self._fed:
            return
        outcome, lag = self._model.outcome, self.take.seconds
        if outcome is not None:
            lag -= (outcome.view.frames + 1) * outcome.view.frame_seconds
        is_behind = lag > (BEHIND_SECONDS / 2 if self._lag_told else BEHIND_SECONDS)
        told = round(lag) if is_behind else 0
        if told == self._lag_told:
            return
        self._lag_told = told
        self._banners.clear("lag")
        if told:
            who = "The method is" if self._model.is_running else "The run is paused,"
            text = f"{who} {told} s behind the microphone. No sound is dropped: it waits its turn."
            self._banners.post("lag", text, "warning")

    def _list_devices(self) -> None:
        chooser, devices = self.strip.devices, microphone.inputs()
        names = [device.id() for device in devices]
        if self.capture is not None and self.capture.device.id() not in names:
            # A sound server would carry on with another device, without a word.
            self.stop(self.capture.unplugged)
        chosen = chooser.currentData()
        chooser.clear()
        for device in devices:
            count = microphone.channels_of(device)
            kind = "mono" if count < 2 else f"{count} channels"
            chooser.addItem(f"{device.description()} ({kind})", device)
        chooser.setCurrentIndex(names.index(chosen.id()) if chosen and chosen.id() in names else 0)

    def _write(self) -> None:
        self.stop()
        take, model = self.take, self._model
        if take is None:
            return
        path = ask_for_path(self._window, "Save the take", f"{take.title}.wav", SOUND_KINDS)
        wait_for(self._window, f"Writing {path.name}", partial(write_recording, take, path, True))
        self.take = None
        self._banners.clear("live")
        if model.is_live:
            saved = model.experiment.model_copy(update={"input": FileInput(paths=(path,))})
            model.revise(saved, continues=True)
        self._refresh()

    def _may_let_go(self) -> bool:
        def settle() -> None:
            question = "The live take is not saved. Save it before it is lost?"
            answers = {"Save…": Role.AcceptRole, "Discard": Role.DestructiveRole}
            if ask(self._window, question, answers) == "Save…":
                self._write()

        if self._is_unsaved and not attempt(self._window, settle):
            return False
        self.stop()
        self._is_given_up = True
        self._refresh()
        return True

    @property
    def _is_unsaved(self) -> bool:
        """A take that was given up is back in use if what was to replace it fails to open."""
        return self.take is not None and (self._model.is_live or not self._is_given_up)

    def _on_experiment(self) -> None:
        if self.capture is not None and self._fed and not self._model.is_live:
            self.stop("Capture stopped, because the take is no longer the input.")
        self._refresh()

    def _refresh(self) -> None:
        is_capturing, take = self.capture is not None, self.take if self._is_unsaved else None
        self.strip.show_mode(is_capturing, take is not None)
        self._save.setEnabled(take is not None)
        idle = f"Take of {moment(take.seconds)}, not saved" if take else "Not recording"
        self.strip.state.setText("● Recording" if is_capturing else idle)
