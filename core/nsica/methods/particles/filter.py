"""A particle filter on a mixing matrix that takes a random walk, one short block at a time."""

from abc import abstractmethod
from collections.abc import Generator
from dataclasses import replace
from typing import ClassVar, TypeVar

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Factor, Snapshot, Update
from nsica.methods.base import Frame, Layout, OnlineMethod, Step
from nsica.methods.fixed_mixing import spread_draw
from nsica.methods.particles.cloud import Belief, C, Coordinates, resample, unit_columns
from nsica.records import PATH_POINTS, FrameRecord
from nsica.settings import Settings, setting

BLOCK_SECONDS = 0.03
LEAST_BLOCK = 64
BLOCK_DRAW = 128
EVIDENCE = 15.0
"""How many independent samples a block is worth. Neighbouring samples of sound are not."""
MEMORY_SECONDS = 2.0
FAINT = 3e-3
"""A block with this share of the recent power counts half: it may well hold nothing but noise."""
ONSET = 10.0
"""A frame with this many times the recent power is new ground, and is filtered to and fro."""
ONSET_ROUNDS = 2
PACES = np.array([0.3, 1.0, 5.0])
PACE_ODDS = np.array([0.5, 0.45, 0.05])
"""A column's step is Gaussian at one of these multiples of the drift: it can rest or run."""
REPULSION = 2.0
"""Nothing holds a silent source's column, so a factor |det A|^this keeps it off the others."""
NEAREST_COLUMNS = 1e-3
"""Columns within about twice this many radians of each other are not told apart."""

SELECT = Factor(
    "Select the particles",
    ("A",),
    (r"\tilde{w}_q = w_q / \sum_j w_j", r"\hat{A} = \sum_q \tilde{w}_q A_q"),
    "(40)-(41)",
    "Particles of high weight multiply and the others die out. Their mean is the estimate.",
)


class ParticleSettings(Settings):
    particles: int = setting(
        200,
        "Particles",
        "More particles follow more sources and faster motion, and take longer.",
        low=10,
        high=2000,
        symbol="Q",
        log=True,
        structural=True,
    )
    drift: float = setting(
        10.0,
        "Drift",
        "How far a column's random walk strays in a second of sound; slowly sampled signals "
        "walk more slowly. Less is steadier; more follows faster.",
        low=0.5,
        high=90.0,
        unit="°",
        symbol="σ_v",
        log=True,
    )


S = TypeVar("S", bound=ParticleSettings)


class ParticleFilter(OnlineMethod[S, Belief[C]]):
    """A subclass gives the first cloud, and how one block moves and weighs the particles."""

    proposal: ClassVar[Factor]

    def __init__(self, settings: S, layout: Layout) -> None:
        super().__init__(settings, layout)
        wanted = round(layout.frame_seconds / BLOCK_SECONDS)
        blocks = max(1, min(wanted, layout.frame_length // LEAST_BLOCK))
        self._edges = np.linspace(0, layout.frame_length, blocks + 1).astype(int)
        self._knots = np.r_[0, (self._edges[:-1] + self._edges[1:]) // 2, layout.frame_length]
        # At low rates a block is long but holds no more evidence, so its step must not grow.
        seconds = min(layout.frame_seconds / blocks, 1.5 * BLOCK_SECONDS)
        self._stride = np.radians(settings.drift) * np.sqrt(seconds)

    @abstractmethod
    def first_cloud(self, columns: Array) -> C:
        """Particles that know nothing yet, at these (Q, M, M) columns."""

    @abstractmethod
    def propose(
        self, cloud: C, block: Array, trust: float, rng: np.random.Generator
    ) -> tuple[C, Array]:
        """Move the particles, and give their (Q,) log weights.

        `block` is (M, samples) at unit power. `trust`, from 0 to 1, scales its evidence.
        """

    def draw_strides(self, rng: np.random.Generator) -> Array:
        """(Q, M) standard deviations of each column's next step."""
        shape = self.settings.particles, self.layout.outputs
        return self._stride * PACES[np.searchsorted(PACE_ODDS.cumsum()[:-1], rng.random(shape))]

    def initial(self) -> Belief[C]:
        sensors, outputs = self.layout.sensors, self.layout.outputs
        rng = np.random.default_rng(self.settings.seed)
        scatter = rng.standard_normal((self.settings.particles, outputs, outputs))
        cloud = self.first_cloud(unit_columns(np.eye(outputs) + 0.3 * scatter / np.sqrt(outputs)))
        return Belief(cloud, Coordinates.unknown(sensors, outputs))

    def particles(self, posterior: Belief[C]) -> Array:
        return posterior.draw(np.random.default_rng(self.settings.seed))

    def blocks(self, samples: Array) -> list[Array]:
        return np.split(samples, self._edges[1:-1])

    def step(self, prior: Belief[C], frame: Frame) -> Step[Belief[C]]:
        rng = np.random.default_rng([self.settings.seed, frame.index])
        old, covariance = prior.coordinates, frame.samples.T @ frame.samples / len(frame.samples)
        is_onset = np.trace(covariance) > ONSET * np.trace(old.covariance)
        kept = np.exp(-self.layout.frame_seconds / MEMORY_SECONDS)
        added = covariance if is_onset else (1 - kept) * covariance
        belief = prior
        if covariance.any():
            belief = prior.moved_to(old.following(kept * old.covariance + added))

        blocks = self.blocks(frame.samples)
        for order in [blocks, blocks[::-1]] * (ONSET_ROUNDS if is_onset else 0):
            for block in order:
                belief = yield from self._filter(belief, block, rng)
        means, middle = [belief.mean], belief
        for index, block in enumerate(blocks):
            belief = yield from self._filter(belief, block, rng)
            means.append(belief.mean)
            if 2 * index < len(blocks):
                middle = belief

        columns = np.array([*means, means[-1]])
        walked = self._stride**2 * (PACE_ODDS @ PACES**2) * len(blocks) / 2
        return belief, FrameRecord(
            sources=self._separate(frame.samples, columns),
            path=self._path(columns),
            spread=middle.draw(rng).std(axis=0),
            prior_mixing=prior.mean,
            prior_spread=prior.draw(rng, walked).std(axis=0),
        )

    def _filter(
        self, belief: Belief[C], block: Array, rng: np.random.Generator
    ) -> Generator[Update, None, Belief[C]]:
        def snapshot() -> Snapshot:
            return Snapshot({}, belief.mean)

        drawn = spread_draw(block, BLOCK_DRAW, int(rng.integers(2**31)))
        white, power = belief.coordinates.whiten(drawn).T, float(np.mean(drawn**2))
        if not (scale := np.sqrt(np.mean(white**2))):
            return belief
        trust = power / (power + FAINT * np.diag(belief.coordinates.covariance).mean())
        white = white / scale + belief.coordinates.filler(len(drawn), rng)
        cloud, fit = self.propose(belief.cloud, white, trust, rng)
        belief = replace(belief, cloud=cloud)
        yield Update(self.proposal, snapshot)
        apart = REPULSION * np.linalg.slogdet(cloud.columns)[1]
        belief = replace(belief, cloud=cloud.select(resample(fit + apart, rng)))
        yield Update(SELECT, snapshot)
        return belief

    def _separate(self, samples: Array, columns: Array) -> Array:
        """Fade from each knot's inverse to the next one's, so that the outputs never click."""
        demixing = np.linalg.pinv(columns, rtol=NEAREST_COLUMNS)
        parts = np.split(samples, self._knots[1:-1])
        faded = []
        for part, first, last in zip(parts, demixing[:-1], demixing[1:], strict=True):
            fade = np.linspace(0, 1, len(part), endpoint=False)[:, None]
            faded.append(part @ first.T + fade * (part @ (last - first).T))
        return np.concatenate(faded)

    def _path(self, columns: Array) -> Array:
        times = np.linspace(0, self.layout.frame_length, PATH_POINTS)
        weights = [np.interp(times, self._knots, one) for one in np.eye(len(columns))]
        return unit_columns(np.einsum("kp,knm->pnm", weights, columns))
