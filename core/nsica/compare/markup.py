"""Pieces of a web page that needs no other file. Any text that is not `Html` is escaped."""

import base64
import html
import io
import math
from collections.abc import Iterable, Sequence

import numpy as np
import soundfile
import soxr
from matplotlib.figure import Figure

from nsica.aliases import Array
from nsica.planning import LOWEST_SOUND_RATE

PLAYED_SECONDS = 15
STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1c2128; background: #fff;
       max-width: 62rem; margin: 0 auto; padding: 2.5rem 1.5rem 5rem; }
h1 { font-size: 2.1rem; line-height: 1.2; margin: 0 0 .6rem; }
h2 { font-size: 1.3rem; margin: 2.8rem 0 .5rem; padding-top: 1rem; border-top: 1px solid #ccd1d9; }
p { max-width: 48rem; }
img { width: 100%; }
table { border-collapse: collapse; width: 100%; margin: 1rem 0; font-size: .93rem; }
th, td { padding: .4rem .7rem; text-align: left; border-bottom: 1px solid #e9ecf0; }
th { color: #5d6673; font-weight: 600; vertical-align: bottom; border-color: #ccd1d9; }
td:first-child { white-space: nowrap; }
.numbers :is(td, th) + * { text-align: right; font-variant-numeric: tabular-nums; }
.lead { font-size: 1.1rem; }
.note, small { color: #5d6673; font-size: .88rem; }
.agrees, .differs, .untested { padding: .15rem .6rem; border-radius: 1rem; font-weight: 600; }
.agrees { background: #dcf3e6; color: #11603a; }
.differs { background: #fde6d5; color: #933d00; }
.untested { background: #e9ecf0; color: #5d6673; }
audio { height: 2rem; width: 15rem; vertical-align: middle; margin-right: .5rem; }
details { margin: .6rem 0; overflow-x: auto; }
summary { cursor: pointer; font-weight: 600; }
pre { white-space: pre-wrap; font-size: .8rem; }
"""


class Html(str):
    """Text that is already markup."""


def join(*pieces: str) -> Html:
    return Html("".join(p if isinstance(p, Html) else html.escape(p) for p in pieces))


def tag(name: str, *content: str, **attributes: str) -> Html:
    """An attribute's trailing underscore is dropped, as in `class_`."""
    listed = "".join(f' {key.rstrip("_")}="{html.escape(v)}"' for key, v in attributes.items())
    return Html(f"<{name}{listed}>{join(*content)}</{name}>")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], class_: str = "") -> Html:
    head = tag("tr", *(tag("th", cell) for cell in header))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", head, *body, class_=class_)


def number(value: float, spec: str) -> str:
    return "–" if math.isnan(value) else format(value, spec).replace("-", "−")


def picture(figure: Figure, description: str) -> Html:
    data = io.BytesIO()
    figure.savefig(data, format="png", dpi=150)
    return Html(f'<img alt="{html.escape(description)}" src="{_address("image/png", data)}">')


def player(signal: Array, rate: float) -> Html:
    """The opening of a (samples,) signal, as MP3. Nothing where it is not sound."""
    opening = np.asarray(signal[: round(PLAYED_SECONDS * rate)], float)
    if rate < LOWEST_SOUND_RATE or not np.ptp(opening):
        return Html()
    played_rate = 16_000 if rate <= 16_000 else 44_100
    sound = soxr.resample(opening - opening.mean(), rate, played_rate)
    sound *= min(0.1 / sound.std(), 0.9 / np.abs(sound).max())
    data = io.BytesIO()
    soundfile.write(data, sound, played_rate, format="MP3")
    return tag("audio", controls="", preload="none", src=_address("audio/mpeg", data))


def page(title: str, *body: str) -> str:
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"{tag('title', title)}<style>{STYLE}</style>"
    )
    return f'<!doctype html><html lang="en"><head>{head}</head>{tag("body", *body)}</html>'


def _address(kind: str, data: io.BytesIO) -> str:
    return f"data:{kind};base64,{base64.b64encode(data.getvalue()).decode()}"
