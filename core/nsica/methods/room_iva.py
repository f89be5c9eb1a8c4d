"""Online separation of sources that reach the sensors with delays and echoes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Curve, Snapshot, SourceView, Update
from nsica.methods.base import Frame, Layout, OnlineMethod, Step
from nsica.methods.room_iva_model import ACTIVITY, COLUMNS, FILTER, GRAPH, SEATS
from nsica.priors.ard import ARD_FACTOR, Ard
from nsica.records import FrameRecord
from nsica.rooms.cells import Bands, Cells
from nsica.rooms.columns import ColumnPrior, Columns, seat_covariances
from nsica.rooms.mixture import Mixture
from nsica.rooms.seating import Seating
from nsica.rooms.seats import Onsets
from nsica.rooms.sensors import first_alive, most_distinct
from nsica.rooms.wiener import images
from nsica.settings import Settings, setting
from nsica.shorttime import LEAST_HOP, ShortTime, quick_hop

ONSET_HOP_SECONDS = 0.016
LEAST_DELAY_SAMPLES = 4
SPARE_SENSORS = 2
MOST_COEFFICIENTS = 2**15
"""Bins times sensors squared. It bounds a posterior's size, and a run keeps hundreds of them."""
ACTIVITY_BAND_HZ = 500
ENVELOPE_BAND_HZ = 250
HEARD_COUNT, QUIET_COUNT, EMPTY_COUNT = 0.5, 0.01, 1e-9
EMPTY_PRESENCE = 0.01
LEAST_POWER = 1e-20
REDUNDANCY = 2
"""Windows overlap by half, so the cells hold every sample twice."""


class RoomSettings(Settings):
    memory: float = setting(
        8.0,
        "Memory",
        "For how long a source's sound counts towards its filters. Long suits people who sit "
        "still; short follows those who move.",
        low=0.25,
        high=120.0,
        unit="s",
        log=True,
    )
    window_seconds: float = setting(
        0.128,
        "Window",
        "The longest echo that the filters can undo. Shorter windows learn sooner.",
        low=0.008,
        high=0.128,
        unit="s",
        log=True,
        structural=True,
    )
    longest_delay: float = setting(
        0.003,
        "Longest delay",
        "The largest delay between sensors to look for. Sound travels 1 m in 0.003 s.",
        low=0.0002,
        high=0.016,
        unit="s",
        log=True,
    )
    seat_weight: float = setting(
        3.0,
        "Trust in the delays",
        "How many windows of sound a source's direct path is worth in the prior on its columns.",
        low=0.1,
        high=100.0,
        symbol="ν",
        log=True,
        advanced=True,
    )
    sweeps: int = setting(
        2, "Sweeps", "Rounds of updates in each frame.", low=1, high=20, advanced=True
    )


@dataclass(frozen=True)
class RoomPosterior:
    seating: Seating
    columns: Columns
    ard: Ard
    levels: Array  # (N,) each sensor's recent power
    sensors: Array | None = None  # (K,) those that the columns describe, from the first sound on


class RoomIva(OnlineMethod[RoomSettings, RoomPosterior]):
    """Seats from the delays of onsets, complex columns about them, and a Wiener filter."""

    settings_type = RoomSettings
    graph = GRAPH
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
        self._omega = np.linspace(0, np.pi, self._long.hop + 1)
        self._activity_bands = self._bands(ACTIVITY_BAND_HZ)
        self._envelope_bands = self._bands(ENVELOPE_BAND_HZ)
        # Windows reach into the neighbouring frames, which will count that sound again.
        self._own_share = layout.frame_length / (len(self._long.centres) * self._long.hop)

    def initial(self) -> RoomPosterior:
        outputs, sensors = self.layout.outputs, self.layout.sensors
        columns = Columns.vague(outputs, self._size, len(self._omega)).packed()
        ard = Ard.initial(outputs, sensors)
        return RoomPosterior(Seating.empty(outputs), columns, ard, np.zeros(sensors))

    def step(self, prior: RoomPosterior, frame: Frame) -> Step[RoomPosterior]:
        keep = np.exp(-self.layout.frame_seconds / self.settings.memory)
        levels = keep * prior.levels + (frame.padded**2).mean(axis=0)
        seating = prior.seating.update(self._onsets(frame), self.layout.frame_seconds)
        sensors = prior.sensors
        if sensors is None or not prior.seating.seated.any():
            sensors = most_distinct(frame.padded, self._size)
        cells = self._cells(frame, sensors)

        last = prior.columns.unpacked()
        afresh = seating.arrived | ~seating.seated
        direct = seating.columns(self._omega, sensors)
        column_prior = ColumnPrior.after(
            last,
            np.where(afresh, 0, np.where(seating.heard, keep, 1)),
            seat_covariances(direct, cells, self._activity_bands),
            self.settings.seat_weight,
        )
        start = last
        if afresh.any():
            start = column_prior.approach(column_prior.approach(last, cells), cells)
        counts = np.select([seating.heard, seating.seated], [HEARD_COUNT, QUIET_COUNT], EMPTY_COUNT)
        columns, mixture = start, Mixture.start(cells, self._activity_bands, counts, start)
        show = partial(self._snapshot, column_prior, start)
        yield Update(SEATS, partial(show, columns, mixture))

        for _ in range(self.settings.sweeps):
            mixture = mixture.fit_activity()
            yield Update(ACTIVITY, partial(show, columns, mixture))
            columns = column_prior.update(columns, cells, mixture.shares, mixture.distances)
            mixture = mixture.under(columns)
            yield Update(COLUMNS, partial(show, columns, mixture))

        reference = first_alive(levels[sensors])
        presence = np.where(seating.seated, 1, EMPTY_PRESENCE)
        heard = images(cells, columns, presence, self._envelope_bands, reference)
        sources = self._long.synthesise(np.stack([heard.real, heard.imag], axis=1))
        yield Update(FILTER, partial(show, columns, mixture))

        gains = seating.gains(self.layout.sensors)
        power = (sources**2).mean(axis=0)
        moments = power[:, None, None] * gains[:, :, None] * gains[:, None]
        ard = prior.ard.predict().update(moments)
        yield Update(ARD_FACTOR, partial(show, columns, mixture))

        better = mixture.log_likelihood - mixture.under(last).log_likelihood
        record = FrameRecord(
            sources,
            active=seating.heard,
            jumped=seating.jumped,
            ard=ard.diagonals,
            terms=show(columns, mixture).terms,
            surprise=better / (REDUNDANCY * self.layout.frame_length),
            delays=seating.delays(self.layout.sensors, sensors[reference]).T / self.layout.rate,
        )
        return RoomPosterior(seating, columns.packed(), ard, levels, sensors), record

    def source_views(
        self, posterior: RoomPosterior, frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        assert posterior.sensors is not None
        first = first_alive(posterior.levels[posterior.sensors])
        second = int(np.argmax(np.delete(posterior.levels[posterior.sensors], first)))
        second += second >= first
        learned = posterior.columns.unpacked().covariances()[:, second, first]
        direct = posterior.seating.columns(self._omega, posterior.sensors)
        hertz = self._omega * self.layout.rate / (2 * np.pi)
        views = []
        for m, seated in enumerate(posterior.seating.seated):
            path = direct[m, second] * direct[m, first].conj()
            curves = (
                Curve("learned from the sound", hertz, np.angle(learned[m]), "data"),
                Curve("direct path alone", hertz, np.angle(path), "model"),
            )
            caption = (
                f"Phase at sensor {posterior.sensors[second] + 1} against sensor "
                f"{posterior.sensors[first] + 1}. A delay is a slope; the room adds the ripple."
                if seated
                else "No source has been found for this output yet."
            )
            views.append(SourceView(caption, "frequency (Hz)", "phase (rad)", curves * int(seated)))
        return views

    def _bands(self, hertz: float) -> Bands:
        count = min(round(self.layout.rate / 2 / hertz), len(self._omega) // 4)
        return Bands(len(self._omega), max(1, count) + 1)

    def _onsets(self, frame: Frame) -> Onsets:
        reach = max(LEAST_DELAY_SAMPLES, self.settings.longest_delay * self.layout.rate)
        return Onsets(Cells.of(self._short.analyse(frame.padded, frame.margin)), reach)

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
