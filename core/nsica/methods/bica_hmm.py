"""Batch Bayesian ICA with a hidden Markov chain over each source's Gaussians (section II-A)."""

from typing import Any

from nsica.priors import PriorOptions, SourcePrior
from nsica.priors.markov import MarkovPrior
from nsica.variational.batch import BatchIca, BatchSettings
from nsica.variational.settings import Domain, domain_setting


class MarkovSettings(BatchSettings):
    domain: Domain = domain_setting("time")


class BicaHmm(BatchIca[MarkovSettings]):
    settings_type = MarkovSettings

    def source_prior(self, options: PriorOptions) -> SourcePrior[Any]:
        return MarkovPrior(options)
