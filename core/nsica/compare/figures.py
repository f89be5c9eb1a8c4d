"""The counterparts of the paper's figures, drawn without pyplot so that any thread may do it."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from nsica.aliases import Array
from nsica.compare.comparison import Comparison
from nsica.compare.two_angles import TwoAngles
from nsica.history import HistoryView
from nsica.methods import REGISTRY
from nsica.recording import Recording
from nsica.scores import Scores

WIDTH = 9.6
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a8000", "#555555")
GREY = "#8b94a1"
KINDS = {"batch": "#b9c0ca", "online": "#8fb8d8", "main": "#4b4fc4"}
OUTLINE_POINTS = 900


def waveforms(groups: Mapping[str, Array], recording: Recording) -> Figure:
    """One row for each group of (samples, channels), with one column for each channel."""
    columns = min(len(COLOURS), max(signals.shape[1] for signals in groups.values()))
    figure, axes = _grid(len(groups), columns, 0.5 + 0.85 * len(groups), sharex=True)
    for row, (title, signals) in zip(axes, groups.items(), strict=True):
        starts = np.unique(np.linspace(0, len(signals) - 1, OUTLINE_POINTS).astype(int))
        low, high = np.minimum.reduceat(signals, starts), np.maximum.reduceat(signals, starts)
        peak = np.abs(signals).max() or 1
        for channel, ax in enumerate(row):
            ax.set(yticks=[], xlim=(0, recording.seconds), ylim=(-peak, peak))
            ax.spines["left"].set_visible(False)
            if channel < signals.shape[1]:
                colour = GREY if signals is recording.samples else COLOURS[channel]
                outline = starts / recording.rate, low[:, channel], high[:, channel]
                ax.fill_between(*outline, color=colour, linewidth=0.4)
        row[0].set_ylabel(title, rotation=0, ha="right", va="center")
    for ax in axes[-1]:
        ax.set_xlabel("Time (s)")
    return figure


def free_energy(views: Mapping[str, HistoryView]) -> Figure:
    """Two runs, and below them the first less the second."""
    figure, ((top,), (bottom,)) = _grid(2, 1, 4, sharex=True, height_ratios=(2, 1))
    energies = [np.asarray(view.free_energy) for view in views.values()]
    first = next(iter(views.values()))
    for title, energy, colour, line in zip(views, energies, COLOURS, ("-", "--"), strict=False):
        top.plot(first.times, energy, line, color=colour, label=title)
    top.set_ylabel("Negative free energy\n(nats per step)")
    top.legend(frameon=False)
    bottom.bar(first.times, energies[0] - energies[1], 0.7 * first.frame_seconds, color=GREY)
    bottom.set(xlabel="Time (s)", ylabel="Difference")
    return figure


def ard(view: HistoryView, scores: Scores | None, recording: Recording) -> Figure:
    assert view.ard is not None
    outputs = scores.outputs if scores else range(min(len(COLOURS), view.layout.outputs))
    figure, axes = _grid(len(outputs), 1, 0.6 + 1.4 * len(outputs), sharex=True)
    for source, (output, (ax,)) in enumerate(zip(outputs, axes, strict=True)):
        if output is not None:
            for sensor, line in zip(range(recording.sensors), ("-", "--", ":", "-."), strict=False):
                style = {"color": COLOURS[source % len(COLOURS)], "label": f"Sensor {sensor + 1}"}
                ax.semilogy(view.times, view.ard[:, output, sensor], line, **style)
            ax.legend(frameon=False, loc="upper right", ncols=4)
        ax.set_ylabel(f"diag(αH),\nsource {source + 1}")
        _shade_silences(ax, recording, source)
    axes[-1, 0].set_xlabel("Time (s)")
    return figure


def mixing_error(errors: Mapping[str, tuple[Array, Array]], recording: Recording) -> Figure:
    """`errors` holds the frames' times and the (frames, sources) errors, by method."""
    sources = next(iter(errors.values()))[1].shape[1]
    figure, axes = _grid(sources, 1, 0.9 + 1.7 * sources, sharex=True)
    for source, (ax,) in enumerate(axes):
        for (method, (times, error)), colour in zip(errors.items(), COLOURS, strict=False):
            ax.semilogy(times, error[:, source], ".-", color=colour, label=REGISTRY[method].title)
        ax.set_ylabel(f"Squared error,\ncolumn {source + 1}")
        _shade_silences(ax, recording, source)
    figure.legend(handles=axes[0, 0].lines, frameon=False, loc="outside upper center", ncols=6)
    axes[-1, 0].set_xlabel("Time (s)")
    return figure


def bars(comparison: Comparison, measure: str, label: str) -> Figure:
    """A field of `Standing`: a bar for each method's mean, and a dot for each mixture."""
    standings = [s for s in comparison.standings() if not np.isnan(getattr(s, measure))]
    figure, ((ax,),) = _grid(1, 1, 0.8 + 0.3 * len(standings))
    for row, standing in enumerate(standings):
        entry = REGISTRY[standing.method]
        kind = "batch" if entry.batch else "online" if entry.rival else "main"
        ax.barh(row, getattr(standing, measure), 0.68, color=KINDS[kind])
        each = [getattr(a.measures, measure) for a in comparison.attempts_of(standing.method)]
        ax.plot(each, [row] * len(each), "o", ms=4, color="#1c2128", mec="white", mew=0.5)
    ax.set_yticks(range(len(standings)), [REGISTRY[s.method].title for s in standings])
    ax.set(xlabel=label, ylim=(len(standings) - 0.4, -0.6), axisbelow=True)
    ax.grid(axis="x", color="#e9ecf0")
    return figure


def landscapes(experiment: TwoAngles) -> Figure:
    """Each divergence's surface with its learning path, then all the learning curves."""
    figure, axes = _grid(-(-(len(experiment.landscapes) + 1) // 3), 3, 5.4)
    degrees, curves = np.degrees(experiment.angles), axes.flat[-1]
    for ax, landscape, colour in zip(axes.flat, experiment.landscapes, COLOURS, strict=False):
        surface = np.maximum(landscape.surface.T, 1e-12)
        mesh = ax.pcolormesh(degrees, degrees, surface, norm=LogNorm(), shading="gouraud")
        figure.colorbar(mesh, shrink=0.8)
        ax.plot(*np.degrees(experiment.solutions).T, "+", color="white", ms=13)
        ax.plot(*np.degrees(landscape.path).T, ".-", color="#ff5a4e", ms=5)
        ax.set(xlabel="θ₁ (°)", ylabel="θ₂ (°)", aspect=1, xlim=(0, 180), ylim=(0, 180))
        ax.set(xticks=range(0, 181, 45), yticks=range(0, 181, 45))
        ax.set_title(landscape.title, fontsize=10)
        curves.semilogy(landscape.values, color=colour, label=landscape.title)
    curves.set(xlabel="Step", ylabel="Divergence", box_aspect=1)
    curves.legend(framealpha=0.9, fontsize=7)
    return figure


def _grid(
    rows: int,
    columns: int,
    height: float,
    sharex: bool = False,
    height_ratios: tuple[float, ...] | None = None,
) -> tuple[Figure, Array]:
    figure = Figure((WIDTH, height), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False, sharex=sharex, height_ratios=height_ratios)
    for ax in axes.flat:
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[:].set_color(GREY)
        ax.tick_params(which="both", color=GREY, labelsize=9)
    return figure, axes


def _shade_silences(ax: Axes, recording: Recording, source: int) -> None:
    ax.set_xlim(0, recording.seconds)
    for silent, start, end in recording.truth.silences if recording.truth else ():
        if silent == source:
            ax.axvspan(start, end, color="#e9ecf0", zorder=0)
