"""Batch variational ICA: mixture-of-Gaussians sources, one mixing matrix and ARD."""

from typing import Any

from nsica.priors import PriorOptions, SourcePrior
from nsica.priors.mixture import MixturePrior
from nsica.variational.batch import BatchIca, BatchSettings


class VbIca(BatchIca[BatchSettings]):
    settings_type = BatchSettings

    def source_prior(self, options: PriorOptions) -> SourcePrior[Any]:
        return MixturePrior(options)
