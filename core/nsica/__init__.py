"""Online Bayesian ICA for sources that switch and move. Arrays are (samples, channels)."""

from nsica.errors import InputError
from nsica.methods import METHODS
from nsica.recording import Recording
from nsica.records import Event, FrameRecord
from nsica.run import Run
from nsica.separation import Result, separate
from nsica.stream import Separator

__all__ = [
    "METHODS",
    "Event",
    "FrameRecord",
    "InputError",
    "Recording",
    "Result",
    "Run",
    "Separator",
    "separate",
]
