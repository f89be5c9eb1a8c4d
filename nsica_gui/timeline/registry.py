"""Every panel, in the order in which they stack."""

from nsica_gui.timeline.learning import Ard, FreeEnergy, MixingError, Movement
from nsica_gui.timeline.panel import Panel
from nsica_gui.timeline.waveforms import Mixtures, Outputs, Sources

PANELS: dict[str, type[Panel]] = {
    "sources": Sources,
    "mixtures": Mixtures,
    "outputs": Outputs,
    "ard": Ard,
    "error": MixingError,
    "free-energy": FreeEnergy,
    "movement": Movement,
}

DEFAULT_PANELS = ("sources", "mixtures", "outputs", "ard", "error", "free-energy")
