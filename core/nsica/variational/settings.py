"""The settings that all variational methods share."""

from typing import Literal

from nsica.settings import Settings, setting


class VariationalSettings(Settings):
    components: int = setting(
        5,
        "Mixture components",
        "Gaussians in each source's density. With one, the sources cannot be told apart.",
        low=1,
        high=12,
        symbol="K",
        structural=True,
    )
    domain: Literal["auto", "dct", "time"] = setting(
        "auto",
        "Domain",
        "Model the samples themselves (time) or their cosine transform in 31 ms blocks (dct), "
        "where speech and music are sparser. Auto takes the one that is less Gaussian.",
        structural=True,
    )
    sweeps: int = setting(
        20,
        "Sweeps",
        "The most passes over all the factors.",
        low=1,
        high=500,
        log=True,
    )
    tolerance: float = setting(
        1e-3,
        "Tolerance",
        "Sweeps stop when the mixing matrix changes by less than this share.",
        low=1e-9,
        high=0.1,
        log=True,
        advanced=True,
    )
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
        1000.0,
        "Noise prior shape",
        "The least shape of the Gamma prior on each sensor's noise precision. A large one holds "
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
