"""Settings are declared once; forms, flags, validation, files and docs read the declaration."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field

from nsica.limits import MAX_OUTPUTS


class Model(BaseModel):
    """Immutable, validated plain data that refuses a mistyped field."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def setting(
    default: Any,
    title: str,
    help: str,
    *,
    low: float | None = None,
    high: float | None = None,
    unit: str = "",
    symbol: str = "",
    log: bool = False,
    structural: bool = False,
    advanced: bool = False,
    choices: Callable[[], tuple[str, ...]] | None = None,
) -> Any:
    """Declare one field of a `Model`.

    `log` asks for a logarithmic slider and sweep. A `structural` setting changes the shape of
    the posterior, so a run cannot be forked on it. Forms fold `advanced` settings away.
    `choices` lists the values of a `str` setting that can grow while the program runs.
    """
    extra: dict[str, Any] = {
        "low": low,
        "high": high,
        "unit": unit,
        "symbol": symbol,
        "log": log,
        "structural": structural,
        "advanced": advanced,
        "choices": choices,
    }
    return Field(default, title=title, description=help, ge=low, le=high, json_schema_extra=extra)


@dataclass(frozen=True)
class Declaration:
    """One setting as forms, flags and the reference page need it."""

    name: str
    kind: type  # bool, int, float or str
    optional: bool  # None means "choose for me"
    choices: tuple[str, ...]
    default: Any
    title: str
    help: str
    low: float | None
    high: float | None
    unit: str
    symbol: str
    log: bool
    structural: bool
    advanced: bool


def declarations(model: type[Model]) -> dict[str, Declaration]:
    """Return the fields of `model` that were declared with `setting`, by name."""
    found = {}
    for name, field in model.model_fields.items():
        extra: Any = field.json_schema_extra
        if not extra:
            continue
        members = get_args(field.annotation) or (field.annotation,)
        is_choice = get_origin(field.annotation) is Literal
        extra = dict(extra)
        listed = extra.pop("choices") or tuple
        found[name] = Declaration(
            name=name,
            kind=str if is_choice else members[0],
            optional=type(None) in members,
            choices=members if is_choice else listed(),
            default=field.default,
            title=field.title or name,
            help=field.description or "",
            **extra,
        )
    return found


class Settings(Model):
    """What every method can be told. A method's own settings extend these."""

    n_sources: int | None = setting(
        None,
        "Outputs",
        "How many sources to look for. Left open, one for each independent channel.",
        low=1,
        high=MAX_OUTPUTS,
        symbol="M",
        structural=True,
    )
    frame_seconds: float = setting(
        0.25,
        "Frame length",
        "How much signal one step sees. Short frames follow motion; long ones average more data.",
        low=0.02,
        high=10.0,
        unit="s",
        symbol="L",
        log=True,
        structural=True,
    )
    shortest_silence: float = setting(
        0.75,
        "Shortest silence",
        "A source that pauses for no longer than this has not stopped. It affects only the events.",
        low=0.05,
        high=60.0,
        unit="s",
        log=True,
        advanced=True,
    )
    seed: int = setting(
        0,
        "Seed",
        "Fixes every random choice that the method makes.",
        low=0,
        high=2**31 - 1,
        structural=True,
        advanced=True,
    )
