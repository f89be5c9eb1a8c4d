"""Plays one sound at a time, and keeps its place when the sound is swapped."""

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from nsica.display.sound import Sound, Tape

if TYPE_CHECKING:
    from nsica_gui.sound.speaker import Speaker

WHOLE = (0.0, math.inf)
RUN_OUT_SECONDS = 0.15
"""Silence played after the end, since the system holds more than its buffer admits to."""


class Player(QObject):
    changed = Signal()
    moved = Signal()
    silenced = Signal(str)
    """Why nothing can be heard."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.seconds = 0.0
        self.loop: tuple[float, float] | None = None
        self._speaker: Speaker | None = None
        self._tape: Tape | None = None
        self._timer = QTimer(self, interval=25, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._feed)

    @property
    def is_playing(self) -> bool:
        return self._tape is not None

    def play(self, sound: Sound) -> None:
        """Play on from where the playhead is."""
        if self._tape is not None and self._tape.rate == sound.waveforms.rate:
            self._tape.sound = sound
            return
        if sound.is_complete and self.seconds >= sound.waveforms.seconds:
            self.seconds = 0.0
        self._close()
        try:
            from nsica_gui.sound.speaker import Speaker

            self._speaker = Speaker()
        except ImportError as error:
            self.silenced.emit(f"No sound: a system library for it is missing ({error}).")
        except OSError as error:
            self.silenced.emit(f"No sound: {error}.")
        else:
            self._tape = Tape(sound, self.seconds, self._speaker.rate)
            self._timer.start()
            self._feed()
        self.changed.emit()

    def pause(self) -> None:
        if self.is_playing:
            self._close()
            self.changed.emit()

    def seek(self, seconds: float) -> None:
        self.seconds = max(0.0, seconds)
        if self._tape is not None and self._speaker is not None:
            self._tape = Tape(self._tape.sound, self.seconds, self._speaker.rate)
        self.moved.emit()

    def set_loop(self, loop: tuple[float, float] | None) -> None:
        """Repeat from one time to another, in seconds; or `WHOLE`; or None for no loop."""
        self.loop = loop
        if loop is not None and not loop[0] <= self.seconds < loop[1]:
            self.seek(loop[0])
        self.changed.emit()

    def _close(self) -> None:
        self._timer.stop()
        if self._speaker is not None:
            self._speaker.close()
        self._speaker = self._tape = None

    def _feed(self) -> None:
        speaker, tape = self._speaker, self._tape
        assert speaker is not None and tape is not None
        if speaker.is_lost:
            self.pause()
            self.silenced.emit("No sound: the output was unplugged. Play again to use another.")
            return
        tape.loop = self.loop
        speaker.write(tape.read(speaker.room))
        heard, end = tape.seconds(speaker.queued), tape.sound.waveforms.seconds
        self.seconds = min(heard, end) if tape.sound.is_complete else heard
        if tape.sound.is_complete and heard > end + RUN_OUT_SECONDS:
            self.seconds = 0.0
            self.pause()
        self.moved.emit()
