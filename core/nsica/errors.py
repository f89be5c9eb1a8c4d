"""The one error that users are meant to see."""

from pydantic import ValidationError


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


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
