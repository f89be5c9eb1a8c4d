"""Who sounded for how long, and how much of that to trust, in a few sentences."""

from nsica.diagnose import traces
from nsica.display.narration import moment
from nsica.history import HistoryView

MOST_NAMED = 6


def verdict(view: HistoryView) -> list[str]:
    return [_activity(view), _trust(view)] if view.frames else []


def _activity(view: HistoryView) -> str:
    if view.active is None:
        return "This method does not tell when a source is on, so it finds no events."
    shares = {f"y{m + 1}": share for m, share in enumerate(view.active.mean(axis=0)) if share}
    if not shares:
        return "No output has sounded."
    if len(shares) > MOST_NAMED:
        return f"{len(shares)} outputs sounded, at most {view.active.sum(axis=1).max()} at once."
    listed = ", ".join(f"{name} {_percent(share)}" for name, share in shares.items())
    return f"Share of the time sounding: {listed}."


def _trust(view: HistoryView) -> str:
    unreliable = traces.unreliable(view)
    if unreliable is None:
        return "This method has no columns to compare, so no stretch is marked unreliable."
    if not unreliable.any():
        return "No stretch is marked unreliable: the columns of sounding sources stay apart."
    return (
        f"Unreliable for {_percent(unreliable.mean())} of the time, first at "
        f"{moment(unreliable.argmax() * view.frame_seconds)}: two columns nearly coincide."
    )


def _percent(share: float) -> str:
    return "under 1%" if share < 0.01 else f"{share:.0%}"
