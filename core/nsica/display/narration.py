"""A run's state at one frame, in words."""

import copy

import numpy as np

from nsica.diagnose.traces import unreliable
from nsica.history import HistoryView

RECENT_SECONDS = 1.0
LONG_SECONDS = 120
"""Past this, times read as minutes and seconds."""


def clock(seconds: float, decimals: int = 2) -> str:
    """Minutes and seconds, as in 12:03.50."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    return f"{minutes:.0f}:{rest:0{2 + decimals + bool(decimals)}.{decimals}f}"


def moment(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds <= LONG_SECONDS else clock(seconds)


def narrate(view: HistoryView, frame: int) -> str:
    """The most telling thing about `frame`, from what was known by then. Outputs are y1, y2..."""
    now, outputs = (frame + 1) * view.frame_seconds, view.layout.outputs
    for event in reversed(view.events):
        if event.kind in ("moved", "replaced") and 0 < now - event.time <= RECENT_SECONDS:
            verb = "moved" if event.kind == "moved" else "was replaced"
            return f"Source y{event.source + 1} {verb} at {moment(event.time)}."
    if view.active is not None and not view.active[frame].all():
        silent = np.flatnonzero(~view.active[frame])
        if len(silent) == outputs:
            return "No source is sounding."
        sounded = {m: np.flatnonzero(view.active[:frame, m]) for m in silent}
        latest = max(silent, key=lambda m: sounded[m][-1] if len(sounded[m]) else -1)
        if not len(sounded[latest]):
            found = outputs - len(silent)
            return f"{found} of {outputs} outputs carry a source; y{latest + 1} has found none."
        return _silence(view, int(latest), int(sounded[latest][-1]), frame)
    if _is_unreliable(view, frame):
        return "Two columns nearly coincide here, so their sources cannot be told apart reliably."
    if view.active is None:
        return "This method does not judge whether a source is sounding."
    subject = {1: "The source is", 2: "Both sources are"}.get(outputs, f"All {outputs} sources are")
    return f"{subject} sounding."


def _is_unreliable(view: HistoryView, frame: int) -> bool:
    alone = copy.copy(view)  # of one frame, since a long run would take too long
    alone.path, alone.active = (None if a is None else a[[frame]] for a in (view.path, view.active))
    return bool(unreliable(alone))


def _silence(view: HistoryView, output: int, last_heard: int, frame: int) -> str:
    since = moment((last_heard + 1) * view.frame_seconds)
    sentence = f"Source y{output + 1} has been silent since {since}"
    if view.ard is not None:
        rise = 10 * np.log10(view.ard[frame, output] / view.ard[last_heard, output]).mean()
        if rise >= 1:
            return f"{sentence}: its ARD precision rose by {rise:.0f} dB."
    return f"{sentence}."
