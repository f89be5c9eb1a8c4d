"""Every panel, in the order in which they stack."""

from nsica_gui.timeline.activity import Ribbons
from nsica_gui.timeline.beliefs import Learned, Noise, Surprise, Width
from nsica_gui.timeline.learning import Ard, FreeEnergy, MixingError, Movement
from nsica_gui.timeline.panel import Panel
from nsica_gui.timeline.paths import Paths
from nsica_gui.timeline.spectrogram import Spectrogram
from nsica_gui.timeline.waveforms import Mixtures, Outputs, Sources

PANELS: dict[str, type[Panel]] = {
    "sources": Sources,
    "mixtures": Mixtures,
    "outputs": Outputs,
    "activity": Ribbons,
    "spectrogram": Spectrogram,
    "paths": Paths,
    "ard": Ard,
    "error": MixingError,
    "free-energy": FreeEnergy,
    "surprise": Surprise,
    "movement": Movement,
    "width": Width,
    "noise": Noise,
    "traces": Learned,
}

DEFAULT_PANELS = ("sources", "mixtures", "outputs", "ard", "error", "free-energy")
