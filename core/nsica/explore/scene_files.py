"""A scene file is a session that holds nothing but its scene."""

from pathlib import Path

from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.explore.session import Session, open_session, save_session
from nsica.scenes import PRESETS, Scene


def find_scene(name: str | Path) -> Scene:
    """The preset of that name, or else the scene in that scene file or session."""
    if name in PRESETS:
        return PRESETS[str(name)]
    if not Path(name).is_file():
        raise InputError(
            f"There is no scene {str(name)!r}. Give a scene file or one of: {', '.join(PRESETS)}."
        )
    source = open_session(name).experiment.input
    if not isinstance(source, Scene):
        raise InputError(f"{name} is a session on recorded files. Give one with a [scene] table.")
    return source


def save_scene(scene: Scene, path: str | Path, *, overwrite: bool = False) -> None:
    save_session(Session(experiment=Experiment(input=scene)), path, overwrite=overwrite)
