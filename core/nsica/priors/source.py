"""The public interface of a prior on the sources. M counts sources and L a frame's cells."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar, cast

from nsica.aliases import Array
from nsica.inspection import Factor

T = TypeVar("T")


@dataclass(frozen=True)
class Belief(Generic[T]):
    """A lower bound on log p(S) that is quadratic in S:

    sum(shift * s - precision * s**2 / 2) + sum(terms().values())
    """

    precision: Array  # (M, L), positive
    shift: Array  # (M, L), precision times mean
    terms: Callable[[], Mapping[str, float]]
    """The rest of the bound in nats, by name. The quadratic is added to the term "sources"."""
    posterior: T
    """What was learned, as plain data that is never modified."""


@dataclass(frozen=True)
class PriorOptions:
    """What the method tells a source prior, which may use any of it."""

    outputs: int
    components: int
    strength: float  # how many cells the first prior is worth, per component
    sparse: bool  # whether the cells are cosine coefficients and not samples
    learns: bool = True  # False where a batch method applies what it has learned


class SourcePrior(ABC, Generic[T]):
    """A density for sources of about unit variance; the columns carry the loudness.

    An instance holds no state. What it learns is a `T`, which is None if it learns nothing.
    """

    factor: ClassVar[Factor] = Factor(
        "Source model",
        ("pi", "mu", "gamma"),
        (r"\log p(s) \geq c + h s - \lambda s^2 / 2",),
        "",
        "The source prior is bounded by a Gaussian that fits each cell's present estimate.",
    )
    """How the slow-motion view presents `update`."""

    def __init__(self, options: PriorOptions) -> None:
        self.options = options

    def initial(self) -> T:
        """The prior of the first frame."""
        return cast(T, None)

    def predict(self, posterior: T, keep: Array) -> T:
        """The next frame's prior, in which each source keeps this share (M,) of what it learned."""
        return posterior

    @abstractmethod
    def update(self, prior: T, current: T, mean: Array, variance: Array) -> Belief[T]:
        """Tighten the bound around q(S), whose means and variances are (M, L).

        `prior` is the frame's prior and `current` the posterior of the sweep before.
        """

    @abstractmethod
    def density(self, posterior: T, source: int, values: Array) -> Array:
        """(parts, len(values)) curves that add up to one source's density."""
