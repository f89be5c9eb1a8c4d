"""What a method shows of its inner workings, as plain data that any view can draw."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from nsica.aliases import Array


@dataclass(frozen=True)
class Node:
    """A variable of a graphical model. Arrows run to it from its `parents`."""

    name: str
    symbol: str  # LaTeX, in the subset that matplotlib's mathtext typesets
    position: tuple[float, float]  # grid steps to the right and down
    parents: tuple[str, ...] = ()
    observed: bool = False


@dataclass(frozen=True)
class Factor:
    """One kind of update."""

    title: str
    nodes: tuple[str, ...]  # names of the nodes that it changes
    equations: tuple[str, ...]  # one line of LaTeX each, as in `Node.symbol`
    reference: str  # the paper's equation numbers, such as "(26)-(27)"; empty if it is our own
    explanation: str


@dataclass(frozen=True)
class Snapshot:
    """Where a step stands after an update."""

    terms: Mapping[str, float]  # as `FrameRecord.terms`
    mixing: Array | None = None  # (N, M) unit columns


@dataclass(frozen=True)
class Update:
    """Yielded by a step after each factor update.

    Only the slow-motion view calls `snapshot`, before the step resumes, so that a fast run
    never pays for a bound that it does not need.
    """

    factor: Factor
    snapshot: Callable[[], Snapshot]


@dataclass(frozen=True)
class Curve:
    """One line of a `SourceView`."""

    label: str
    x: Array
    y: Array
    style: Literal["data", "histogram", "model", "component"]  # a histogram's x are bin centres


@dataclass(frozen=True)
class SourceView:
    """One source's model against its data. Axis labels include their units."""

    caption: str
    x_label: str
    y_label: str
    curves: tuple[Curve, ...]


@dataclass(frozen=True)
class Trace:
    """Describes an entry of `FrameRecord.traces`."""

    title: str
    unit: str
    help: str
    log: bool = True
