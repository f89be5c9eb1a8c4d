"""One step of an OLGP method: the tracker of the mixing, composed with a model of the sources."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Generic, TypeVar

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Snapshot, Trace, Update
from nsica.methods.base import Frame, Layout, OnlineMethod, Step
from nsica.priors.ard import ARD_FACTOR, Ard
from nsica.records import PATH_POINTS, FrameRecord
from nsica.shorttime import ShortTime, quick_hop
from nsica.tracking import graph
from nsica.tracking.association import Proposal, propose
from nsica.tracking.fit import Fit
from nsica.tracking.hypotheses import Hypothesis, Newcomer
from nsica.tracking.model import Blocks, SourceModel
from nsica.tracking.noise import NoiseFloor
from nsica.tracking.path import ColumnBelief, knot_weights
from nsica.tracking.scout import Sightings
from nsica.tracking.search import Search
from nsica.tracking.settings import OlgpSettings
from nsica.tracking.twins import split
from nsica.tracking.vacancies import place_vacant
from nsica.tracking.whereabouts import Whereabouts

SCOUT_HOP_SECONDS = 0.016
LOOK_AHEAD_SECONDS = 0.064
# Kernels are in radians and seconds, but a frame longer than this allows no more motion.
LONGEST_STRIDE = 0.25
NEWCOMER_XI = 0.5
LEAST_BEND, MOST_BEND = 1e-6, 5.0
OVERTURE = 3e3  # a frame this much louder than all before shows that they held only background
CROWDED_SECONDS = 4.0
# How far a source must stand over each other one in a cell that counts as evidence: with more
# outputs than sensors, and with more sources than outputs.
DOMINANCE, CROWDED_DOMINANCE = 0.5, 30.0
FIRST_SUPPORT = 20  # cells that must pass the gate before a column counts as seen
LEVEL_SECONDS = 2.5
AUDIBLE = 2e-3  # of a source's usual power
ABOVE_NOISE = 0.3  # the Wiener filter lets far less of the noise through

S = TypeVar("S", bound=OlgpSettings)
T = TypeVar("T")


@dataclass(frozen=True)
class OlgpPosterior(Generic[T]):
    """All that is handed from frame to frame."""

    columns: ColumnBelief
    known: Array  # (M,) whether a column has ever been seen
    level: Array  # (M,) each source's usual power while it sounds
    noise: NoiseFloor
    ard: Ard
    sources: T
    whereabouts: Whereabouts
    crowded: float = 0.0  # seconds for which more sources than outputs are taken to sound


class Olgp(OnlineMethod[S, OlgpPosterior[T]]):
    """Gaussian-process paths for the columns. A subclass says what the sources are like."""

    traces: ClassVar[Mapping[str, Trace]] = {
        "path_lambda": Trace(
            "Path kernel λ", "1/s", "How soon a column's velocity is forgotten, learned."
        ),
        "path_xi": Trace("Path kernel ξ", "rad²/s²", "The variance of its velocity, learned."),
    }
    objective = (
        "A Laplace approximation, not a strict bound: the likelihood with the sources integrated "
        "out, the prior of their variances, and the paths' divergence from their prior."
    )

    def __init__(self, settings: S, layout: Layout) -> None:
        super().__init__(settings, layout)
        self.transform = self.short_time(SCOUT_HOP_SECONDS)
        self.sources = self.source_model()
        self.margin = max(self.sources.margin, self.transform.margin)
        seconds = min(layout.frame_seconds, LONGEST_STRIDE)
        bend = settings.path_bend * seconds**3
        self.newcomer = Newcomer(NEWCOMER_XI * seconds**2, bend)
        if not settings.restarts:  # then no lead will tell that a column moves
            self.newcomer = replace(self.newcomer, still=1.0)
        limits = (LEAST_BEND * seconds**3, max(bend, MOST_BEND * seconds**3))
        self.bend_limits = limits if settings.learn_bend else (bend, bend)

    @abstractmethod
    def source_model(self) -> SourceModel[T]:
        """Called once, when `settings` and `layout` are set."""

    def short_time(self, hop_seconds: float) -> ShortTime:
        """A transform with about this hop, which looks ahead as far as is useful and allowed."""
        layout = self.layout
        longest = min(layout.frame_length / 4, layout.max_margin / 2.5)
        hop = quick_hop(min(hop_seconds * layout.rate, longest))
        spare = layout.max_margin - ShortTime(hop, layout.frame_length).margin
        wanted = min(max(LOOK_AHEAD_SECONDS * layout.rate, 4 * hop), layout.frame_length / 2)
        return ShortTime(hop, layout.frame_length, int(min(wanted, spare) // hop))

    def initial(self) -> OlgpPosterior[T]:
        outputs, sensors = self.layout.outputs, self.layout.sensors
        columns = np.eye(sensors)[np.arange(outputs) % sensors]
        return OlgpPosterior(
            ColumnBelief.unknown(columns, self.newcomer.xi, self.newcomer.bend),
            np.zeros(outputs, bool),
            np.zeros(outputs),
            NoiseFloor(np.zeros((sensors, sensors))),
            Ard.initial(outputs, sensors, self.settings.wishart),
            self.sources.initial(),
            Whereabouts.unknown(outputs, sensors),
        )

    def step(self, prior: OlgpPosterior[T], frame: Frame) -> Step[OlgpPosterior[T]]:
        blocks = self.sources.analyse(frame.padded, frame.margin)
        spectrogram = self._spectrogram(frame, blocks)
        noise = prior.noise.update(spectrogram.cells, frame.padded)
        ceiling = self.sources.noise_ceiling(prior.sources)
        noise = replace(noise, variance=min(noise.variance, ceiling))

        known = prior.known & (noise.loudest < OVERTURE * prior.noise.loudest)
        past = replace(prior.whereabouts, seen=np.where(known, prior.whereabouts.seen, np.inf))
        # No patch of a white spectrogram belongs to one source.
        is_scouted = self.settings.restarts and not spectrogram.is_white
        sightings = Sightings.of(spectrogram, max(noise.variance, noise.faint))
        sightings = sightings.take(np.full(len(sightings), is_scouted))
        carried, proposal = self._propose(prior.columns, known, past, sightings)

        crowded = prior.crowded - self.layout.frame_seconds + CROWDED_SECONDS * proposal.overflows
        crowded = min(max(crowded, 0.0), 10 * CROWDED_SECONDS)

        search = self._search(prior, frame, blocks, noise, crowded > 0)
        yield Update(
            graph.NOISE, lambda: self._snapshot(search.begin(search.place_vacant(carried)))
        )
        for factor, fit in search.run(proposal):
            yield Update(factor, partial(self._snapshot, fit))
        if pair := past.mistaken(fit):
            _, proposal = self._propose(past.exchange(prior.columns, *pair), known, past, sightings)
            *_, (_, fit) = search.run(proposal)
            yield Update(graph.RESTART, partial(self._snapshot, fit))
        is_exchanged = np.isin(range(len(known)), pair or ())
        posterior, record = self._conclude(prior, fit, noise, carried, is_exchanged)
        yield Update(ARD_FACTOR, partial(self._snapshot, fit))
        whereabouts = past.update(fit, sightings, self.layout.frame_seconds).forget(is_exchanged)
        return replace(posterior, whereabouts=whereabouts, crowded=crowded), record

    def _propose(
        self, columns: ColumnBelief, known: Array, past: Whereabouts, sightings: Sightings
    ) -> tuple[Hypothesis, Proposal]:
        """The paths as they would carry on, and what the sightings suggest instead."""
        expected = columns.predict()
        carried = Hypothesis(expected, expected.expected(), known)
        proposal = propose(carried, sightings, self.newcomer)
        twins = split(proposal.hypothesis, known, np.isinf(past.seen), sightings, self.newcomer)
        return carried, replace(proposal, split=twins)

    def _search(
        self,
        prior: OlgpPosterior[T],
        frame: Frame,
        blocks: Blocks,
        noise: NoiseFloor,
        is_crowded: bool,
    ) -> Search:
        refit = partial(self.sources.refit, prior.sources)
        dominance = DOMINANCE * (self.layout.outputs > self.layout.sensors)
        if is_crowded:
            dominance = CROWDED_DOMINANCE
        return Search(
            lambda hypothesis: Fit(hypothesis, blocks, noise, refit, self.bend_limits, dominance),
            lambda hypothesis: place_vacant(
                hypothesis, frame.padded, noise.variance, self.newcomer
            ),
            self.newcomer,
            self.sources.factor,
            self.settings.sweeps,
            # With more sources than outputs, an output would hop to another in every pause.
            may_jump=self.settings.restarts and not is_crowded,
        )

    def _spectrogram(self, frame: Frame, blocks: Blocks) -> Blocks:
        """For the noise and the scout. The source model may have made the same one already."""
        transform = self.transform
        if blocks.cells.shape == (
            len(transform.centres),
            2,
            self.layout.sensors,
            transform.hop + 1,
        ):
            return blocks
        return Blocks.short_time(transform, frame.padded, frame.margin)

    def _snapshot(self, fit: Fit) -> Snapshot:
        centre = np.array([0.5])
        columns = fit.path.columns(knot_weights(centre))[0, fit.hypothesis.owners(centre)[0]]
        return Snapshot(self._terms(fit.up_to_date()), columns.T)

    def _terms(self, fit: Fit) -> dict[str, float]:
        steps = fit.blocks.weight * fit.blocks.cells.size / self.layout.sensors
        return {name: nats / steps for name, nats in fit.terms().items()}

    def _conclude(
        self,
        prior: OlgpPosterior[T],
        fit: Fit,
        noise: NoiseFloor,
        carried: Hypothesis,
        is_exchanged: Array,
    ) -> tuple[OlgpPosterior[T], FrameRecord]:
        """The posterior to hand on, and the frame's record."""
        hypothesis, seconds = fit.hypothesis, self.layout.frame_seconds
        times = np.linspace(0, 1, PATH_POINTS)
        owners = hypothesis.owners(np.minimum(times, 1 - 1e-9))
        centre, last = owners[PATH_POINTS // 2], owners[-1]
        path = fit.path.columns(knot_weights(times))[np.arange(PATH_POINTS)[:, None], owners]

        # The look-ahead belongs to the next frame, and must not be counted twice.
        own = int(np.searchsorted(fit.blocks.times, 1.0))
        handed = fit.posterior(own, fit.path.bend)
        columns = hypothesis.prior.hand_on(handed, self.bend_limits[0]).take(last)
        is_heard = fit.support[:own].sum(axis=0)[last] >= FIRST_SUPPORT
        known = carried.known | is_heard

        cells = fit.inference.sources
        sources = self.sources.synthesise(cells.means)
        power = np.einsum("tm,tm->m", sources, sources) / len(sources)
        usual = prior.level * carried.known
        active = known & (power > np.maximum(AUDIBLE * usual, ABOVE_NOISE * noise.variance))
        kept = np.exp(-seconds / LEVEL_SECONDS) * (usual > 0)
        # Outputs that cancel each other, where columns meet, say nothing of a source's level.
        plausible = np.minimum(power, self.layout.sensors * noise.loudest)
        level = np.where(active | is_heard, kept * usual + (1 - kept) * plausible, usual)

        unit = path[PATH_POINTS // 2]
        doubt = ((1 - cells.shares[:own]) * cells.prior.variances[:own]).mean(axis=(0, 2))
        moments = (power + doubt)[:, None, None] * unit[:, :, None] * unit[:, None]
        ard = prior.ard.predict().update(moments)
        memory, traces = self.sources.learn(prior.sources, cells)

        # A column that was never seen raised no expectation.
        foreseen = np.where(carried.known[:, None], carried.path.columns(fit.weights), fit.columns)
        unlucky = fit.log_likelihood(foreseen)
        lost = (fit.log_likelihood() - unlucky)[:own].sum()
        record = FrameRecord(
            sources,
            path=path.mT,
            spread=fit.path.spread(0.5)[centre].T,
            prior_mixing=carried.path.columns(knot_weights(np.array([0.5])))[0].T,
            prior_spread=carried.path.spread(0.5).T,
            active=active,
            jumped=(last >= self.layout.outputs) | is_exchanged,
            ard=ard.diagonals,
            terms=self._terms(fit),
            surprise=max(0.0, float(lost)) / self.layout.frame_length,
            noise=np.full(self.layout.sensors, noise.variance),
            traces={
                "path_lambda": columns.decay / seconds,
                "path_xi": columns.xi / seconds**2,
                **traces,
            },
        )
        return OlgpPosterior(columns, known, level, noise, ard, memory, prior.whereabouts), record
