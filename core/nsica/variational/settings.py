"""The settings that all variational methods share."""

from typing import Any, Literal

from nsica.priors import PriorOptions
from nsica.settings import Settings, setting

Domain = Literal["auto", "dct", "time"]


def domain_setting(default: Domain) -> Any:
    return setting(
        default,
        "Domain",
        "Model the samples themselves (time) or their cosine transform in 32 ms windows (dct), "
        "where speech and music are sparser. Auto takes the one that is less Gaussian.",
        structural=True,
    )


def sweeps_setting(default: int) -> Any:
    return setting(
        default, "Sweeps", "The most passes over all the factors.", low=1, high=500, log=True
    )


def tolerance_setting(default: float) -> Any:
    return setting(
        default,
        "Tolerance",
        "Sweeps stop when no column turns by more than this, which is checked at every third.",
        low=1e-9,
        high=0.1,
        unit="rad",
        log=True,
        advanced=True,
    )


class VariationalSettings(Settings):
    components: int = setting(
        5,
        "Mixture components",
        "Gaussians in each source's density. With one, the bound cannot tell sources apart.",
        low=1,
        high=12,
        symbol="K",
        structural=True,
    )
    domain: Domain = domain_setting("auto")
    sweeps: int = sweeps_setting(24)
    tolerance: float = tolerance_setting(3e-3)
    mixture_strength: float = setting(
        10.0,
        "Mixture prior strength",
        "How many cells the first prior on each component's weight, mean and precision is worth.",
        low=0.1,
        high=1e5,
        symbol="Φ⁽⁰⁾",
        log=True,
        advanced=True,
    )
    noise_strength: float = setting(
        5000.0,
        "Noise prior shape",
        "Shape of the Gamma prior on each sensor's noise precision. A large one holds "
        "the noise at the level that is measured in quiet cells.",
        low=1.0,
        high=1e6,
        symbol="uβ",
        log=True,
        advanced=True,
    )
    ard_shape: float = setting(
        1e-3,
        "ARD prior shape",
        "Shape of the Gamma prior on each column's precision α. A small one is vague.",
        low=1e-6,
        high=100.0,
        symbol="uα",
        log=True,
        advanced=True,
    )
    ard_rate: float = setting(
        1e-12,
        "ARD prior rate",
        "Rate of the Gamma prior on α, relative to the first sound's power. It caps how far α "
        "can rise in a silence.",
        low=1e-15,
        high=100.0,
        symbol="ωα",
        log=True,
        advanced=True,
    )

    def prior_options(self, outputs: int, sparse: bool) -> PriorOptions:
        return PriorOptions(outputs, self.components, self.mixture_strength, sparse)
