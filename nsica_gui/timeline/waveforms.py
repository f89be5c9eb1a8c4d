"""The sources, mixtures and outputs, a lane each, with buttons to hear them."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from nsica.aliases import Array
from nsica.display.pyramid import Waveforms
from nsica.scenes import Scene
from nsica_gui.outcome import Outcome
from nsica_gui.plotting import number
from nsica_gui.sound.listening import LETTERS, Group, track_names, waveforms_of
from nsica_gui.theme import blend, faded, theme
from nsica_gui.timeline.lane_buttons import LaneButtons
from nsica_gui.timeline.panel import MARGIN
from nsica_gui.timeline.rows import Rows

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline

PAGE_LANES = 8
REACH = 0.46
"""How far a peak stands from the middle of its lane, in lanes."""


def silences_of(outcome: Outcome, source: int) -> Array:
    """(count, 2) the seconds in which a true source is switched off."""
    truth = outcome.recording.truth
    spans = [(start, end) for k, start, end in (truth.silences if truth else ()) if k == source]
    return np.array(sorted(spans)).reshape(-1, 2)


class Lanes(Rows):
    group: ClassVar[Group]

    def __init__(self, timeline: "Timeline") -> None:
        self.tracks = range(0)
        """The channel in each lane."""
        self._track_names: tuple[str, ...] = ()
        self.buttons = LaneButtons(timeline.view.viewport(), timeline.listening, self.group)
        super().__init__(timeline)

    def draw_lane(self, outcome: Outcome, waveforms: Waveforms, lane: int) -> None:
        raise NotImplementedError

    def tracks_shown(self, count: int) -> range:
        return range(count)

    def inset(self) -> int:
        return self.buttons.size

    def plot_heights(self) -> tuple[float, float]:
        lanes = max(1, len(self.names))
        return 5 + 21 * lanes, 38 * min(lanes, 4)

    def draw(self, outcome: Outcome) -> None:
        names, waveforms = track_names(outcome, self.group), waveforms_of(outcome, self.group)
        tracks = self.tracks_shown(len(names))
        names = names[tracks.start : tracks.stop]
        is_new = (names, tracks) != (self._track_names, self.tracks)
        self._track_names, self.tracks = names, tracks
        self.set_rows(outcome, tuple(f"{LETTERS[self.group]}{track + 1}" for track in tracks))
        if is_new:
            self.buttons.set_tracks(dict(zip(tracks, names, strict=True)))
            self.place_widgets()
        if waveforms is not None:
            for lane in range(len(names)):
                self.draw_lane(outcome, waveforms, lane)

    def wave(self, waveforms: Waveforms, channel: int, lane: int, gain: float, ink: str) -> None:
        """Draw a channel times `gain`, where 1 reaches the lane's edge."""
        x, y = waveforms.outline(channel, *self.canvas.span, self.canvas.pixels)
        # Zero keeps clear of where Qt rounds, or a silence would flicker between two rows.
        height = max(1.0, self.canvas.height()) / len(self.names)
        zero = -(int((lane + 0.5) * height) + 0.75) / height
        y = zero + REACH * np.clip(gain * (y - waveforms.mean[channel]), -1.08, 1.08)
        if (self.canvas.span[1] - self.canvas.span[0]) * waveforms.rate < self.canvas.pixels / 2.1:
            self.canvas.line(x, y, theme().pen(ink, 1.2))
        else:
            self.canvas.hairline(x, y, ink)

    def shade_silences(self, outcome: Outcome, source: int, lane: int) -> None:
        tint = faded(theme().source(source), 0.11)
        self.canvas.shade(silences_of(outcome, source), tint, -lane - 0.96, -lane - 0.04)

    def restyle(self) -> None:
        super().restyle()
        self.buttons.refresh()

    def place_widgets(self) -> None:
        super().place_widgets()
        is_shown = self.isVisible() and not self.absence
        middles = [self.y() + self.row_rect(lane).center().y() for lane in range(len(self.names))]
        self.buttons.place(MARGIN - 2, self.width() - MARGIN + 4, middles)
        for button in self.buttons.widgets():
            button.setVisible(is_shown and not self.timeline.ruler.covers(button))


def _pages(sensors: int) -> dict[str, range]:
    """Many sensors are shown a few at a time, or they would push the outputs off the screen."""
    every = range(sensors)
    pages = [every[first : first + PAGE_LANES] for first in every[::PAGE_LANES]]
    named = {f"{page[0] + 1} to {page[-1] + 1}": page for page in pages}
    return named | {f"all {sensors}": every} if len(pages) > 1 else {}


def _to_fill(peak: float) -> float:
    return 1 / peak if peak > 0 else 0.0


class Sources(Lanes):
    title = "Sources"
    help = "The true signals, which the method never sees. Shading marks where one is switched off."
    group = "sources"

    def missing(self, outcome: Outcome) -> str:
        if outcome.material.sources is None:
            return "Not known. If you have them, File ▸ Add true sources scores the outputs."
        return ""

    def colour(self, outcome: Outcome, lane: int) -> str:
        return theme().source(lane)

    def draw_lane(self, outcome: Outcome, waveforms: Waveforms, lane: int) -> None:
        self.shade_silences(outcome, lane, lane)
        self.wave(waveforms, lane, lane, _to_fill(waveforms.peak[lane]), theme().source(lane))

    def note(self, outcome: Outcome, lane: int) -> str:
        source, truth = outcome.experiment.input, outcome.recording.truth
        if not isinstance(source, Scene):
            return truth.names[lane] if truth else ""
        now = (max(self.model.cursor, 0) + 0.5) * outcome.view.frame_seconds
        parts = source.sources[lane].parts
        return next((p.title for p in parts if p.start <= now <= (p.end or np.inf)), "off")


class Mixtures(Lanes):
    title = "Mixtures"
    help = "What each sensor recorded: all that the method has to go on."
    group = "mixtures"

    def choices(self, outcome: Outcome) -> list[str]:
        return list(_pages(outcome.recording.sensors))

    def tracks_shown(self, count: int) -> range:
        return _pages(count).get(self.choice, range(count))

    def draw_lane(self, outcome: Outcome, waveforms: Waveforms, lane: int) -> None:
        ink = blend(theme().muted, theme().paper, 0.85)
        sensor = self.tracks[lane]
        self.wave(waveforms, sensor, lane, _to_fill(waveforms.peak[sensor]), ink)

    def note(self, outcome: Outcome, lane: int) -> str:
        name = outcome.recording.names[self.tracks[lane]]
        peak = outcome.material.mixtures.peak[self.tracks[lane]]
        return f"peak {number(peak)}" if name == self.names[lane] else name


class Outputs(Lanes):
    title = "Outputs"
    help = "The separated signals. A flat lane is an output that has found nothing to carry."
    group = "outputs"
    FAINTEST = 0.03
    """No lane is magnified beyond this share of the loudest, so that a spare one looks spare."""

    def describe(self, outcome: Outcome) -> tuple[str, str]:
        if outcome.recording.truth is None:
            return self.title, self.help
        return self.title, "The separated signals, each over its true source in grey."

    def explain(self, outcome: Outcome) -> str:
        return (
            "SIR is the signal-to-interference ratio, equation (42), over the frames up to the "
            "cursor and after one gain for each output. At 20 dB little else is left to hear."
        )

    def colour(self, outcome: Outcome, lane: int) -> str:
        return theme().source(outcome.hues[lane])

    def draw_lane(self, outcome: Outcome, waveforms: Waveforms, lane: int) -> None:
        gain = _to_fill(max(waveforms.peak[lane], self.FAINTEST * waveforms.peak.max()))
        sources, source = outcome.material.sources, outcome.source_of.get(lane)
        if sources is not None and source is not None and outcome.scores is not None:
            true_gain = _to_fill(sources.peak[source])
            gain = true_gain * outcome.scores.gains[source] or gain
            self.shade_silences(outcome, source, lane)
            self.wave(sources, source, lane, true_gain, blend(theme().muted, theme().paper, 0.4))
        self.wave(waveforms, lane, lane, gain, self.colour(outcome, lane))

    def note(self, outcome: Outcome, lane: int) -> str:
        if outcome.scores is None:
            return f"peak {number(outcome.outputs.peak[lane])}" if outcome.view.frames else ""
        if lane not in outcome.source_of:
            return "spare"
        frames = min(self.model.cursor + 1, outcome.view.frames)
        sir = outcome.scores.sir_after(frames)[outcome.source_of[lane]]
        return "SIR –" if np.isnan(sir) else f"SIR {sir:.1f} dB"
