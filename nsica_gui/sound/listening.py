"""Which tracks are heard: solo, mute, and whose outputs."""

from typing import Literal

from PySide6.QtCore import QObject, Signal

from nsica.display.pyramid import Waveforms
from nsica.display.sound import Sound
from nsica_gui.model import Workbench
from nsica_gui.outcome import Outcome
from nsica_gui.sound.player import Player

Group = Literal["sources", "mixtures", "outputs"]
GROUPS: tuple[Group, ...] = ("sources", "mixtures", "outputs")
LETTERS = {"sources": "s", "mixtures": "x", "outputs": "y"}
AHEAD_SECONDS = 20.0
"""Outputs are computed this far ahead of the playhead, wherever the cursor is."""


def waveforms_of(outcome: Outcome, group: Group) -> Waveforms | None:
    material = outcome.material
    return {"sources": material.sources, "mixtures": material.mixtures}.get(group, outcome.outputs)


def track_names(outcome: Outcome, group: Group) -> tuple[str, ...]:
    if group == "mixtures":
        return outcome.recording.names
    waveforms = waveforms_of(outcome, group)
    return tuple(f"{LETTERS[group]}{n + 1}" for n in range(waveforms.channels if waveforms else 0))


class Listening(QObject):
    """Keeps the player supplied while the run grows or is replaced."""

    changed = Signal()

    def __init__(self, model: Workbench) -> None:
        super().__init__(model)
        self.player = Player(self)
        self.group: Group = "outputs"
        self.solo: int | None = 0
        """The one track heard, or None for all of the group that are not muted."""
        self.muted: set[tuple[Group, int]] = set()
        self.other: Outcome | None = None
        """A run whose outputs are heard in place of the current run's."""
        self._guest: tuple[Sound, str] | None = None
        self._model = model
        model.opened.connect(self._forget)
        model.outcome_changed.connect(self._supply)
        model.overlays.changed.connect(self._drop_removed_run)
        self.player.changed.connect(self.changed)
        self.player.moved.connect(self._compute_ahead)

    @property
    def name(self) -> str:
        """What is heard, or would be."""
        if self._guest is not None:
            return self._guest[1]
        names = track_names(self._model.outcome, self.group) if self._model.outcome else ()
        if self.solo is None or not names:
            return f"all {self.group}"
        return names[min(self.solo, len(names) - 1)]

    def is_hearing(self, group: Group, solo: int | None) -> bool:
        is_chosen = self._guest is None and (group, solo) == (self.group, self.solo)
        return self.player.is_playing and is_chosen

    def play(self, group: Group, solo: int | None = None) -> None:
        """Switch to a track, or to a whole group, without losing the place."""
        self.group, self.solo, self._guest = group, solo, None
        self.resume()

    def play_sound(self, sound: Sound, name: str) -> None:
        """Switch to any other sound, such as `Sound.of_samples(samples, rate)`."""
        self._guest = sound, name
        self.resume()

    def loop_output(self, output: int, start: float, end: float) -> None:
        """Repeat one output of the current run from `start` to `end`, in seconds."""
        self.player.set_loop((max(0.0, start), end))
        self.player.seek(start)
        self.other = None
        self.play("outputs", output)

    def toggle(self, group: Group, solo: int | None) -> None:
        if self.is_hearing(group, solo):
            self.player.pause()
        else:
            self.play(group, solo)

    def resume(self) -> None:
        sound = self._sound()
        if sound is not None:
            self.player.play(sound)
        self.changed.emit()

    def toggle_mute(self, group: Group, track: int) -> None:
        self.muted ^= {(group, track)}
        self._supply()
        self.changed.emit()

    def hear_run(self, other: Outcome | None) -> None:
        """Take the outputs from a pinned run or the ghost; None returns to the current run."""
        self.other = other
        self.play("outputs", self.solo if self.group == "outputs" else 0)

    def _compute_ahead(self) -> None:
        if self.is_hearing("outputs", self.solo) and self.other is None:
            self._model.compute_all(until=self.player.seconds + AHEAD_SECONDS)

    def _drop_removed_run(self) -> None:
        overlays = self._model.overlays
        if self.other not in (None, overlays.ghost, *(pin.outcome for pin in overlays.pins)):
            self.other = None
            self._supply()
            self.changed.emit()

    def _forget(self) -> None:
        self.player.pause()
        self.player.set_loop(None)
        self.player.seek(0)
        self.group, self.solo, self.muted, self.other, self._guest = "outputs", 0, set(), None, None
        self.changed.emit()

    def _supply(self) -> None:
        if self.player.is_playing:
            sound = self._sound()
            if sound is None:
                self.player.pause()
            else:
                self.player.play(sound)

    def _sound(self) -> Sound | None:
        current = self._model.outcome
        if self._guest is not None:
            return self._guest[0]
        waveforms = None if current is None else waveforms_of(current, self.group)
        if current is None or waveforms is None:
            return None
        count = waveforms.channels
        chosen = range(count) if self.solo is None else [min(self.solo, count - 1)]
        tracks = [track for track in chosen if (self.group, track) not in self.muted]
        if self.group != "outputs":
            return Sound.of(waveforms, tracks, not current.material.is_growing)
        if self.other is None:
            return Sound.of(waveforms, tracks, current.is_finished)
        # Two runs may order their outputs differently; a hue stands for the same source in both.
        hues = {current.hues[track] for track in tracks}
        same = [m for m, hue in enumerate(self.other.hues) if hue in hues]
        return Sound.of(self.other.outputs, same or tracks)
