"""One frame of sequential variational ICA (Table I): predict, scout, climb the bound, hand on."""

from abc import abstractmethod
from collections import deque
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Snapshot, SourceView, Update
from nsica.methods.base import Frame, Layout, OnlineMethod, Step
from nsica.methods.nb_ica.activity import find_active, recent_power
from nsica.methods.nb_ica.listening import Heard, listen, look_ahead
from nsica.methods.nb_ica.motion import Motion
from nsica.methods.nb_ica.scout import Scouted, scout
from nsica.methods.nb_ica.settings import SequentialSettings
from nsica.methods.nb_ica.spectra import Spectra
from nsica.methods.nb_ica.tracks import Tracks
from nsica.priors import SourcePrior
from nsica.priors.ard import Ard
from nsica.records import PATH_POINTS, FrameRecord
from nsica.variational.cells import Blocks
from nsica.variational.inference import Inference, Mixing, Priors
from nsica.variational.noise import noise_prior
from nsica.variational.start import independent_axes
from nsica.variational.views import density_views

S = TypeVar("S", bound=SequentialSettings)

LONGEST_PACE = 0.25  # seconds of motion per frame: a longer frame is meant for slower sources
FRESH_CARE = 10  # a new column starts far off, where small steps do not mean that it has arrived
DEPENDENT_CELLS = 4.0  # neighbouring cells are not independent: this many count as one
SOURCE_MEMORY = 0.1  # a frame's thousands of cells would otherwise freeze the source's density
ROUNDNESS = 0.2  # lets H narrow onto its column, but not so far that the angle hides a silence


@dataclass(frozen=True)
class Posterior:
    """All that one frame hands on to the next."""

    tracks: Tracks
    ard: Ard
    noise: Array  # (N,) variances
    sources: Any  # the source prior's own data
    spectra: Spectra
    prior_spectra: Spectra  # with `lengths`, the units in which `sources` was learned
    lengths: Array  # (M,) of the columns
    recent_power: Array  # (M,)
    last_worth: Array  # (M, 2) how clearly each column was heard as the frame ended
    heard: Heard | None  # None before the first frame


class SequentialIca(OnlineMethod[S, Posterior]):
    """What NB-ICA shares with OVB-ICA, whose columns stand still."""

    first_speed: ClassVar[float]
    """The standard deviation of a new column's velocity in rad/s; zero if columns never move."""

    def __init__(self, settings: S, layout: Layout) -> None:
        super().__init__(settings, layout)
        self.blocks = Blocks.of(layout.frame_length, layout.rate)
        self.margin = min(layout.max_margin, layout.frame_length // 2)
        self.blocks_ahead = Blocks.of(self.margin, layout.rate)
        self.pace = min(layout.frame_seconds, LONGEST_PACE)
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
        flat = Spectra(np.zeros((outputs, self.blocks.size)))
        return Posterior(
            tracks=Tracks.unknown(np.eye(sensors, outputs), self.first_speed),
            ard=self.first_ard(),
            noise=np.ones(sensors),
            sources=None,
            spectra=flat,
            prior_spectra=flat,
            lengths=np.ones(outputs),
            recent_power=np.zeros(outputs),
            last_worth=np.zeros((outputs, 2)),
            heard=None,
        )

    def step(self, prior: Posterior, frame: Frame) -> Step[Posterior]:
        given, length = self.settings, self.layout.frame_length
        cells, rays, heard = listen(frame.samples.T, self.blocks, given.domain, prior.heard)
        if heard.drowns_the_past:
            prior = self.initial()
        expected = prior.tracks.predict(self.pace, given.forgetting if self._moves else 0.0)
        if expected.unused.all() and not heard.sparse:
            start = independent_axes(cells, self.layout.outputs, heard.noise)
            seen = Scouted.nothing(expected.restart(expected.unused, start))
        else:
            ahead = look_ahead(frame, self.blocks_ahead, heard.noise)
            seen = scout(cells, rays, ahead, prior.last_worth, expected, self._moves)
        spectra = prior.spectra.fade((1 - given.forgetting**3) * ~seen.jumped * heard.sparse)
        motion = Motion.of(seen, self.pace, self.blocks)
        parts = self._begin(cells, heard, prior, expected, seen, motion, spectra)
        fit = parts[-1]

        def snapshot() -> Snapshot:
            each = [part.terms() for part in parts]
            terms = {name: sum(terms[name] for terms in each) / length for name in each[0]}
            return Snapshot(terms, fit.columns)

        is_fresh = seen.placed.any() or expected.unused.all()
        for factor in fit.sweeps(given.sweeps, given.tolerance / (FRESH_CARE if is_fresh else 1)):
            yield Update(factor, snapshot)

        sources, columns = np.hstack([part.sources for part in parts]), fit.columns
        power = np.einsum("mt,mt->m", sources, sources) / length
        active = find_active(fit, power, prior.recent_power, seen, rays)
        lost = self._moves & active & (seen.tracks.stretch(columns) > 1)
        flipped = active & seen.tracks.faces_away(columns)
        sources[flipped], columns[:, flipped] = -sources[flipped], -columns[:, flipped]
        information = active * fit.information()
        tracks = seen.tracks.restart(flipped, columns).jump(lost, columns)
        tracks = tracks.update(columns, information / DEPENDENT_CELLS, active, self.pace)
        sources = motion.hedge(sources, cells, tracks, spectra, heard.noise)
        misses = np.maximum(0, 1 - (tracks.columns * expected.columns).sum(axis=0) ** 2)
        record = FrameRecord(
            sources=(self.blocks.synthesise(sources) if heard.sparse else sources).T,
            path=_path(expected.columns, tracks.columns, seen, length),
            spread=tracks.spread,
            prior_mixing=expected.columns,
            prior_spread=expected.spread,
            active=active,
            jumped=seen.jumped | lost if self._moves else None,
            # As for sources of exactly unit power, so that no density can absorb a silence.
            ard=fit.ard.diagonals / np.mean(fit.mean**2 + fit.variance, axis=1)[:, None],
            terms=snapshot().terms,
            # A wrong column leaks into the other sources, and their variances grow to hold it.
            surprise=0.5 * float(np.log1p(information * misses / length).sum()),
            noise=1 / fit.noise.mean,
        )
        posterior = Posterior(
            tracks=tracks,
            ard=fit.ard,
            noise=1 / fit.noise.mean,
            sources=fit.belief.posterior,
            spectra=spectra.add(active[:, None] * sources, self.blocks),
            prior_spectra=spectra,
            lengths=fit.mixing.lengths,
            recent_power=recent_power(prior.recent_power, active * power, self.pace),
            last_worth=rays.ending(2).worth(tracks.columns),
            heard=heard,
        )
        return posterior, record

    def source_views(
        self, posterior: Posterior, frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        assert posterior.heard is not None
        sparse = posterior.heard.sparse
        cells = self.blocks.analyse(record.sources.T) if sparse else record.sources.T
        units = posterior.lengths[:, None] * posterior.prior_spectra.scales(self.blocks)
        return density_views(self.source_priors[sparse], posterior.sources, cells, units)

    @property
    def _moves(self) -> bool:
        return self.first_speed > 0

    def _begin(
        self,
        cells: Array,
        heard: Heard,
        prior: Posterior,
        expected: Tracks,
        seen: Scouted,
        motion: Motion,
        spectra: Spectra,
    ) -> list[Inference]:
        """Set up the frame's inference. Cells before a jump are a part apart, already fitted."""
        given, tracks, source_prior = self.settings, seen.tracks, self.source_priors[heard.sparse]
        sources = source_prior.initial()
        if prior.heard and prior.heard.sparse == heard.sparse:
            continues = (prior.tracks.silence == 0) & ~seen.jumped
            keep = SOURCE_MEMORY * (1 - given.forgetting) * continues
            sources = source_prior.predict(prior.sources, keep)
        noise = noise_prior(prior.noise, heard.noise, given.noise_strength)
        weights = motion.weights(cells, float(np.mean(1 / noise.mean)))
        scales = spectra.scales(self.blocks)
        ard = prior.ard.predict(1 - given.forgetting**2, ROUNDNESS)
        ard = ard.turn(prior.tracks.columns, tracks.columns)

        def begin(part: slice, columns: Array, variance: Array, start: Array) -> Inference:
            priors = Priors(
                columns, variance / DEPENDENT_CELLS, ard, noise, sources, scales[:, part]
            )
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


def _path(before: Array, after: Array, seen: Scouted, length: int) -> Array:
    """One matrix throughout, unless a column jumped within the frame."""
    is_early = np.linspace(0, length, PATH_POINTS) < seen.cut
    return np.where(is_early[:, None, None] & seen.jumped, before, after)
