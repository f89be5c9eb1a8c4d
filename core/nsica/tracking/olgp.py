"""One step of an OLGP method: the tracker of the mixing, composed with a model of the sources."""

from abc import abstractmethod
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Generic, TypeVar

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Factor, Snapshot, Trace, Update
from nsica.methods.base import Frame, Layout, OnlineMethod, Step
from nsica.priors.ard import ARD_FACTOR, Ard
from nsica.records import PATH_POINTS, FrameRecord
from nsica.settings import Settings, setting
from nsica.shorttime import ShortTime, quick_hop
from nsica.tracking import graph
from nsica.tracking.fit import Fit
from nsica.tracking.hypotheses import Hypothesis, Jump, Newcomer, place_vacant, propose, with_jump
from nsica.tracking.model import Blocks, SourceModel
from nsica.tracking.noise import NoiseFloor
from nsica.tracking.path import ColumnBelief, knot_weights
from nsica.tracking.scout import Lead, Sightings

SCOUT_HOP_SECONDS = 0.016
LOOK_AHEAD_SECONDS = 0.064
LEAST_BEND = 1e-6
MOST_BEND = 5.0
OVERTURE = 3e3
SETTLED = 3e-4  # radians
JUMP_NATS = 60.0
JUMP_SUPPORT = 0.015  # share of the cells that must speak for the new place
LEAST_JUMP = 0.2  # radians
FIRST_SUPPORT = 20  # cells that must pass the gate before a column counts as seen
LEVEL_MEMORY = 0.9
AUDIBLE = 2e-3  # of a source's usual power


class OlgpSettings(Settings):
    """The tracker's settings."""

    sweeps: int = setting(
        6,
        "Sweeps",
        "The most rounds of updates in a frame. They stop early once the paths are at rest.",
        low=1,
        high=50,
    )
    path_bend: float = setting(
        0.03,
        "Path bending",
        "The variance that a column's velocity gains in a second: where learning starts.",
        low=1e-4,
        high=100.0,
        unit="rad²/s³",
        symbol="2λξ",
        log=True,
    )
    learn_bend: bool = setting(
        True, "Learn the bending", "Learn how fast each path bends from the marginal likelihood."
    )
    restarts: bool = setting(
        True,
        "Look for jumps",
        "Search each frame for sources that no column points at. Without it, paths only glide.",
    )
    wishart: bool = setting(
        True,
        "Wishart compensation",
        "Learn H in the ARD precision αH. Off, H is the identity.",
        structural=True,
        advanced=True,
    )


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
        seconds = min(layout.frame_seconds, 0.25)
        bend = settings.path_bend * seconds**3
        self.newcomer = Newcomer(0.5 * seconds**2, bend)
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
        )

    def step(self, prior: OlgpPosterior[T], frame: Frame) -> Step[OlgpPosterior[T]]:
        spectrogram = Blocks.short_time(self.transform, frame.padded, frame.margin)
        noise = prior.noise.update(spectrogram.cells, frame.padded)
        ceiling = self.sources.noise_ceiling(prior.sources)
        noise = replace(noise, variance=min(noise.variance, ceiling))
        begin = partial(
            Fit,
            blocks=self.sources.analyse(frame.padded, frame.margin),
            noise=noise.variance,
            refit=partial(self.sources.refit, prior.sources),
            bend_limits=self.bend_limits,
        )
        known = prior.known & (noise.loudest < OVERTURE * prior.noise.loudest)
        expected = prior.columns.predict()
        carried = Hypothesis(expected, expected.expected(), known)
        place = partial(
            place_vacant, samples=frame.padded, noise=noise.variance, newcomer=self.newcomer
        )
        yield Update(graph.NOISE, lambda: self._snapshot(begin(place(carried))))

        hypothesis, leads = carried, list[Jump]()
        if self.settings.restarts and not spectrogram.is_white():
            sightings = Sightings.of(spectrogram, noise.variance)
            hypothesis, leads = propose(carried, sightings, self.newcomer)
        fit = begin(place(hypothesis))
        if hypothesis is not carried:
            yield self._update(graph.LEADS, fit)
        yield from self._sweep(fit)
        for jump in leads:
            best, score = fit, sum(fit.terms().values()) + JUMP_NATS
            for output, odds in jump.odds.items():
                if output in dict(fit.hypothesis.jumps):
                    continue
                rival = self._try_jump(fit, output, jump.lead, begin)
                if rival is not None and sum(rival.terms().values()) + np.log(odds) > score:
                    best, score = rival, sum(rival.terms().values()) + np.log(odds)
            if best is not fit:
                fit = best
                yield self._update(graph.JUMP, fit)

        posterior, record = self._conclude(prior, fit, noise, carried)
        yield self._update(ARD_FACTOR, fit)
        return posterior, record

    def _sweep(self, fit: Fit) -> Generator[Update, None, None]:
        for _ in range(self.settings.sweeps):
            fit.refit_sources()
            yield self._update(self.sources.factor, fit)
            moved = fit.step_paths()
            yield self._update(graph.PATHS, fit)
            if moved < SETTLED:
                break
        fit.refit_sources()
        fit.filter_sources()
        yield self._update(self.sources.factor, fit)

    def _try_jump(self, fit: Fit, output: int, lead: Lead, begin: Callable[..., Fit]) -> Fit | None:
        """The fit in which `output` jumps to the lead, if that is clearly the better one."""
        scores = []
        for time in (np.inf, -np.inf):
            trial = begin(with_jump(fit.hypothesis, output, lead, time, self.newcomer))
            for _ in range(2):
                trial.refit_sources()
                trial.filter_sources()
            scores.append(trial.log_likelihood())
        gain = np.cumsum((scores[1] - scores[0])[::-1])[::-1]
        if gain.max() < JUMP_NATS:
            return None
        time = float(fit.blocks.times[gain.argmax()])
        rival = begin(with_jump(fit.hypothesis, output, lead, time, self.newcomer))
        for _ in self._sweep(rival):
            pass
        old, new = rival.path.columns(knot_weights(np.array([time])))[0, [output, -1]]
        is_heard = rival.support[:, -1].sum() > JUMP_SUPPORT * rival.floor.size
        return rival if is_heard and abs(old @ new) < np.cos(LEAST_JUMP) else None

    def _update(self, factor: Factor, fit: Fit) -> Update:
        return Update(factor, partial(self._snapshot, fit))

    def _snapshot(self, fit: Fit) -> Snapshot:
        centre = np.array([0.5])
        columns = fit.path.columns(knot_weights(centre))[0, fit.hypothesis.owners(centre)[0]]
        return Snapshot(self._terms(fit), columns.T)

    def _terms(self, fit: Fit) -> dict[str, float]:
        steps = fit.blocks.weight * fit.blocks.cells.size / self.layout.sensors
        return {name: nats / steps for name, nats in fit.terms().items()}

    def _conclude(
        self, prior: OlgpPosterior[T], fit: Fit, noise: NoiseFloor, carried: Hypothesis
    ) -> tuple[OlgpPosterior[T], FrameRecord]:
        hypothesis, seconds = fit.hypothesis, self.layout.frame_seconds
        times = np.linspace(0, 1, PATH_POINTS)
        owners = hypothesis.owners(times - 1e-9 * (times == 1))
        centre, last = owners[PATH_POINTS // 2], owners[-1]
        path = fit.path.columns(knot_weights(times))[np.arange(PATH_POINTS)[:, None], owners]

        # The look-ahead belongs to the next frame, and must not be counted twice.
        own = int(np.searchsorted(fit.blocks.times, 1.0))
        columns = hypothesis.prior.hand_on(
            fit.posterior(own, fit.path.bend), self.bend_limits[0]
        ).take(last)
        support = fit.support[:own].sum(axis=0)
        known = carried.known | (support[last] >= FIRST_SUPPORT)

        cells = fit.inference.sources
        sources = self.sources.synthesise(cells.means)
        power = np.einsum("tm,tm->m", sources, sources) / len(sources)
        active = known & (power > AUDIBLE * prior.level) & (power > 0.3 * noise.variance)
        kept = np.where(prior.level > 0, LEVEL_MEMORY, 0.0)
        level = np.where(active, kept * prior.level + (1 - kept) * power, prior.level)

        unit = path[PATH_POINTS // 2]
        doubt = ((1 - cells.shares[:own]) * cells.prior.variances[:own]).mean(axis=(0, 2))
        moments = (power + doubt)[:, None, None] * unit[:, :, None] * unit[:, None]
        ard = prior.ard.predict().update(moments)
        memory, traces = self.sources.learn(prior.sources, cells)

        unlucky = fit.log_likelihood(carried.path.columns(fit.weights))
        lost = (fit.log_likelihood() - unlucky)[:own].sum()
        record = FrameRecord(
            sources,
            path=path.mT,
            spread=fit.path.spread(0.5)[centre].T,
            prior_mixing=carried.path.columns(knot_weights(np.array([0.5])))[0].T,
            prior_spread=carried.path.spread(0.5).T,
            active=active,
            jumped=last >= self.layout.outputs,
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
        return OlgpPosterior(columns, known, level, noise, ard, memory), record
