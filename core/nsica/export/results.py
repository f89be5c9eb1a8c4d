"""All that is known of a run, in the form that exports need."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from nsica.history import HistoryView
from nsica.recording import Recording
from nsica.run import Fork, Run
from nsica.scores import Scoreboard, Scores
from nsica.settings import Settings

if TYPE_CHECKING:
    from nsica.files import FileInput
    from nsica.scenes import Scene


@dataclass(frozen=True, eq=False)
class Results:
    """A run's frames so far. It never changes, so another thread may write it out."""

    recording: Recording
    view: HistoryView
    method: str
    settings: Settings
    forks: tuple[Fork, ...] = ()
    origin: "Scene | FileInput | None" = None  # None for a live take or an array

    @classmethod
    def of(cls, run: Run, origin: "Scene | FileInput | None" = None) -> "Results":
        return cls(run.recording, run.history.view(), run.method, run.settings, run.forks, origin)

    @cached_property
    def scores(self) -> Scores | None:
        """None where the truth is unknown."""
        return Scoreboard(self.recording).update(self.view) if self.recording.truth else None
