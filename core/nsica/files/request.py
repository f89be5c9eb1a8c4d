"""Which files to read, and which part of them."""

from pathlib import Path
from typing import Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from nsica.errors import InputError
from nsica.limits import MAX_RATE, MIN_RATE
from nsica.settings import Model


class RateNeededError(InputError):
    """The file does not tell its sample rate. Ask the user, and load again with `rate`."""


class FileInput(Model):
    """One multichannel file, or several files whose channels stand side by side."""

    paths: tuple[Path, ...] = Field(min_length=1)
    truth_paths: tuple[Path, ...] = ()
    """The true sources, for scoring."""
    channels: tuple[int | str, ...] = ()
    """Numbers counted from 1, ranges such as "5-8", or names. Empty means all."""
    start: NonNegativeFloat = 0.0
    end: PositiveFloat | None = None
    rate: float | None = Field(None, ge=MIN_RATE, le=MAX_RATE)
    """In Hz, for tables and arrays. It overrides a time column. Sound files keep their own."""

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError(f"the end ({self.end:g} s) must follow the start ({self.start:g} s)")
        return self

    @property
    def title(self) -> str:
        return ", ".join(path.name for path in self.paths)
