"""What the worker hands to the views: plain data that never changes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nsica import export
from nsica.diagnose.checkup import Checkup
from nsica.display.pyramid import Waveforms
from nsica.explore.experiment import Experiment
from nsica.history import HistoryView
from nsica.methods import REGISTRY
from nsica.methods.base import Method
from nsica.planning import Plan
from nsica.recording import Recording
from nsica.scores import Scores


@dataclass(frozen=True, eq=False)
class Material:
    """An input, loaded, checked and ready to draw."""

    recording: Recording
    checkup: Checkup
    mixtures: Waveforms
    sources: Waveforms | None  # the true ones
    is_live: bool = False  # handed over as it was captured, so it is in no file
    is_growing: bool = False


@dataclass(frozen=True, eq=False)
class Outcome:
    """A run as far as it has been computed."""

    experiment: Experiment
    material: Material
    plan: Plan  # the method and settings, with what the user left open filled in
    method: Method[Any, Any]  # for its `graph`, `traces` and `objective`
    total_frames: int
    view: HistoryView
    outputs: Waveforms
    scores: Scores | None  # None without a truth, and before the first frame

    @property
    def recording(self) -> Recording:
        return self.material.recording

    @property
    def title(self) -> str:
        """The method, as menus name it."""
        return REGISTRY[self.plan.method].title

    @property
    def seconds(self) -> float:
        """The end of the last frame computed."""
        return self.view.frames * self.view.frame_seconds

    @property
    def is_finished(self) -> bool:
        return self.view.frames >= self.total_frames and not self.material.is_growing

    def lines_up_with(self, other: "Outcome") -> bool:
        """Whether both ran on versions of one input, so that their times mean the same."""
        starts = [getattr(run.experiment.input, "start", 0) for run in (self, other)]
        return self.recording.title == other.recording.title and starts[0] == starts[1]

    def for_export(self) -> export.Results:
        """The same run, as the writers of `nsica.export` take it."""
        experiment, plan = self.experiment, self.plan
        origin = None if self.material.is_live else experiment.input
        return export.Results(
            self.recording, self.view, plan.method, plan.settings, experiment.forks, origin
        )

    @cached_property
    def source_of(self) -> dict[int, int]:
        """The true source that each matched output stands for."""
        if self.scores is None:
            return {}
        return {m: k for k, m in enumerate(self.scores.outputs) if m is not None}

    @cached_property
    def hues(self) -> tuple[int, ...]:
        """Each output's index for `Theme.source`: its true source's, or else one of its own."""
        outputs, taken = self.view.layout.outputs, self.source_of
        truth = self.recording.truth
        first = len(truth.names) if truth and taken else 0
        spare = iter(range(first, first + outputs))
        return tuple(taken[m] if m in taken else next(spare) for m in range(outputs))


@dataclass(frozen=True)
class Pin:
    """A run kept for comparison."""

    name: str
    outcome: Outcome


@dataclass(frozen=True)
class Activity:
    """Slow work that the user is waiting for."""

    text: str
    share: float | None = None  # None where it cannot be told


@dataclass(frozen=True)
class Failure:
    """Why `experiment` could not be opened or finished."""

    experiment: Experiment
    error: Exception
