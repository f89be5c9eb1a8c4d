"""Online separation of sources that reach the sensors with delays and echoes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Snapshot, SourceView, Update
from nsica.methods.base import Frame, Layout, OnlineMethod, Step
from nsica.priors.ard import ARD_FACTOR, Ard
from nsica.records import FrameRecord
from nsica.rooms.cells import Bands, Cells
from nsica.rooms.columns import ColumnPrior, Columns, seat_covariances
from nsica.rooms.graph import ACTIVITY, COLUMNS, FILTER, GRAPH, SEATS, TRACES, phase_view
from nsica.rooms.mixture import Mixture
from nsica.rooms.seating import Seating
from nsica.rooms.seats import Onsets
from nsica.rooms.sensors import listening_points, most_distinct
from nsica.rooms.settings import RoomSettings
from nsica.rooms.wiener import images
from nsica.shorttime import LEAST_HOP, ShortTime, quick_hop

ONSET_HOP_SECONDS = 0.016
LEAST_DELAY_SAMPLES = 4
LEAST_PACE_RATE = 8000
"""Seats gather evidence by the sample, so slower input counts as if played at this rate."""
SPARE_SENSORS = 2
MOST_COEFFICIENTS = 2**15
"""Bins times sensors squared. It bounds a posterior's size, and a run keeps hundreds of them."""
FADE_SHARE = 0.125  # of a hop
ACTIVITY_BAND_HZ = 350
ENVELOPE_BAND_HZ = 100
HEARD_COUNT, QUIET_COUNT = 0.5, 0.01
"""Pseudo-counts of a source in each band's activity, by what the onsets showed of it."""
QUIET_PRESENCE, EMPTY_PRESENCE = 0.2, 0.05
"""A silent output would otherwise be handed the others' echoes."""
STRIDE_RATE = 0.03
"""A seat that moves this far a second forgets its columns by a further factor e in each frame."""
LINGERING_SHARE = 0.07
"""An active source whose onsets are drowned stays active while it has this share of the power."""
LEAST_SHARE = 1e-4
LEAST_POWER = 1e-20
REDUNDANCY = 2
"""Windows overlap by half, so the cells hold every sample twice."""


@dataclass(frozen=True)
class RoomPosterior:
    seating: Seating
    columns: Columns
    ard: Ard
    active: Array  # (M,) bool
    sensors: Array  # (K,) those that the columns describe
    points: Array  # (M,) at which of those each output is heard
    tail: Array  # (samples, M) how the last frame's filters would have gone on


class RoomIva(OnlineMethod[RoomSettings, RoomPosterior]):
    """Seats from the delays of onsets, complex columns about them, and a Wiener filter."""

    settings_type = RoomSettings
    graph = GRAPH
    traces = TRACES
    objective = (
        "The log posterior of the columns and the activity, with each short-time cell's source "
        "summed out and faint cells weighted down. Every sweep raises it, but it is taken at the "
        "mode and is no bound on the evidence."
    )

    def __init__(self, settings: RoomSettings, layout: Layout) -> None:
        from scipy.fft import prev_fast_len

        super().__init__(settings, layout)
        self._size = min(layout.sensors, layout.outputs + SPARE_SENSORS)
        wanted = max(2 * LEAST_HOP, round(settings.window_seconds * layout.rate / 2))
        hop = min(wanted, layout.max_margin // 2, MOST_COEFFICIENTS // self._size**2)
        self._long = ShortTime(prev_fast_len(hop, real=True), layout.frame_length)
        self._short = ShortTime(quick_hop(ONSET_HOP_SECONDS * layout.rate), layout.frame_length)
        self.margin = max(self._long.margin, self._short.margin)
        self._fade = min(round(FADE_SHARE * self._long.hop), layout.frame_length)
        self._pace = layout.frame_length / max(layout.rate, LEAST_PACE_RATE)
        self._omega = np.linspace(0, np.pi, self._long.hop + 1)
        self._activity_bands = self._bands(ACTIVITY_BAND_HZ)
        self._envelope_bands = self._bands(ENVELOPE_BAND_HZ)
        # Windows reach into the neighbouring frames, which will count that sound again.
        self._own_share = layout.frame_length / (len(self._long.centres) * self._long.hop)

    def initial(self) -> RoomPosterior:
        outputs, sensors = self.layout.outputs, self.layout.sensors
        columns = Columns.vague(outputs, self._size, len(self._omega)).packed()
        ard = Ard.initial(outputs, sensors)
        seating, first = Seating.empty(outputs), np.zeros(outputs, int)
        used, tail = np.arange(self._size), np.zeros((0, outputs))
        return RoomPosterior(seating, columns, ard, seating.heard, used, first, tail)

    def step(self, prior: RoomPosterior, frame: Frame) -> Step[RoomPosterior]:
        seating = prior.seating.update(self._onsets(frame, prior.seating), self._pace)
        sensors = prior.sensors
        if not prior.seating.seated.any():
            sensors = most_distinct(frame.padded, self._size)
        cells = self._cells(frame, sensors)

        start = last = prior.columns.unpacked()
        column_prior = self._predict(last, seating, cells, sensors)
        if seating.afresh.any():
            start = column_prior.approach(column_prior.approach(last, cells), cells)
        may_sound = seating.seated | ~seating.seated.any()
        counts = np.where(seating.heard, HEARD_COUNT, QUIET_COUNT) * may_sound
        columns, mixture = start, Mixture.start(cells, self._activity_bands, counts, start)
        snapshot = partial(self._snapshot, column_prior, start)
        yield Update(SEATS, partial(snapshot, columns, mixture))

        for _ in range(self.settings.sweeps):
            mixture = mixture.fit_activity()
            yield Update(ACTIVITY, partial(snapshot, columns, mixture))
            columns = column_prior.update(columns, cells, mixture.shares, mixture.distances)
            mixture = mixture.under(columns)
            yield Update(COLUMNS, partial(snapshot, columns, mixture))
        final = snapshot(columns, mixture)

        gains = seating.gains(self.layout.sensors)
        points = listening_points(gains[:, sensors], prior.points, seating.afresh)
        sources, tail = self._filter(cells, columns, seating, points, prior)
        yield Update(FILTER, lambda: final)

        power = (sources**2).mean(axis=0)
        ard = prior.ard.predict().update(np.einsum("m,mi,mj->mij", power, gains, gains))
        active = _active(seating.heard, ard, prior.active)
        yield Update(ARD_FACTOR, lambda: final)

        better = mixture.log_likelihood - mixture.under(last).log_likelihood
        record = FrameRecord(
            sources,
            active=active,
            jumped=seating.jumped,
            ard=ard.diagonals,
            terms=final.terms,
            surprise=better / (REDUNDANCY * self.layout.frame_length),
            delays=seating.delays(self.layout.sensors, sensors[points]).T / self.layout.rate,
            traces={"echo": seating.echoes},
        )
        # The noise of a long pause would wear the columns down.
        kept = columns.packed() if seating.heard.any() else prior.columns
        return RoomPosterior(seating, kept, ard, active, sensors, points, tail), record

    def source_views(
        self, posterior: RoomPosterior, frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        hertz = self._omega * self.layout.rate / (2 * np.pi)
        learned = posterior.columns.unpacked().covariances()
        direct = posterior.seating.columns(self._omega, posterior.sensors)
        return [
            phase_view(hertz, *pair, posterior.sensors)
            for pair in zip(learned, direct, strict=True)
        ]

    def _predict(
        self, last: Columns, seating: Seating, cells: Cells, sensors: Array
    ) -> ColumnPrior:
        """A source forgets only while it sounds, so that its columns outlast a silence."""
        seconds = self.layout.frame_seconds
        keep = np.exp(-seconds / self.settings.memory - seating.strides / (STRIDE_RATE * seconds))
        keep = np.select([seating.afresh, seating.heard], [0, keep], 1)
        direct = seating.columns(self._omega, sensors)
        expected = seat_covariances(direct, seating.echoes, cells, self._activity_bands)
        return ColumnPrior.after(last, keep, expected, self.settings.seat_weight)

    def _filter(
        self, cells: Cells, columns: Columns, seating: Seating, points: Array, prior: RoomPosterior
    ) -> tuple[Array, Array]:
        """The (L, M) outputs, faded in from the prior's tail lest they click, and the next tail."""
        cases = [seating.heard | prior.active, seating.seated]
        presence = np.select(cases, [1, QUIET_PRESENCE], EMPTY_PRESENCE)
        heard = images(cells, columns, presence, self._envelope_bands, points)
        # Just past its centre the last window is nearly whole without the one that follows it.
        heard = np.concatenate([heard, np.zeros_like(heard[:1])])
        samples = self._long.synthesise(np.stack([heard.real, heard.imag], axis=1), ahead=True)
        length, overlap = self.layout.frame_length, len(prior.tail)
        fading = np.linspace(1, 0, overlap)[:, None]
        samples[:overlap] += fading * (prior.tail - samples[:overlap])
        return samples[:length], samples[length : length + self._fade].copy()

    def _bands(self, hertz: float) -> Bands:
        count = min(round(self.layout.rate / 2 / hertz), len(self._omega) // 4)
        return Bands(len(self._omega), max(1, count) + 1)

    def _onsets(self, frame: Frame, before: Seating) -> Onsets:
        reach = max(LEAST_DELAY_SAMPLES, self.settings.longest_delay * self.layout.rate)
        cells = Cells.of(self._short.analyse(frame.padded, frame.margin))
        return Onsets(cells, reach, before.spectrum)

    def _cells(self, frame: Frame, sensors: Array) -> Cells:
        cells = Cells.of(self._long.analyse(frame.padded[:, sensors], frame.margin))
        return replace(cells, weights=cells.weights * self._own_share)

    def _snapshot(
        self, column_prior: ColumnPrior, start: Columns, columns: Columns, mixture: Mixture
    ) -> Snapshot:
        variance = mixture.cells.power / (2 * self._size) + LEAST_POWER
        loudness = -self.layout.sensors / 2 * np.log(2 * np.pi * np.e * variance).mean()
        moved = column_prior.log_density(columns) - column_prior.log_density(start)
        steps = REDUNDANCY * self.layout.frame_length
        return Snapshot(
            {
                "loudness": float(loudness),
                "directions": mixture.log_likelihood / steps,
                "activity": mixture.log_prior / steps,
                "columns": moved / steps,
            }
        )


def _active(heard: Array, ard: Ard, was_active: Array) -> Array:
    share = 1 / ard.alpha.mean / (1 / ard.alpha.mean).sum()
    lingering = was_active & heard.any() & (share > LINGERING_SHARE)
    return (heard & (share > LEAST_SHARE)) | lingering
