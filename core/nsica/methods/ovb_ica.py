"""Online variational ICA: the sources' densities adapt, and the mixing is taken as fixed."""

from typing import Any

from nsica.methods.nb_ica.sequential import SequentialIca
from nsica.methods.nb_ica.settings import SequentialSettings
from nsica.priors import SourcePrior
from nsica.priors.ard import Ard
from nsica.priors.mixture import MixturePrior
from nsica.settings import setting
from nsica.variational.factors import PLAIN_GRAPH


class OvbSettings(SequentialSettings):
    forgetting: float = setting(
        0.5,
        "Forgetting",
        "How fast the sources' densities forget. The mixing forgets nothing.",
        low=0.0,
        high=1.0,
        symbol="f",
    )


class OvbIca(SequentialIca[OvbSettings]):
    """Evidence on each column's direction adds up for ever, so its posterior only narrows."""

    settings_type = OvbSettings
    graph = PLAIN_GRAPH
    objective = "A strict variational lower bound on the frame's log evidence, given its priors."
    first_speed = 0.0

    def source_prior_type(self) -> type[SourcePrior[Any]]:
        return MixturePrior

    def first_ard(self) -> Ard:
        given, layout = self.settings, self.layout
        return Ard.initial(layout.outputs, layout.sensors, False, given.ard_shape, given.ard_rate)
