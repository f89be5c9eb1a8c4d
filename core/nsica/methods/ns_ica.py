"""Nonstationary ICA: a particle filter on a random-walk mixing matrix."""

import math

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Factor, Node, SourceView
from nsica.methods.base import Frame
from nsica.methods.density_view import AMPLITUDES, density_view
from nsica.methods.particles.cloud import Belief, Cloud, unit_columns
from nsica.methods.particles.filter import EVIDENCE, ParticleFilter, ParticleSettings
from nsica.records import FrameRecord
from nsica.settings import setting

FLOOR = 0.01
"""The least amplitude of a source, relative to its block, so that silence has a finite density."""


class NsIcaSettings(ParticleSettings):
    shape: float = setting(
        1.0,
        "Source shape",
        "The exponent of every source's fixed density. 1 is Laplace, which suits speech; "
        "2 is Gaussian; above 2 suits flat sources such as hum.",
        low=0.5,
        high=6.0,
        symbol="R",
    )


class NsIca(ParticleFilter[NsIcaSettings, Cloud]):
    """x = A s with p(s_m) proportional to exp(-|s_m / width|^R).

    A source's width in a block is unknown, and integrating it out under the prior 1 / width
    leaves, per sample, -log|det A| - sum_m log(mean |s_m|^R) / R.
    """

    settings_type = NsIcaSettings
    graph = (
        Node("previous", r"A^{(l-1)}", (0, 0)),
        Node("A", r"A^{(l)}", (1, 0), ("previous",)),
        Node("s", r"\mathbf{s}_t", (2, 0)),
        Node("x", r"\mathbf{x}_t", (1.5, 1), ("A", "s"), observed=True),
    )
    proposal = Factor(
        "Move and weigh the particles",
        ("A",),
        (
            r"A_q^{(l)} = A_q^{(l-1)} + V_q",
            r"w_q = \prod_t |\det A_q|^{-1} \prod_m p\left([A_q^{-1} \mathbf{x}_t]_m\right)",
        ),
        "(34)",
        "Each matrix takes a random step. It weighs more, the better its outputs fit the density.",
    )

    def first_cloud(self, columns: Array) -> Cloud:
        return Cloud(columns)

    def propose(
        self, cloud: Cloud, block: Array, trust: float, rng: np.random.Generator
    ) -> tuple[Cloud, Array]:
        steps = self.draw_strides(rng)[:, None] * rng.standard_normal(cloud.columns.shape)
        columns = unit_columns(cloud.columns + steps)
        demixing, shape = np.linalg.inv(columns), self.settings.shape
        sources = (demixing.reshape(-1, len(block)) @ block).reshape(len(columns), *block.shape)
        floor = FLOOR * np.linalg.norm(demixing, axis=2)
        widths = (np.abs(sources) ** shape).mean(axis=2) + floor**shape
        fit = -np.linalg.slogdet(columns)[1] - np.log(widths).sum(axis=1) / shape
        return Cloud(columns), trust * EVIDENCE * fit

    def source_views(
        self, posterior: Belief[Cloud], frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        shape, scaled = self.settings.shape, []
        for block in self.blocks(record.sources):
            widths = (np.abs(block) ** shape).mean(axis=0) ** (1 / shape)
            scaled.append(block / np.where(widths, widths, 1))
        area = 2 * shape ** (1 / shape) * math.gamma(1 + 1 / shape)
        density = np.exp(-(np.abs(AMPLITUDES) ** shape) / shape) / area
        caption = "The fixed density. Only its width follows the source, block by block."
        return [density_view(caption, "widths", s, density) for s in np.concatenate(scaled).T]
