"""How much a user would lose with an experiment."""

from typing import NamedTuple

from nsica.explore.experiment import Experiment
from nsica.scenes import PRESETS, Scene


class Changes(NamedTuple):
    """What differs, in words, by how hard it would be to make again."""

    laborious: list[str]
    slight: list[str]

    @property
    def all(self) -> list[str]:
        return self.laborious + self.slight


def changes(now: Experiment, safe: Experiment) -> Changes:
    """What the user has put into `now` since `safe`. Picking a preset or a method is no work."""
    found = Changes([], [])
    source, before = now.input, safe.input
    if source != before and source not in PRESETS.values():
        is_scene = isinstance(source, Scene)
        if isinstance(source, Scene) and source.sources != getattr(before, "sources", None):
            found.laborious.append("the edited scene")
        else:
            found.slight.append("the scene's settings" if is_scene else "the choice of input")
    if now.forks and now.forks != safe.forks:
        found.laborious.append("forks")
    if now.settings.items() - safe.settings.items():
        found.slight.append("settings")
    return found
