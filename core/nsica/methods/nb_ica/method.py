"""One frame of NB-ICA: predict, scout, climb the bound, hand on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Snapshot, Update
from nsica.methods.base import Frame, Layout, OnlineMethod, Step
from nsica.methods.nb_ica.bundles import Rays
from nsica.methods.nb_ica.scout import scout
from nsica.methods.nb_ica.settings import NbSettings
from nsica.methods.nb_ica.tracks import Tracks
from nsica.priors import PriorOptions, source_prior_class
from nsica.priors.ard import Ard
from nsica.records import PATH_POINTS, FrameRecord
from nsica.variational.cells import Blocks
from nsica.variational.factors import GRAPH
from nsica.variational.inference import Inference, Priors
from nsica.variational.noise import cell_weights, measure_noise, noise_prior

BLUR0, BLUR1, BLUR2, KEEP, CLEAR, FAINT = 1e-4, 1.0, 0.1, 0.1, 8.0, 1e-3
RISE, BLUR3, WEAK, SURE = 1.5, 1.5, 0.05, 8
TEMPER = 4.0
DEBUG: list = []


@dataclass(frozen=True)
class Posterior:
    tracks: Tracks
    ard: Ard
    noise: Array
    sources: Any
    level: Array
    floor: float = np.inf
    rays: Rays | None = None


class NbIca(OnlineMethod[NbSettings, Posterior]):
    settings_type = NbSettings
    graph = GRAPH
    objective = "The variational bound (23): a strict lower bound on the frame's log evidence."

    def __init__(self, settings: NbSettings, layout: Layout) -> None:
        super().__init__(settings, layout)
        self.blocks = Blocks.of(layout.frame_length, layout.rate)
        options = PriorOptions(layout.outputs, settings.components, settings.mixture_strength, True)
        self.source_prior = source_prior_class(settings.source_prior)(options)

    def initial(self) -> Posterior:
        given, sensors, outputs = self.settings, self.layout.sensors, self.layout.outputs
        ard = Ard.initial(
            outputs, sensors, given.wishart, given.ard_shape, given.ard_rate, given.wishart_dof
        )
        tracks = Tracks.unknown(np.eye(sensors, outputs))
        return Posterior(
            tracks, ard, np.full(sensors, 1e-4), self.source_prior.initial(), np.zeros(outputs)
        )

    def step(self, prior: Posterior, frame: Frame) -> Step[Posterior]:
        given, seconds, length = self.settings, self.layout.frame_seconds, self.layout.frame_length
        cells = self.blocks.analyse(frame.samples.T)
        measured = min(measure_noise(cells, True) or prior.floor, RISE * prior.floor)
        measured = measured if np.isfinite(measured) else 1e-4
        noise = noise_prior(prior.noise, measured, 2 * given.noise_strength)
        expected = prior.tracks.predict(seconds, given.forgetting)
        rays = Rays.of(cells, self.blocks.edges, measured)
        seen = scout(cells, rays, prior.rays or rays, expected)
        tracks = seen.tracks
        speed = BLUR1 * (tracks.velocity**2).sum(axis=0) + BLUR2 * tracks.speed_variance
        recent = tracks.silence < 1.5 * seconds
        blur = BLUR0 + (speed[recent] if recent.any() else speed).max() * seconds**2 / 12
        blur = max(blur, BLUR0 + BLUR3 * seen.turns.max() ** 2 / 12)
        weights = cell_weights(cells, noise, blur)
        keep = (1 - given.forgetting) * KEEP * (prior.tracks.silence == 0) * ~seen.jumped
        priors = Priors(
            tracks.columns,
            tracks.variance / TEMPER,
            prior.ard.predict(1 - given.forgetting),
            noise,
            self.source_prior.predict(prior.sources, keep),
        )
        cut, parts = seen.cut, []
        if cut:
            old = replace(
                priors,
                columns=np.where(seen.jumped, expected.columns, tracks.columns),
                direction_variance=np.where(seen.jumped, expected.variance, tracks.variance),
            )
            parts.append(
                Inference(cells[:, :cut], weights[:cut], old, self.source_prior, old.columns)
            )
            for _ in parts[0].sweeps(given.sweeps, given.tolerance):
                pass
        fit = Inference(cells[:, cut:], weights[cut:], priors, self.source_prior, seen.start)
        parts.append(fit)

        def snapshot() -> Snapshot:
            each = [part.terms() for part in parts]
            return Snapshot({k: sum(t[k] for t in each) / length for k in each[0]}, fit.columns)

        n = 0
        for factor in fit.sweeps(given.sweeps, given.tolerance):
            n += 1
            yield Update(factor, snapshot)
        found = np.hstack([part.mean * part.lengths[:, None] for part in parts])
        power = np.einsum("mt,mt->m", found, found) / length
        clarity = (fit.mean**2 @ fit.weights) / (fit.variance @ fit.weights)
        squares = fit.mean**2
        clarity = np.einsum("mt,mt->m", squares, squares / (squares + 10 * fit.variance)) / (
            squares.sum(axis=1) + 1e-300
        )
        active = (clarity > CLEAR / 16) & (power > FAINT * prior.level)
        level = np.where(active, np.maximum(power, 0.95 * prior.level), prior.level)
        columns = fit.columns
        angle = np.arccos(np.clip((columns * tracks.columns).sum(axis=0), -1, 1))
        strayed = np.abs((columns * seen.start).sum(axis=0)) < np.cos(0.15)
        sure = (
            ~strayed
            | ((power > WEAK * power.max()) & ~seen.jumped.any())
            | (rays.presence(columns).sum(axis=1) > SURE)
        )
        active &= sure | tracks.unused
        lost = active & (angle > tracks.reach())
        after = tracks.jump(lost, columns).update(
            columns, fit.information() / TEMPER, active, seconds
        )
        path = np.tile(after.columns, (PATH_POINTS, 1, 1))
        path[np.linspace(0, length, PATH_POINTS) < cut] = parts[0].columns
        variance = np.mean(fit.mean**2 + fit.variance, axis=1)
        DEBUG.append((n // 7, clarity, power, blur, cut, fit.columns))
        record = FrameRecord(
            sources=self.blocks.synthesise(found).T,
            path=path,
            spread=after.spread,
            prior_mixing=expected.columns,
            prior_spread=expected.spread,
            active=active,
            jumped=seen.jumped | lost,
            ard=fit.ard.diagonals / variance[:, None],
            terms=snapshot().terms,
            surprise=float(0.5 * (active * fit.information()) @ angle**2 / length),
            noise=1 / fit.noise.mean,
        )
        return Posterior(
            after, fit.ard, 1 / fit.noise.mean, fit.belief.posterior, level, measured, rays
        ), record
