"""Sequential Monte Carlo ICA (34-41): particles draw the sources, and each has a Kalman filter."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Factor, Node, SourceView
from nsica.methods.base import Frame
from nsica.methods.density_view import AMPLITUDES, density_view
from nsica.methods.particles.cloud import Belief, Cloud, unit_columns
from nsica.methods.particles.filter import EVIDENCE, ParticleFilter, ParticleSettings
from nsica.methods.particles.markov_sources import draw_components, draw_sources
from nsica.records import FrameRecord
from nsica.settings import setting

SKIP = 2
"""Sources are drawn for every second sample on offer, which halves the time at little loss."""
QUIETEST, LOUDEST = 1e-3, 2.0
"""The components' variances start evenly spaced in decibels, relative to the block's power."""
VARIANCE_STEP = 0.1
MEMORY = 0.95
"""The share of a block's departure from the prior, in variances and transitions, that lasts."""
STAY_COUNT = 20.0
WIDEST = 0.2
"""The Kalman filter's standard deviation for a column of which nothing is known."""


class SmcIcaSettings(ParticleSettings):
    components: int = setting(
        4,
        "Components",
        "How many Gaussians, from faint to loud, each source switches between.",
        low=2,
        high=8,
        symbol="K",
        structural=True,
    )
    noise_db: float = setting(
        -18.0,
        "Assumed noise",
        "Relative to the signal. More lets the Kalman filters move faster; "
        "less tells close columns apart.",
        low=-50.0,
        high=-10.0,
        unit="dB",
        symbol="1/β",
    )


@dataclass(frozen=True)
class KalmanCloud(Cloud):
    """`columns` are the Kalman filters' means."""

    covariance: Array  # (Q, M, M) P; vec(A) has covariance P ⊗ I, as C_t = s' ⊗ I in (35)
    offsets: Array  # (Q, M, K) of each component's log variance from where it started
    counts: Array  # (Q, M, K, K) recent transitions between components

    @property
    def doubt(self) -> Array:
        return np.diagonal(self.covariance, axis1=1, axis2=2)

    @property
    def variances(self) -> Array:
        """(Q, M, K)"""
        return np.geomspace(QUIETEST, LOUDEST, self.offsets.shape[2]) * np.exp(self.offsets)

    @property
    def transitions(self) -> Array:
        """(Q, M, K, K) the mean of a Dirichlet posterior whose prior favours staying."""
        counts = self.counts + 1 + STAY_COUNT * np.eye(self.counts.shape[2])
        return counts / counts.sum(axis=3, keepdims=True)

    def predict(self, strides: Array, rng: np.random.Generator) -> "KalmanCloud":
        """(34) with (Q, M) standard deviations, and the variances' own random walk in (38)."""
        covariance = self.covariance + strides[:, None] ** 2 * np.eye(strides.shape[1])
        shrink = np.minimum(1, WIDEST / np.sqrt(self.doubt + strides**2))
        return KalmanCloud(
            self.columns,
            covariance * shrink[:, None] * shrink[:, :, None],
            MEMORY * self.offsets + VARIANCE_STEP * rng.standard_normal(self.offsets.shape),
            MEMORY * self.counts,
        )


def kalman_update(
    columns: Array, covariance: Array, sources: Array, block: Array, noise: float
) -> tuple[Array, Array]:
    """Condition A on `block` = A `sources` + noise, for (Q, M, T) sources and an (M, T) block."""
    covariance = np.linalg.inv(np.linalg.inv(covariance) + sources @ sources.mT / noise)
    return columns + (block - columns @ sources) @ sources.mT @ covariance / noise, covariance


class SmcIca(ParticleFilter[SmcIcaSettings, KalmanCloud]):
    """Given a particle's sources, (34)-(35) are linear and Gaussian in the mixing matrix."""

    settings_type = SmcIcaSettings
    graph = (
        Node("previous", r"\mathbf{a}^{(l-1)}", (0, 1)),
        Node("A", r"\mathbf{a}^{(l)}", (1, 1), ("previous",)),
        Node("tau", r"\tau", (1, 0)),
        Node("z", r"z_t", (2, 0), ("tau",)),
        Node("gamma", r"\gamma", (3, 0)),
        Node("s", r"\mathbf{s}_t", (2, 1), ("z", "gamma")),
        Node("x", r"\mathbf{x}_t", (1.5, 2), ("A", "s"), observed=True),
    )
    proposal = Factor(
        "Draw the sources and run the Kalman filters",
        ("gamma", "tau", "z", "s", "A"),
        (
            r"\mathbf{a}^{(l)} = \mathbf{a}^{(l-1)} + \mathbf{v}^{(l)}",
            r"\mathbf{x}_t = (\mathbf{s}_t^T \otimes \mathbf{I}) \mathbf{a}^{(l)} + \varepsilon_t",
            r"w_q \propto p(\mathbf{X} | \Theta_q)\, p(\Theta_q) / \pi(\Theta_q)",
        ),
        "(34)-(39)",
        "Each particle draws its own sources, and its Kalman filter learns the matrix from them.",
    )

    def first_cloud(self, columns: Array) -> KalmanCloud:
        count, outputs, size = len(columns), self.layout.outputs, self.settings.components
        return KalmanCloud(
            columns,
            np.tile(WIDEST**2 * np.eye(outputs), (count, 1, 1)),
            np.zeros((count, outputs, size)),
            np.zeros((count, outputs, size, size)),
        )

    def propose(
        self, cloud: KalmanCloud, block: Array, trust: float, rng: np.random.Generator
    ) -> tuple[KalmanCloud, Array]:
        block = np.ascontiguousarray(block[:, ::SKIP])
        (outputs, length), size = block.shape, self.settings.components
        noise, worth = self._noise, trust * EVIDENCE / length

        cloud = cloud.predict(self.draw_strides(rng), rng)
        variances, covariance = cloud.variances, cloud.covariance

        # Sources drawn blindly from their prior would never fit, so they are drawn given the
        # block and a trial matrix from the filter's prediction. The weight is that matrix's fit.
        scatter = rng.standard_normal(covariance.shape) @ np.linalg.cholesky(covariance).mT
        trial = unit_columns(cloud.columns + scatter)
        demixing = np.linalg.inv(trial)
        exact = demixing @ block
        blurred = variances + noise * (demixing**2).sum(axis=2, keepdims=True)
        components, counts, fits = draw_components(
            exact.reshape(-1, length),
            blurred.reshape(-1, size),
            cloud.transitions.reshape(-1, size, size),
            rng,
        )
        chosen = np.take_along_axis(variances, components.reshape(exact.shape), axis=2)
        sources = draw_sources(exact, trial.mT @ trial, chosen, noise, rng)
        fit = fits.reshape(-1, outputs).sum(axis=1) - length * np.linalg.slogdet(trial)[1]

        columns, covariance = kalman_update(
            cloud.columns, covariance, sources, block, noise / worth
        )
        counts = cloud.counts + worth * counts.reshape(cloud.counts.shape)
        return KalmanCloud(unit_columns(columns), covariance, cloud.offsets, counts), worth * fit

    def source_views(
        self, posterior: Belief[KalmanCloud], frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        cloud, scaled = posterior.cloud, []
        demixing = np.linalg.pinv(unit_columns(cloud.columns.mean(axis=0)))
        for block in self.blocks(posterior.coordinates.whiten(frame.samples)):
            scaled.append(block @ demixing.T / (np.sqrt(np.mean(block**2)) or 1.0))
        visits = (cloud.counts + 1e-9).sum(axis=(0, 2))[:, :, None]
        variances = cloud.variances.mean(axis=0)[:, :, None] + self._noise
        bells = np.exp(-0.5 * AMPLITUDES**2 / variances) / np.sqrt(2 * np.pi * variances)
        components = bells * visits / visits.sum(axis=1, keepdims=True)
        caption = "The particles' mean mixture with the noise, weighted by its recent use."
        return [
            density_view(caption, "block RMS", signal, parts.sum(axis=0), list(parts))
            for signal, parts in zip(np.concatenate(scaled).T, components, strict=True)
        ]

    @property
    def _noise(self) -> float:
        return 10 ** (self.settings.noise_db / 10)
