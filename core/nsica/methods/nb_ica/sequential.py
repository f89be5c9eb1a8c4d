"""One frame of sequential variational ICA (Table I): predict, scout, climb the bound, hand on."""

from abc import abstractmethod
from collections import deque
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Snapshot, SourceView, Update
from nsica.methods.base import Frame, Layout, OnlineMethod, Step
from nsica.methods.nb_ica.bundles import Rays
from nsica.methods.nb_ica.listening import Heard, listen
from nsica.methods.nb_ica.scout import Scouted, scout
from nsica.methods.nb_ica.settings import SequentialSettings
from nsica.methods.nb_ica.tracks import Tracks
from nsica.priors import SourcePrior
from nsica.priors.ard import Ard
from nsica.records import PATH_POINTS, FrameRecord
from nsica.variational.cells import Blocks
from nsica.variational.inference import Inference, Mixing, Priors
from nsica.variational.noise import cell_weights, noise_prior
from nsica.variational.start import independent_axes
from nsica.variational.views import density_views

S = TypeVar("S", bound=SequentialSettings)

LEAST_BLUR = 1e-4  # no real column is truer than -40 dB
TURN_MARGIN = 1.5  # clutter flattens the turn that is measured from a bundle
DEPENDENT_CELLS = 4.0  # neighbouring cells are not independent: this many count as one
SOURCE_MEMORY = 0.1  # a frame's thousands of cells would otherwise freeze the source's density
ROUNDNESS = 0.2
LEAST_CLARITY = 0.5
FAINT = 1e-3  # of an output's recent power, below which it is silent
FADING = 0.8  # of that recent power, per second
STRAY = np.cos(0.15)


@dataclass(frozen=True)
class Posterior:
    """All that one frame hands on to the next."""

    tracks: Tracks
    ard: Ard
    noise: Array  # (N,) variances
    sources: Any  # the source prior's own data
    lengths: Array  # (M,) of the columns, which is the unit of the sources' densities
    recent_power: Array  # (M,)
    heard: Heard | None = None


class SequentialIca(OnlineMethod[S, Posterior]):
    """What NB-ICA shares with OVB-ICA, whose columns stand still."""

    first_speed: ClassVar[float]
    """The standard deviation of a new column's velocity in rad/s; zero if columns never move."""

    def __init__(self, settings: S, layout: Layout) -> None:
        super().__init__(settings, layout)
        self.blocks = Blocks.of(layout.frame_length, layout.rate)
        self.source_priors = {
            sparse: self.source_prior_type()(settings.prior_options(layout.outputs, sparse))
            for sparse in (False, True)
        }

    @abstractmethod
    def source_prior_type(self) -> type[SourcePrior[Any]]: ...

    @abstractmethod
    def first_ard(self) -> Ard: ...

    def initial(self) -> Posterior:
        sensors, outputs = self.layout.sensors, self.layout.outputs
        tracks = Tracks.unknown(np.eye(sensors, outputs), self.first_speed)
        return Posterior(
            tracks, self.first_ard(), np.ones(sensors), None, np.ones(outputs), np.zeros(outputs)
        )

    def step(self, prior: Posterior, frame: Frame) -> Step[Posterior]:
        given, seconds = self.settings, self.layout.frame_seconds
        cells, heard = listen(frame.samples.T, self.blocks, given.domain, prior.heard)
        if heard.drowns_the_past:
            prior = self.initial()
        expected = prior.tracks.predict(seconds, given.forgetting if self.first_speed else 0.0)
        seen = self._scout(cells, heard, prior, expected)
        parts = self._begin(cells, heard, prior, expected, seen)
        fit = parts[-1]

        def snapshot() -> Snapshot:
            each = [part.terms() for part in parts]
            terms = {name: sum(terms[name] for terms in each) / len(cells.T) for name in each[0]}
            return Snapshot(terms, fit.columns)

        for factor in fit.sweeps(given.sweeps, given.tolerance):
            yield Update(factor, snapshot)

        sources = np.hstack([part.sources for part in parts])
        power = np.einsum("mt,mt->m", sources, sources) / len(cells.T)
        active = (fit.clarity() > LEAST_CLARITY) & (power > FAINT * prior.recent_power)
        active &= ~_took_residue(fit.columns, power, seen, heard.rays)
        lost = active & (
            (fit.columns * seen.tracks.columns).sum(axis=0)
            < np.cos(seen.tracks.reach().clip(max=np.pi))
        )
        lost &= bool(self.first_speed)
        information = active * fit.information() / DEPENDENT_CELLS
        tracks = seen.tracks.jump(lost, fit.columns).update(
            fit.columns, information, active, seconds
        )
        path = np.tile(tracks.columns, (PATH_POINTS, 1, 1))
        if seen.cut:
            before = np.where(seen.jumped, expected.columns, tracks.columns)
            path[np.linspace(0, len(cells.T), PATH_POINTS) < seen.cut] = before
        misses = np.maximum(0, 1 - (tracks.columns * expected.columns).sum(axis=0) ** 2)
        record = FrameRecord(
            sources=(self.blocks.synthesise(sources) if heard.sparse else sources).T,
            path=path,
            spread=tracks.spread,
            prior_mixing=expected.columns,
            prior_spread=expected.spread,
            active=active,
            jumped=seen.jumped | lost,
            # As for sources of exactly unit power, so that no density can absorb a silence.
            ard=fit.ard.diagonals / np.mean(fit.mean**2 + fit.variance, axis=1)[:, None],
            terms=snapshot().terms,
            surprise=0.5
            * float(np.log1p(DEPENDENT_CELLS * information * misses / len(cells.T)).sum()),
            noise=1 / fit.noise.mean,
        )
        recent = np.maximum(active * power, FADING**seconds * prior.recent_power)
        posterior = Posterior(
            tracks,
            fit.ard,
            1 / fit.noise.mean,
            fit.belief.posterior,
            fit.mixing.lengths,
            recent,
            heard,
        )
        return posterior, record

    def source_views(
        self, posterior: Posterior, frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        assert posterior.heard is not None
        sparse = posterior.heard.sparse
        cells = self.blocks.analyse(record.sources.T) if sparse else record.sources.T
        return density_views(
            self.source_priors[sparse], posterior.sources, cells, posterior.lengths
        )

    def _scout(self, cells: Array, heard: Heard, prior: Posterior, expected: Tracks) -> Scouted:
        if expected.unused.all() and not heard.sparse:
            start = independent_axes(cells, self.layout.outputs, heard.noise)
            return Scouted.nothing(expected.restart(expected.unused, start))
        earlier = (prior.heard or heard).rays
        return scout(cells, heard.rays, earlier, expected, may_move=bool(self.first_speed))

    def _begin(
        self, cells: Array, heard: Heard, prior: Posterior, expected: Tracks, seen: Scouted
    ) -> list[Inference]:
        """Set up the frame's inference. Cells before a jump are a part apart, already fitted."""
        given, tracks, source_prior = self.settings, seen.tracks, self.source_priors[heard.sparse]
        sources = source_prior.initial()
        if prior.heard and prior.heard.sparse == heard.sparse:
            continues = (prior.tracks.silence == 0) & ~seen.jumped
            keep = SOURCE_MEMORY * (1 - given.forgetting) * continues
            sources = source_prior.predict(prior.sources, keep)
        noise = noise_prior(prior.noise, heard.noise, given.noise_strength)
        turn = max(tracks.squared_turn(self.layout.frame_seconds), TURN_MARGIN * seen.turn**2)
        weights = cell_weights(cells, noise, LEAST_BLUR + turn / 12)
        ard = prior.ard.predict(1 - given.forgetting**2, ROUNDNESS)
        ard = ard.turn(prior.tracks.columns, tracks.columns)

        def begin(part: slice, columns: Array, variance: Array, start: Array) -> Inference:
            priors = Priors(columns, variance / DEPENDENT_CELLS, ard, noise, sources)
            guess = Mixing.guess(cells[:, part], start, noise)
            return Inference(cells[:, part], weights[part], priors, source_prior, guess)

        fit = begin(slice(seen.cut, None), tracks.columns, tracks.variance, seen.start)
        if not seen.cut:
            return [fit]
        columns = np.where(seen.jumped, expected.columns, tracks.columns)
        variance = np.where(seen.jumped, expected.variance, tracks.variance)
        early = begin(slice(seen.cut), columns, variance, columns)
        deque(early.sweeps(given.sweeps, given.tolerance), maxlen=0)
        return [early, fit]


def _took_residue(columns: Array, power: Array, seen: Scouted, rays: Rays) -> Array:
    """(M,) whether a faint output left its place to explain what the others' model misses."""
    strayed = np.abs((columns * seen.start).sum(axis=0)) < STRAY
    suspect = strayed & ~seen.tracks.unused & ((power < 0.05 * power.max()) | seen.jumped.any())
    return suspect & (rays.presence(columns).sum(axis=1) < 8) if suspect.any() else suspect
