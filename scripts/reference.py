"""Rewrite the settings tables at the end of docs/reference.md from the declarations."""

from pathlib import Path

from nsica.methods import METHODS, method_class
from nsica.settings import Declaration, Model, Settings, declarations

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
MARK = "<!-- scripts/reference.py writes the rest of this page. -->"


def describe(setting: Declaration) -> str:
    if setting.choices:
        values = ", ".join(f"`{choice}`" for choice in setting.choices)
    elif setting.kind is bool:
        values = "true, false"
    else:
        values = f"{setting.low:.10g} to {setting.high:.10g} {setting.unit}".strip()
    default = "open" if setting.default is None else str(setting.default).lower()
    name = f"`{setting.name}`{'†' * setting.structural}"
    symbol = f" ({setting.symbol})" if setting.symbol else ""
    return f"| {name}{symbol} | {default} | {values} | {setting.help} |"


def section(title: str, model: type[Model], listed: list[Declaration]) -> str:
    own = [setting for setting in declarations(model).values() if setting not in listed]
    rows = ["| setting | default | values | meaning |", "| --- " * 4 + "|", *map(describe, own)]
    return f"### {title}\n\n" + ("\n".join(rows) if own else "No settings of its own.")


def page() -> str:
    shared = list(declarations(Settings).values())
    sections = [section("Every method", Settings, [])]
    sections += [section(name, method_class(name).settings_type, shared) for name in METHODS]
    by_hand = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return "\n\n".join([by_hand + MARK, *sections]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
