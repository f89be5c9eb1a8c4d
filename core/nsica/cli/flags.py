"""Command-line flags made from the declarations of settings."""

import argparse
from typing import Any

from nsica.settings import Declaration, Model, declarations

_PREFIX = "setting:"
_ALIASES = {"n_sources": ("--sources",)}


def add_setting_flags(parser: argparse.ArgumentParser, title: str, model: type[Model]) -> None:
    group = parser.add_argument_group(title)
    for name, declared in declarations(model).items():
        options: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if declared.choices:
            options = {"choices": declared.choices, "type": type(declared.choices[0])}
        elif declared.kind is not bool:
            options = {"type": declared.kind, "metavar": "N" if declared.kind is int else "X"}
        options |= {"dest": _PREFIX + name, "default": argparse.SUPPRESS, "help": _help(declared)}
        flag = name.replace("_", "-")
        try:
            group.add_argument(*_ALIASES.get(name, ()), f"--{flag}", **options)
        except argparse.ArgumentError:  # the command has an option of that name
            group.add_argument(f"--setting-{flag}", **options)


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The settings that the user named."""
    given = vars(args).items()
    return {name.removeprefix(_PREFIX): value for name, value in given if name.startswith(_PREFIX)}


def _help(declared: Declaration) -> str:
    facts = []
    if declared.low is not None and declared.high is not None:
        facts.append(f"{declared.low:.10g} to {declared.high:.10g} {declared.unit}".strip())
    if declared.default is not None:
        facts.append(f"default {declared.default}")
    return f"{declared.help} ({'; '.join(facts)})".removesuffix(" ()").replace("%", "%%")
