"""Variational ICA on a whole recording, with one mixing matrix and ARD as in (13)."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from nsica.aliases import Array, Progress
from nsica.blocks import survey
from nsica.inspection import Snapshot, SourceView, Update
from nsica.methods.base import BatchMethod, Frame, Step
from nsica.priors import PriorOptions, SourcePrior
from nsica.priors.ard import Ard
from nsica.records import PATH_POINTS, FrameRecord
from nsica.variational import factors
from nsica.variational.cells import Blocks, is_sparse, lead_of_samples
from nsica.variational.inference import Inference, Mixing, Priors
from nsica.variational.noise import FLOOR, measure_noise, noise_prior
from nsica.variational.settings import VariationalSettings, sweeps_setting, tolerance_setting
from nsica.variational.start import independent_axes
from nsica.variational.views import density_views

PIECES, PIECE_LENGTH = 48, 2048  # a longer recording is learned from this sample of it
FRAME_PASSES = 3


class BatchSettings(VariationalSettings):
    sweeps: int = sweeps_setting(40)
    tolerance: float = tolerance_setting(5e-5)


S = TypeVar("S", bound=BatchSettings)


@dataclass(frozen=True)
class Learned:
    """The posterior of the whole recording, under which each frame's sources are inferred."""

    priors: Priors
    mixing: Mixing
    spread: Array  # (N, M)
    sparse: bool
    shared_terms: dict[str, float]  # the parameters' terms of the bound, per time step


class BatchIca(BatchMethod[S, Learned]):
    graph = factors.PLAIN_GRAPH
    objective = (
        "The frame's share of a strict variational lower bound on the log evidence of the whole "
        "recording."
    )

    @abstractmethod
    def source_prior(self, options: PriorOptions) -> SourcePrior[Any]: ...

    def activity(self, posterior: Any) -> Array | None:
        """(M,) who sounds in a frame, where the source prior's posterior says so."""
        return None

    def fit(self, samples: Array, progress: Progress) -> Learned:
        given, layout = self.settings, self.layout
        signals = np.array(survey(samples, PIECES * PIECE_LENGTH, PIECES).T, np.float64, order="C")
        length = len(signals.T)
        blocks = Blocks.of(length, layout.rate)
        cosines = blocks.analyse(signals)
        sparse = is_sparse(given.domain, lead_of_samples(signals, cosines))
        cells = cosines if sparse else signals
        measured = measure_noise(blocks.low_band(cosines), 1.0, sparse) or FLOOR
        source_prior = self.source_prior(given.prior_options(layout.outputs, sparse))
        progress(0.0)
        priors = Priors(
            independent_axes(cells, layout.outputs, measured),
            np.full(layout.outputs, np.inf),
            Ard.initial(layout.outputs, layout.sensors, False, given.ard_shape, given.ard_rate),
            noise_prior(np.ones(layout.sensors), measured, given.noise_strength),
            source_prior.initial(),
        )
        guess = Mixing.guess(cells, priors.columns, priors.noise)
        fit = Inference(cells, np.ones(length), priors, source_prior, guess)
        for done, _ in enumerate(fit.sweeps(given.sweeps, given.tolerance)):
            progress(done / (given.sweeps * fit.UPDATES_PER_SWEEP))
        progress(1.0)
        columns, terms = fit.columns, fit.terms()
        return Learned(
            replace(
                priors, columns=columns, ard=fit.ard, noise=fit.noise, sources=fit.belief.posterior
            ),
            fit.mixing,
            np.sqrt(np.maximum(0, 1 - columns**2) / (1 + fit.information())),
            sparse,
            {name: value / length for name, value in terms.items() if name != "direction"},
        )

    def step(self, prior: Learned, frame: Frame) -> Step[Learned]:
        blocks, length = self._blocks, self.layout.frame_length
        cells = blocks.analyse(frame.samples.T) if prior.sparse else frame.samples.T.copy()
        source_prior = self._applied_prior(prior)
        fit = Inference(cells, np.ones(length), prior.priors, source_prior, prior.mixing)

        def snapshot() -> Snapshot:
            terms = fit.terms()
            own = {name: terms[name] / length for name in ("likelihood", "sources")}
            return Snapshot(prior.shared_terms | own, prior.priors.columns)

        for _ in range(FRAME_PASSES):
            fit.update_source_model()
            yield Update(source_prior.factor, snapshot)
            fit.update_sources()
            yield Update(factors.SOURCES, snapshot)
        return prior, FrameRecord(
            sources=(blocks.synthesise(fit.sources) if prior.sparse else fit.sources).T,
            path=np.tile(prior.priors.columns, (PATH_POINTS, 1, 1)),
            spread=prior.spread,
            active=self.activity(fit.belief.posterior),
            ard=prior.priors.ard.diagonals,
            terms=snapshot().terms,
            noise=1 / prior.priors.noise.mean,
        )

    def source_views(
        self, posterior: Learned, frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        cells = self._blocks.analyse(record.sources.T) if posterior.sparse else record.sources.T
        return density_views(
            self._applied_prior(posterior),
            posterior.priors.sources,
            cells,
            posterior.mixing.lengths[:, None],
        )

    @property
    def _blocks(self) -> Blocks:
        return Blocks.of(self.layout.frame_length, self.layout.rate)

    def _applied_prior(self, learned: Learned) -> SourcePrior[Any]:
        options = self.settings.prior_options(self.layout.outputs, learned.sparse)
        return self.source_prior(replace(options, learns=False))
