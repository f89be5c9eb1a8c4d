"""Priors that the methods share, and the registry of source priors that NB-ICA offers."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, TypeVar

from nsica.errors import InputError
from nsica.priors.source import Belief, PriorOptions, SourcePrior

__all__ = [
    "Belief",
    "PriorOptions",
    "SourcePrior",
    "register_source_prior",
    "source_prior_class",
    "source_prior_names",
]

Kind = TypeVar("Kind", bound=type[SourcePrior[Any]])

_BUILT_IN = {"mixture": "mixture:MixturePrior"}
_added: dict[str, type[SourcePrior[Any]]] = {}


def register_source_prior(name: str) -> Callable[[Kind], Kind]:
    """A class decorator that offers a `SourcePrior` under `name` in `source_prior` settings."""
    if not isinstance(name, str) or not name:
        raise InputError('A source prior needs a name: @register_source_prior("my-name").')
    if name in _BUILT_IN:
        raise InputError(f"The source prior {name!r} is built in. Choose another name.")

    def register(kind: Kind) -> Kind:
        if not issubclass(kind, SourcePrior):
            raise InputError(f"{kind.__name__} must be a subclass of nsica.priors.SourcePrior.")
        if kind.__abstractmethods__:
            missing = " and ".join(sorted(kind.__abstractmethods__))
            raise InputError(f"{kind.__name__} must define {missing}.")
        _added[name] = kind
        return kind

    return register


def source_prior_names() -> tuple[str, ...]:
    return (*_BUILT_IN, *_added)


def source_prior_class(name: str) -> type[SourcePrior[Any]]:
    if name in _BUILT_IN:
        return resolve_name(f"{__name__}.{_BUILT_IN[name]}")
    if name not in _added:
        raise InputError(
            f"There is no source prior {name!r}. Load the file that defines it with --plugin, "
            f"or choose one of: {', '.join(source_prior_names())}"
        )
    return _added[name]
