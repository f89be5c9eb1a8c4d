"""A lesson's content: steps that each change the experiment and ask what will happen."""

from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from nsica.errors import InputError
from nsica.explore.documents import scene_from_table
from nsica.explore.experiment import Experiment
from nsica.run import Fork
from nsica.scenes import Scene
from nsica.settings import Model


def bundled_lessons() -> list[Path]:
    """The session files of the lessons that come with nsica, in order."""
    return sorted(Path(str(files("nsica.assets") / "lessons")).glob("*.toml"))


class Step(Model):
    """What to read, what to predict, what changes, and what the window shows."""

    title: str = ""
    text: str
    question: str = ""
    choices: tuple[str, ...] = ()
    correct: PositiveInt | None = None
    """Which of the choices is right, counted from 1."""
    answer: str = ""
    method: str | None = None
    scene: dict[str, Any] = Field(default_factory=dict)
    """Fields of the scene to change; `preset` starts from another scene."""
    settings: dict[str, Any] = Field(default_factory=dict)
    forks: tuple[Fork, ...] = ()
    """These hold for this step alone, whereas its other changes carry on to later steps."""
    start: NonNegativeInt | None = None
    """The frame at which a question waits to be run. Left out, it waits before the first."""
    cursor: NonNegativeInt | None = None
    """The frame at which the run stops. Left out, it goes to the end."""
    controls: tuple[str, ...] = ()
    """The names of the `Experiment.knobs` to offer, and "method" for the choice of method."""
    views: tuple[str, ...] = ()
    """The window's panels and docks. Left out, they stay as in the step before."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.question) != bool(self.answer):
            raise ValueError("a question and its answer come together")
        if self.choices and not self.question:
            raise ValueError("choices need a question")
        if (self.correct or 0) > len(self.choices):
            raise ValueError(f"correct is {self.correct}, with only {len(self.choices)} choices")
        if self.start is not None and self.cursor is not None and self.start >= self.cursor:
            raise ValueError("start must come before cursor")
        return self

    def apply(self, experiment: Experiment) -> Experiment:
        if self.method:
            experiment = experiment.with_method(self.method)
        source = experiment.input
        if self.scene:
            source = scene_from_table(self.scene, source if isinstance(source, Scene) else None)
        changed = Experiment(
            input=source,
            method=experiment.method,
            settings=experiment.settings | self.settings,
            forks=self.forks,
        )
        changed.check_settings()
        for control in self.controls:
            if control != "method":
                changed.knob(control)
        return changed


class Lesson(Model):
    title: str
    summary: str = ""
    steps: tuple[Step, ...] = Field(min_length=1)

    def experiments(self, start: Experiment) -> list[Experiment]:
        """Each step's experiment, beginning from the session's own."""
        found = [start]
        for number, step in enumerate(self.steps, 1):
            try:
                found.append(step.apply(found[-1]))
            except InputError as error:
                raise InputError(f"Step {number} of the lesson: {error}") from None
        return found[1:]
