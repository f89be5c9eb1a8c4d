"""Switching ICA: a Markov chain turns each source on and off (equation 3)."""

from typing import Any

from nsica.aliases import Array
from nsica.methods.bica_hmm import MarkovSettings
from nsica.priors import PriorOptions, SourcePrior
from nsica.priors.markov import Chains, SwitchingPrior
from nsica.settings import setting
from nsica.variational.batch import BatchIca

LEAST_TIME_ON = 0.15  # of a frame


class SwitchingSettings(MarkovSettings):
    components: int = setting(
        2,
        "Mixture components",
        "Gaussians in the density of a source that is switched on.",
        low=1,
        high=12,
        symbol="K",
        structural=True,
    )


class SIca(BatchIca[SwitchingSettings]):
    settings_type = SwitchingSettings

    def source_prior(self, options: PriorOptions) -> SourcePrior[Any]:
        return SwitchingPrior(options)

    def activity(self, posterior: Chains) -> Array:
        return 1 - posterior.occupancy[:, 0] > LEAST_TIME_ON
