"""The forms of the scene editor. All that can be dragged can also be typed here."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QVBoxLayout, QWidget

from nsica.scenes import SOUNDS, Motion, Part, Room, Scene, Seat, Source, editing
from nsica.scenes.jumps import jump_times, remove_jump, seat_at
from nsica.scenes.sounds import PITCHED
from nsica.settings import Model, declarations, setting
from nsica_gui.combo_box import ComboBox
from nsica_gui.form import SettingsForm
from nsica_gui.geometry.choices import PairChooser
from nsica_gui.scene_editor.compass import pointing
from nsica_gui.scene_editor.draft import Draft
from nsica_gui.widgets import label, named, push_button, tooltip

OWN_FILE = "Your own file…"
SHAPING = {"circling": ("turn",), "swaying": ("swing", "period")}


class Placement(Model):
    """What the lanes and the compass set by dragging."""

    start: float = setting(0.0, "Start", "When the selected interval begins.", low=0, unit="s")
    end: float = setting(0.0, "End", "When the selected interval ends.", low=0, unit="s")
    angle: float = setting(
        0.0,
        "Angle",
        "Where the column points at the cursor. The rest of its path turns with it.",
        low=-180,
        high=180,
        unit="°",
    )


class Page(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.form = SettingsForm()
        self.form.edited.connect(self.apply)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(8, 6, 8, 4)
        self.column.addWidget(self.form)
        self.column.addStretch()

    def show_scene(self, scene: Scene) -> None:
        raise NotImplementedError

    def apply(self, name: str, value: Any, continues: bool) -> None:
        raise NotImplementedError


class SoundPage(Page):
    def __init__(self, draft: Draft, ask_for_file: Callable[[], Path | None]) -> None:
        super().__init__(draft)
        self._ask_for_file = ask_for_file
        self.intervals, self.sounds = ComboBox("Selected interval", 3), ComboBox("Sound", 3)
        self.sounds.setToolTip(tooltip("What the selected interval plays."))
        self.intervals.setToolTip(
            tooltip("The selected interval. A click on its bar selects it too.")
        )
        row = QHBoxLayout()
        for box, stretch in ((self.intervals, 0), (self.sounds, 1)):
            row.addWidget(box, stretch)
        self.column.insertLayout(0, row)
        self._intervals: list[tuple[int, int]] = []
        self.intervals.activated.connect(lambda row: draft.select(*self._intervals[row]))
        self.sounds.activated.connect(self._on_sound)

    def show_scene(self, scene: Scene) -> None:
        source, index = scene.sources[self.draft.source], self.draft.part
        names = {
            (k, p): f"s{k + 1}" + f".{p + 1}" * (len(one.parts) > 1)
            for k, one in enumerate(scene.sources)
            for p in range(max(len(one.parts), 1))
        }
        self._intervals = list(names)
        self.intervals.offer(list(names.values()))
        self.intervals.setCurrentIndex(self._intervals.index((self.draft.source, index or 0)))
        part = Part(sound="sine") if index is None else source.parts[index]
        own = [part.file.name] if part.file else []
        self.sounds.offer([*SOUNDS.values(), OWN_FILE, *own])
        row = len(SOUNDS) + 1 if own else list(SOUNDS).index(str(part.sound))
        self.sounds.setCurrentIndex(-1 if index is None else row)

        edges = {
            n: replace(declarations(Placement)[n], high=scene.seconds) for n in ("start", "end")
        }
        declared = declarations(Source) | declarations(Part) | edges
        values = dict(source) | dict(part) | {"end": min(part.end or scene.seconds, scene.seconds)}
        self.form.show_values(declared, values)
        pitch = ["frequency"] * (part.sound in PITCHED)
        self.form.limit(["level"] if index is None else ["level", *pitch, *edges])

    def apply(self, name: str, value: Any, continues: bool) -> None:
        draft, scene, index = self.draft, self.draft.scene, self.draft.part
        if name == "level":
            draft.edit(editing.change_source, draft.source, continues=continues, level=value)
        elif name == "frequency":
            draft.edit(
                editing.change_part, draft.source, index, continues=continues, frequency=value
            )
        elif scene is not None and index is not None:
            part = scene.sources[draft.source].parts[index]
            edges = {"start": part.start, "end": part.end or scene.seconds, name: value}
            draft.edit(editing.set_interval, draft.source, index, continues=continues, **edges)

    def _on_sound(self, row: int) -> None:
        draft = self.draft
        sound = list(SOUNDS)[row] if row < len(SOUNDS) else None
        chosen = self._ask_for_file() if row == len(SOUNDS) else sound
        if chosen is None:
            draft.changed.emit()  # back to the sound that plays
        else:
            draft.edit(_play, draft.source, draft.part, chosen)


class PathPage(Page):
    """The selected source's column, or in a room its seat."""

    def __init__(self, draft: Draft, sensors: PairChooser) -> None:
        super().__init__(draft)
        self._sensors = sensors
        self.add_jump = push_button(
            "Jump here", self._add, "Move the source elsewhere from the cursor on."
        )
        self.remove_jump = push_button(
            "Remove jump", self._remove, "Remove the jump nearest the cursor."
        )
        row = QHBoxLayout()
        row.addWidget(self.add_jump)
        row.addWidget(self.remove_jump)
        self.column.insertLayout(1, row)
        self.column.insertWidget(0, sensors)

    def show_scene(self, scene: Scene) -> None:
        source, time = self.draft.source, self.draft.time
        if scene.room:
            self.form.show_model(seat_at(scene, source, time))
            self.form.limit(None)
        else:
            path, declared = scene.sources[source].path, declarations(Motion)
            angle = round(float(pointing(scene, time, self._sensors.pair).degrees[source]), 1)
            first = {"kind": declared["kind"], "angle": declarations(Placement)["angle"]}
            self.form.show_values(first | declared, dict(path) | {"angle": angle})
            self.form.limit([*first, *SHAPING.get(path.kind, ())])
        self.remove_jump.setEnabled(bool(jump_times(scene, source)))

    def apply(self, name: str, value: Any, continues: bool) -> None:
        draft, source = self.draft, self.draft.source
        if name == "angle":
            draft.edit(
                editing.point_column,
                source,
                draft.time,
                value,
                self._sensors.pair,
                continues=continues,
            )
        elif name in declarations(Seat):
            draft.edit(
                editing.change_seat, source, draft.time, continues=continues, **{name: value}
            )
        else:
            draft.edit(editing.change_path, source, continues=continues, **{name: value})

    def _add(self) -> None:
        """At either end a jump would go unseen, so it is then put half way."""
        if (scene := self.draft.scene) is not None:
            time = self.draft.time if 0 < self.draft.time < scene.seconds else scene.seconds / 2
            self.draft.edit(editing.add_jump, self.draft.source, time)

    def _remove(self) -> None:
        draft = self.draft
        if draft.scene and (times := jump_times(draft.scene, draft.source)):
            nearest = min(times, key=lambda time: abs(time - draft.time))
            draft.edit(remove_jump, draft.source, times.index(nearest))


class ScenePage(Page):
    def show_scene(self, scene: Scene) -> None:
        self.form.show_model(scene)
        moves = not scene.room and any(source.path.kind in SHAPING for source in scene.sources)
        speed = self.form.fields["speed"]
        speed.setEnabled(moves)
        speed.setToolTip(tooltip(speed.declared.help + " None does either now." * (not moves)))

    def apply(self, name: str, value: Any, continues: bool) -> None:
        self.draft.edit(editing.change, continues=continues, **{name: value})


class RoomPage(Page):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._room = Room()  # kept while the room is switched off
        self.switch = named(QCheckBox("Simulate a room"), "Simulate a room")
        self.switch.clicked.connect(self._on_switched)
        self.column.insertWidget(0, self.switch)
        words = "Sound then arrives with delays and echoes, and sources have seats, not columns."
        self.column.insertWidget(2, label(words, "muted", wrap=True))

    def show_scene(self, scene: Scene) -> None:
        self._room = scene.room or self._room
        self.switch.setChecked(scene.room is not None)
        self.form.show_model(self._room)
        self.form.setEnabled(scene.room is not None)

    def apply(self, name: str, value: Any, continues: bool) -> None:
        room = editing.change(self._room, **{name: value})
        self.draft.edit(editing.change, continues=continues, room=room)

    def _on_switched(self, is_on: bool) -> None:
        self.draft.edit(editing.change, room=self._room if is_on else None)


def _play(scene: Scene, source: int, part: int | None, sound: str | Path) -> Scene:
    """A source with no interval left gets one for the new sound."""
    whole = editing.toggle(scene, source, 0) if part is None else scene
    return editing.replace_sound(whole, source, sound, part)
