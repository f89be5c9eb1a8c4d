"""What NB-ICA can be told."""

from pydantic import field_validator

from nsica.priors import source_prior_class, source_prior_names
from nsica.settings import setting
from nsica.variational.settings import VariationalSettings


class SequentialSettings(VariationalSettings):
    forgetting: float = setting(
        0.5,
        "Forgetting",
        "How much a posterior is widened before it becomes the next prior. Near 0 the past is "
        "kept, which suits still sources; at 1 every frame starts almost afresh.",
        low=0.0,
        high=1.0,
        symbol="f",
    )


class NbSettings(SequentialSettings):
    wishart: bool = setting(
        True,
        "Wishart compensation",
        "Give each column a full precision matrix αH. Off, it is α times the identity (Fig. 6).",
        symbol="H",
        structural=True,
    )
    wishart_dof: float = setting(
        1.0,
        "Wishart prior strength",
        "Degrees of freedom of the first prior on H, beyond the number of sensors. "
        "Many hold H near the identity.",
        low=0.0,
        high=1000.0,
        symbol="ρ⁽⁰⁾ − N",
        structural=True,
        advanced=True,
    )
    source_prior: str = setting(
        "mixture",
        "Source prior",
        "The density of the sources. A plugin can add your own.",
        choices=source_prior_names,
        structural=True,
    )

    @field_validator("source_prior")
    @classmethod
    def _is_registered(cls, name: str) -> str:
        source_prior_class(name)
        return name
