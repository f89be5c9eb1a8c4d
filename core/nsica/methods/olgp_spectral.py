"""OLGP spectral, this project's own extension of OLGP-ICA: sources with short-time spectra."""

from typing import Any

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Curve, Node, SourceView
from nsica.methods.base import Frame
from nsica.priors.spectral import Spectra, SpectralSources
from nsica.records import FrameRecord
from nsica.settings import setting
from nsica.tracking.graph import PATH_NODES
from nsica.tracking.olgp import Olgp, OlgpPosterior
from nsica.tracking.settings import OlgpSettings


class OlgpSpectralSettings(OlgpSettings):
    window_seconds: float = setting(
        0.032,
        "Window",
        "The length of the short-time transform. Long windows resolve harmonics; short ones "
        "follow onsets and fast motion.",
        low=0.002,
        high=0.1,
        unit="s",
        log=True,
    )
    envelope_bins: int = setting(
        1,
        "Envelope reach",
        "How many frequency bins on either side are averaged into a source's envelope.",
        low=0,
        high=32,
        unit="bins",
    )
    firmness: float = setting(
        10.0,
        "Envelope weight",
        "How firmly a cell's variance is tied to the envelope: half the Student-t's degrees of "
        "freedom.",
        low=0.1,
        high=100.0,
        symbol="c",
        log=True,
        advanced=True,
    )


class OlgpSpectral(Olgp[OlgpSpectralSettings, Spectra]):
    settings_type = OlgpSpectralSettings
    separates_more_sources_than_sensors = True
    graph = (
        *PATH_NODES,
        Node("spectra", "V", (3, 0)),
        Node("sources", "s_t", (3, 1), ("spectra",)),
    )

    def source_model(self) -> SpectralSources:
        settings = self.settings
        transform = self.short_time(settings.window_seconds / 2)
        return SpectralSources(
            transform, self.layout.outputs, settings.envelope_bins, settings.firmness
        )

    def source_views(
        self, posterior: OlgpPosterior[Spectra], frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        """Each output's spectrum against its envelope, both averaged over the frame."""
        transform = self.short_time(self.settings.window_seconds / 2)
        padded = np.pad(record.sources, ((transform.margin,) * 2, (0, 0)))
        cells = transform.analyse(padded, transform.margin)
        spectra = (cells[transform.centres <= transform.length] ** 2).mean(axis=(0, 1))
        hertz = np.linspace(0, self.layout.rate / 2, spectra.shape[1])
        floor = posterior.noise.variance

        def curve(label: str, power: Array, style: Any) -> Curve:
            return Curve(label, hertz, 10 * np.log10(np.maximum(power / floor, 1e-3)), style)

        return [
            SourceView(
                "The source is determined where its envelope stands well above the noise.",
                "Frequency (Hz)",
                "Power over the noise (dB)",
                (curve("output", spectrum, "data"), curve("envelope", envelope, "model")),
            )
            for spectrum, envelope in zip(spectra, posterior.sources.latest, strict=True)
        ]
