"""Everything that decides a run's numbers, as plain data."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, field_validator

from nsica.aliases import Progress, ignore_progress
from nsica.diagnose.checkup import Checkup, check
from nsica.errors import InputError
from nsica.files import FileInput, load
from nsica.methods import DEFAULT_METHOD, ROOM_METHOD, make_settings, method_class
from nsica.planning import Plan, plan
from nsica.recording import Recording
from nsica.run import Fork, Run
from nsica.scenes import Room, Scene, render
from nsica.scenes.editing import change
from nsica.settings import Declaration, Model, Settings, declarations


class Experiment(Model):
    """An input, a method (None lets the check of the input choose), its settings and forks."""

    input: Scene | FileInput
    method: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    forks: tuple[Fork, ...] = ()

    @field_validator("settings")
    @classmethod
    def _drop_open_settings(cls, settings: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if value is not None}

    def load(self, progress: Progress = ignore_progress) -> Recording:
        if isinstance(self.input, Scene):
            return render(self.input)
        return load(self.input, progress=progress)

    def plan(self, recording: Recording, checkup: Checkup | None = None) -> Plan:
        """Fill in what was left open. `checkup` spares checking `recording` again."""
        checkup = checkup or check(recording)
        chosen = plan(checkup, recording.rate, self.method, **self.settings)
        outputs = self.input.outputs if isinstance(self.input, Scene) else None
        if outputs is None or "n_sources" in self.settings:
            return chosen
        if not method_class(chosen.method).separates_more_sources_than_sensors:
            outputs = min(outputs, recording.sensors)
        return plan(checkup, recording.rate, self.method, **self.settings, n_sources=outputs)

    def start(self, recording: Recording | None = None, checkup: Checkup | None = None) -> Run:
        """A run before its first frame. `recording` spares loading the input again."""
        recording = recording or self.load()
        chosen = self.plan(recording, checkup)
        return Run(recording, chosen.method, chosen.settings, self.forks)

    def with_method(self, method: str | None) -> "Experiment":
        """The same input for another method, keeping the settings that all methods share."""
        if method == self.method:
            return self
        shared = {k: v for k, v in self.settings.items() if k in Settings.model_fields}
        return Experiment(input=self.input, method=method, settings=shared)

    def knobs(self) -> dict[str, Declaration]:
        """The settings of the method, then those of a scene as `scene.NAME` and `room.NAME`."""
        found = declarations(method_class(self.method or DEFAULT_METHOD).settings_type)
        if isinstance(self.input, Scene):
            found |= {f"scene.{name}": knob for name, knob in declarations(Scene).items()}
            if self.input.room:
                found |= {f"room.{name}": knob for name, knob in declarations(Room).items()}
        return found

    def knob(self, name: str) -> Declaration:
        knobs = self.knobs()
        if name not in knobs:
            raise InputError(f"There is no setting {name!r} here. Choose from: {', '.join(knobs)}.")
        return knobs[name]

    def value_of(self, name: str) -> Any:
        """The present value of one of `knobs`."""
        knob, (group, _, field) = self.knob(name), name.rpartition(".")
        if not group:
            return self.settings.get(name, knob.default)
        assert isinstance(self.input, Scene)
        return getattr(self.input.room if group == "room" else self.input, field)

    def with_values(self, values: Mapping[str, Any]) -> "Experiment":
        """A validated copy with some `knobs` set."""
        source, settings = self.input, dict(self.settings)
        for name, value in values.items():
            group, _, field = name.rpartition(".")
            if not group:
                settings[name] = value
                continue
            self.knob(name)
            assert isinstance(source, Scene)
            if group == "room" and source.room:
                field, value = "room", change(source.room, **{field: value})
            source = change(source, **{field: value})
        changed = Experiment(input=source, method=self.method, settings=settings, forks=self.forks)
        changed.check_settings()
        return changed

    def check_settings(self) -> None:
        """Refuse a mistyped setting now. With no method named, one of `plan`'s must fit."""
        if self.method is None and not (self.settings or self.forks):
            return
        refusals = []
        for method in [DEFAULT_METHOD, ROOM_METHOD] if self.method is None else [self.method]:
            try:
                for changes in ({}, *(fork.changes for fork in self.forks)):
                    make_settings(method, **(self.settings | changes))
                return
            except InputError as error:
                refusals.append(error)
        raise min(refusals, key=lambda error: str(error).count(";"))  # the fewest complaints
