"""OLGP-ICA (sections III-C and IV-B): Gaussian processes on the columns and on the sources."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np

from nsica.aliases import Array, ignore_progress
from nsica.inspection import Factor, Node, Snapshot, SourceView, Trace, Update
from nsica.methods.base import Frame, Step
from nsica.methods.fixed_mixing import Whitening
from nsica.methods.gp_ica import GpIca, GpIcaSettings
from nsica.priors.gaussian_process_chaos import hints_at_chaos, noise_ceiling
from nsica.priors.gaussian_process_online import (
    Beliefs,
    OnlineProcessSettings,
    ProcessBelief,
    ProcessSources,
)
from nsica.priors.gaussian_process_source import (
    KERNEL_TRACES,
    past_and_present,
    prediction_view,
)
from nsica.records import FrameRecord
from nsica.tracking.graph import PATH_NODES
from nsica.tracking.olgp import Olgp, OlgpPosterior
from nsica.tracking.path import ColumnBelief
from nsica.tracking.settings import OlgpSettings

HOP_SECONDS = 0.016
LEAST_HOP = 64
"""Samples, where the frame and the look-ahead allow: a block must hold far more than p."""

KERNELS = Factor(
    "Source kernels",
    ("kernel",),
    (
        r"F = \log \mathcal{N}(\hat s \mid 0, Q + V) - \frac{1}{2} \mathrm{tr}\,V^{-1} (K - Q)",
        r"Q = K_{fu} K_{uu}^{-1} K_{uf}",
        r"(\lambda, \xi)^{(l)}:\ \mathrm{climb}\ \partial F / \partial \lambda,"
        r"\ \partial F / \partial \xi\ \mathrm{from}\ (\lambda, \xi)^{(l-1)}",
    ),
    "(48)-(49)",
    "Each sounding source's kernel climbs the marginal likelihood of this frame. With the "
    "posterior of the function, it is the next frame's prior, so this frame's free energy stays.",
)


class OlgpIcaSettings(OnlineProcessSettings, OlgpSettings):
    """The settings of the sources' Gaussian processes and of the tracker."""


Posterior = OlgpPosterior[Beliefs]


class OlgpIca(Olgp[OlgpIcaSettings, Beliefs]):
    settings_type = OlgpIcaSettings
    traces: ClassVar[Mapping[str, Trace]] = {**KERNEL_TRACES, **Olgp.traces}
    objective = (
        "A Laplace approximation, not a strict bound: the likelihood with the sources integrated "
        "out, the price of fitting their Gaussian processes, and the paths' divergence from their "
        "prior."
    )
    graph = (
        *PATH_NODES,
        Node("kernel", r"\lambda_s, \xi_s", (4, 0)),
        Node("last_function", r"f^{(l-1)}", (4, 1)),
        Node("function", "f", (3, 0), ("kernel", "last_function")),
        Node("sources", "s_t", (3, 1), ("function",)),
    )

    def source_model(self) -> ProcessSources:
        transform = self.short_time(max(HOP_SECONDS, LEAST_HOP / self.layout.rate))
        return ProcessSources(self.settings, self.layout, transform)

    def step(self, prior: Posterior, frame: Frame) -> Step[Posterior]:
        if not prior.known.any():
            prior = self._start_on_chaos(prior, frame.samples)
        posterior, record = yield from super().step(prior, frame)
        if self.settings.learn_kernel:
            yield Update(KERNELS, lambda: Snapshot(record.terms, record.mixing))
        return posterior, record

    def source_views(
        self, posterior: Posterior, frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        span = self.settings.residual_span(self.layout.rate)
        return [
            prediction_view(belief.function, signal / belief.scale, span, self.layout.rate)
            for belief, signal in zip(posterior.sources, record.sources.T, strict=True)
            if belief.function is not None
        ]

    def _start_on_chaos(self, prior: Posterior, samples: Array) -> Posterior:
        """The prior with GP-ICA's columns for these samples, if they hold chaotic sources."""
        settings = self.settings
        whitened = Whitening.of(samples, self.layout.outputs).matrix @ samples.T
        if not any(hints_at_chaos(signal, settings) for signal in whitened):
            return prior
        span = settings.residual_span(self.layout.rate)
        shared = settings.model_dump(include=set(GpIcaSettings.model_fields))
        fit = GpIca(GpIcaSettings(**shared), self.layout).fit(samples, ignore_progress)
        beliefs = []
        for function, scale, signal in zip(
            fit.functions, fit.scales, fit.demixing @ samples.T, strict=True
        ):
            inputs, targets = past_and_present(signal / scale, settings.order)
            ceiling = noise_ceiling(signal, scale * (targets - function.mean(inputs)), span)
            beliefs.append(ProcessBelief(function.kernel, noise_ceiling=ceiling))
        if np.isinf([belief.noise_ceiling for belief in beliefs]).all():
            return prior
        columns = ColumnBelief.unknown(fit.columns.T, self.newcomer.xi, self.newcomer.bend)
        known = np.count_nonzero(fit.demixing, axis=1) > 0
        # The tracker forgets columns that it found before the first loud sound.
        noise = replace(prior.noise, loudest=float(np.mean(samples**2)))
        return replace(prior, columns=columns, known=known, noise=noise, sources=tuple(beliefs))
