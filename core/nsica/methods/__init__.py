"""The registry of methods. A module is imported on first use, which keeps start-up short."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from nsica.errors import InputError, refusing_invalid
from nsica.methods.base import Method
from nsica.settings import Settings


@dataclass(frozen=True)
class Entry:
    """How menus list a method, and where its class is (`module:Class`, within this package)."""

    location: str
    title: str
    summary: str
    rival: bool = True
    batch: bool = False  # it sees the whole recording before it answers


REGISTRY = {
    "olgp-spectral": Entry(
        "olgp_spectral:OlgpSpectral",
        "OLGP spectral",
        "This project's own extension of OLGP-ICA: moving columns, short-time source spectra.",
        rival=False,
    ),
    "nb-ica": Entry(
        "nb_ica:NbIca",
        "NB-ICA",
        "One mixing matrix per frame, mixture-of-Gaussians sources and ARD.",
        rival=False,
    ),
    "olgp-ica": Entry(
        "olgp_ica:OlgpIca",
        "OLGP-ICA",
        "Gaussian processes on the moving columns and on each source's past samples.",
        rival=False,
    ),
    "room-iva": Entry(
        "room_iva:RoomIva",
        "Room IVA",
        "For real rooms, where sound arrives with delays and echoes.",
        rival=False,
    ),
    "vb-ica": Entry("vb_ica:VbIca", "VB-ICA", "Batch variational ICA with ARD.", batch=True),
    "bica-hmm": Entry(
        "bica_hmm:BicaHmm", "BICA-HMM", "Batch ICA with hidden Markov sources.", batch=True
    ),
    "s-ica": Entry(
        "s_ica:SIca", "S-ICA", "Batch ICA with an on/off switch per source.", batch=True
    ),
    "gp-ica": Entry(
        "gp_ica:GpIca", "GP-ICA", "Batch ICA with Gaussian-process sources.", batch=True
    ),
    "ovb-ica": Entry("ovb_ica:OvbIca", "OVB-ICA", "Online variational ICA with fixed mixing."),
    "ns-ica": Entry("ns_ica:NsIca", "NS-ICA", "A particle filter on a random-walk mixing matrix."),
    "smc-ica": Entry("smc_ica:SmcIca", "SMC-ICA", "Particles with a Kalman filter each."),
    "natural-gradient": Entry(
        "natural_gradient:NaturalGradient",
        "Natural gradient",
        "The classic ICA learning rule.",
        batch=True,
    ),
    "c-ica": Entry(
        "c_ica:CIca", "C-ICA", "Convex-divergence ICA with Parzen densities.", batch=True
    ),
    "nlr-ica": Entry(
        "nlr_ica:NlrIca", "NLR-ICA", "Nonparametric likelihood-ratio ICA.", batch=True
    ),
    "fastica": Entry(
        "fastica:FastIca", "FastICA", "scikit-learn's FastICA, for reference.", batch=True
    ),
}

METHODS = tuple(REGISTRY)
DEFAULT_METHOD = "olgp-spectral"
ROOM_METHOD = "room-iva"


def method_class(name: str) -> type[Method[Any, Any]]:
    if name not in REGISTRY:
        raise InputError(f"There is no method {name!r}. Choose one of: {', '.join(REGISTRY)}.")
    return resolve_name(f"{__name__}.{REGISTRY[name].location}")


def make_settings(method: str, /, **values: Any) -> Settings:
    """Validate `values` as settings of `method`; the rest keep their defaults."""
    with refusing_invalid(f"Bad setting for {method}"):
        return method_class(method).settings_type(**values)
