"""Fills in what the user left open: the method and the count of outputs."""

from dataclasses import dataclass
from typing import Any

from nsica.diagnose.checkup import Checkup
from nsica.limits import MAX_OUTPUTS
from nsica.methods import DEFAULT_METHOD, ROOM_METHOD, make_settings
from nsica.settings import Settings

LOWEST_SOUND_RATE = 8000


@dataclass(frozen=True)
class Plan:
    method: str
    settings: Settings
    reason: str  # why the method is not the usual one; else empty


def plan(checkup: Checkup, rate: float, method: str | None = None, **values: Any) -> Plan:
    """`values` are settings. A method or a count that the user named is always kept."""
    reason = ""
    if method is None:
        method = DEFAULT_METHOD
        if rate >= LOWEST_SOUND_RATE and any(found.kind == "delay" for found in checkup.findings):
            method = ROOM_METHOD
            reason = (
                f"Sound reaches the channels with a delay or an echo, so {ROOM_METHOD} is used "
                f"in place of {DEFAULT_METHOD}."
            )
    if values.get("n_sources") is None:
        values["n_sources"] = min(max(1, checkup.independent_channels), MAX_OUTPUTS)
    return Plan(method, make_settings(method, **values), reason)
