"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


@contextmanager
def refusing_invalid(subject: str) -> Iterator[None]:
    """Turn a failed validation into an `InputError` that starts with `subject`."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{subject}: {describe_invalid(error)}.") from None


def describe_invalid(error: ValidationError) -> str:
    """Put pydantic's findings on one line that names each field."""
    problems = []
    for problem in error.errors():
        field = ".".join(str(part) for part in problem["loc"])
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            reason = "unknown name; check its spelling"
        problems.append(f"{field}: {reason}" if field else reason)
    return "; ".join(problems)
