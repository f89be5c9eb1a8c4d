"""Mixtures with known answers, described as plain data."""

from nsica.scenes.model import Jump, Motion, Part, Room, Scene, Seat, Source
from nsica.scenes.motion import at_angle, columns_at
from nsica.scenes.presets import PRESETS, paper_like
from nsica.scenes.rendering import render
from nsica.scenes.sounds import CLIPS, GENERATORS, SOUNDS, credits

__all__ = [
    "CLIPS",
    "GENERATORS",
    "PRESETS",
    "SOUNDS",
    "Jump",
    "Motion",
    "Part",
    "Room",
    "Scene",
    "Seat",
    "Source",
    "at_angle",
    "columns_at",
    "credits",
    "paper_like",
    "render",
]
