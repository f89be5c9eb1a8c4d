"""Nonstationary Bayesian ICA, sections III-B and IV-A of the paper."""

from typing import Any

from nsica.methods.nb_ica.sequential import SequentialIca
from nsica.methods.nb_ica.settings import NbSettings
from nsica.priors import SourcePrior, source_prior_class
from nsica.priors.ard import Ard
from nsica.variational.factors import GRAPH


class NbIca(SequentialIca[NbSettings]):
    """One mixing matrix per frame, whose columns may drift, jump and fall silent."""

    settings_type = NbSettings
    graph = GRAPH
    objective = (
        "The variational bound (23): a strict lower bound on the frame's log evidence, given its "
        "priors and the weights of its cells."
    )
    first_speed = 0.4

    def source_prior_type(self) -> type[SourcePrior[Any]]:
        return source_prior_class(self.settings.source_prior)

    def first_ard(self) -> Ard:
        given, layout = self.settings, self.layout
        return Ard.initial(
            layout.outputs,
            layout.sensors,
            compensate=given.wishart,
            shape=given.ard_shape,
            rate=given.ard_rate,
            spare_dof=given.wishart_dof,
        )
