"""A particle filter on a mixing matrix that takes a random walk, one short block at a time.

Q counts particles. Their columns are kept in the M strongest principal axes of the recent
signal, where the matrix is square.
"""

from abc import abstractmethod
from collections.abc import Generator
from dataclasses import dataclass, fields, replace
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Factor, Snapshot, Update
from nsica.methods.base import Frame, Layout, OnlineMethod, Step
from nsica.methods.fixed_mixing import spread_draw
from nsica.records import PATH_POINTS, FrameRecord
from nsica.settings import Settings, setting

BLOCK_SECONDS = 0.03
LEAST_BLOCK = 32
BLOCK_DRAW = 128
MEMORY_SECONDS = 2.0
FAINT = 3e-3
"""A block with this share of the recent power counts half: it may well hold nothing but noise."""
ONSET = 10.0
"""A frame this many times louder than the recent past is new ground, and is filtered again."""
ONSET_PASSES = 5
PACES = np.array([0.3, 1.0, 5.0])
PACE_ODDS = np.array([0.5, 0.45, 0.05])
"""A column's step is Gaussian at one of these multiples of the drift: it can rest or run."""
REPULSION = 1.0
LEAST_RIDGE = 1e-4
RIDGE = 1.0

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
        "How far a column's random walk strays in a second. Less is steadier; more follows faster.",
        low=0.5,
        high=90.0,
        unit="°",
        symbol="σ_v",
        log=True,
    )


@dataclass(frozen=True)
class Cloud:
    """Equally weighted particles. Every field has the particles along its first axis."""

    columns: Array  # (Q, M, M) of unit length

    def select(self, chosen: Array) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[chosen] for f in fields(self)})


C = TypeVar("C", bound=Cloud)
S = TypeVar("S", bound=ParticleSettings)


@dataclass(frozen=True)
class Belief(Generic[C]):
    cloud: C
    axes: Array  # (N, M) orthonormal; the cloud's coordinates
    covariance: Array  # (N, N) of the recent signal


def unit_columns(columns: Array) -> Array:
    return columns / np.linalg.norm(columns, axis=-2, keepdims=True)


def resample(log_weights: Array, rng: np.random.Generator) -> Array:
    """Systematic resampling: each index appears Q times its weight, rounded up or down."""
    edges = np.cumsum(np.exp(log_weights - log_weights.max()))
    return np.searchsorted(edges, (rng.random() + np.arange(len(edges))) * edges[-1] / len(edges))


def _turn_towards(axes: Array, old: Array) -> Array:
    """The basis of the span of `axes` that is nearest to `old`, so that coordinates carry over."""
    left, _, right = np.linalg.svd(axes.T @ old)
    return axes @ left @ right


class ParticleFilter(OnlineMethod[S, Belief[C]]):
    """A subclass gives the first cloud, and how one block moves and weighs the particles."""

    proposal: ClassVar[Factor]

    def __init__(self, settings: S, layout: Layout) -> None:
        super().__init__(settings, layout)
        wanted = round(layout.frame_seconds / BLOCK_SECONDS)
        blocks = max(1, min(wanted, layout.frame_length // LEAST_BLOCK))
        self._edges = np.linspace(0, layout.frame_length, blocks + 1).astype(int)
        self._centres = (self._edges[:-1] + self._edges[1:]) / 2
        self._stride = np.radians(settings.drift) * np.sqrt(layout.frame_seconds / blocks)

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
        return Belief(cloud, np.eye(sensors, outputs), np.zeros((sensors, sensors)))

    def particles(self, posterior: Belief[C]) -> Array:
        return posterior.axes @ posterior.cloud.columns

    def step(self, prior: Belief[C], frame: Frame) -> Step[Belief[C]]:
        rng = np.random.default_rng([self.settings.seed, frame.index])
        covariance = frame.samples.T @ frame.samples / len(frame.samples)
        is_onset = np.trace(covariance) > ONSET * np.trace(prior.covariance)
        if not is_onset:
            kept = np.exp(-self.layout.frame_seconds / MEMORY_SECONDS)
            covariance = kept * prior.covariance + (1 - kept) * covariance
        axes = prior.axes
        if frame.samples.any():
            axes = _turn_towards(np.linalg.eigh(covariance)[1][:, -self.layout.outputs :], axes)
        else:
            covariance = prior.covariance
        samples = frame.samples @ axes
        blocks = np.split(samples, self._edges[1:-1])

        cloud, level = prior.cloud, np.trace(covariance) / self.layout.outputs
        for remaining in reversed(range(ONSET_PASSES if is_onset else 1)):
            # Passes run to and fro, so that each starts where the last one ended.
            order = blocks[:: -1 if remaining % 2 else 1]
            cloud, means, variances = yield from self._filter(cloud, order, level, axes, rng)
        return Belief(cloud, axes, covariance), self._record(samples, axes, means, variances)

    def _filter(
        self, cloud: C, blocks: list[Array], level: float, axes: Array, rng: np.random.Generator
    ) -> Generator[Update, None, tuple[C, Array, Array]]:
        """Also return the cloud's mean, (B, M, M), and its covariance by column, (B, M, M, M)."""

        def snapshot() -> Snapshot:
            return Snapshot({}, unit_columns(axes @ cloud.columns.mean(axis=0)))

        means, variances = [], []
        for block in blocks:
            drawn = spread_draw(block, BLOCK_DRAW, rng.integers(2**31))
            if power := float(np.mean(drawn**2)):
                trust = power / (power + FAINT * level)
                cloud, log_weights = self.propose(cloud, drawn.T / np.sqrt(power), trust, rng)
                yield Update(self.proposal, snapshot)
                # Nothing holds a silent source's column, so the prior keeps it off the others.
                log_weights = log_weights + REPULSION * np.linalg.slogdet(cloud.columns)[1]
                cloud = cloud.select(resample(log_weights, rng))
                yield Update(SELECT, snapshot)
            means.append(cloud.columns.mean(axis=0))
            offsets = (cloud.columns - means[-1]).T
            variances.append(offsets @ offsets.mT / self.settings.particles)
        return cloud, np.array(means), np.array(variances)

    def _record(self, samples: Array, axes: Array, means: Array, variances: Array) -> FrameRecord:
        """s = E[A'A]^-1 E[A]' x, which stays finite where two columns meet."""
        columns = unit_columns(means)
        ridge = LEAST_RIDGE + RIDGE * np.trace(variances, axis1=2, axis2=3)
        gram = columns.mT @ columns + ridge[:, None] * np.eye(self.layout.outputs)
        demixing = np.linalg.solve(gram, columns.mT)
        sources = self._between(demixing, np.arange(len(samples))) @ samples[:, :, None]
        path = self._between(columns, np.linspace(0, len(samples), PATH_POINTS))
        at_centre = variances[(len(variances) - 1) // 2]
        spread = np.sqrt(np.abs(np.einsum("ni,mij,nj->nm", axes, at_centre, axes)))
        return FrameRecord(sources[:, :, 0], unit_columns(axes @ path), spread)

    def _between(self, matrices: Array, times: Array) -> Array:
        """Interpolate matrices, given at the blocks' centres, at times in samples."""
        tracks = matrices.reshape(len(matrices), -1).T
        values = np.stack([np.interp(times, self._centres, track) for track in tracks], axis=1)
        return values.reshape(len(times), *matrices.shape[1:])
