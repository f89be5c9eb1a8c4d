"""Nonparametric likelihood-ratio ICA (Chien and Chen, 2006)."""

from nsica.methods.parzen.likelihood_ratio import LikelihoodRatio
from nsica.methods.parzen.method import ParzenIca, ParzenSettings


class NlrIca(ParzenIca[ParzenSettings]):
    """Raises the ratio by which a test would accept that the outputs are independent."""

    settings_type = ParzenSettings

    def objective_for(self, width: float) -> LikelihoodRatio:
        return LikelihoodRatio.with_window(width)
