"""How one run differs from another, in words."""

from collections.abc import Sequence

from nsica.explore.experiment import Experiment
from nsica.methods import REGISTRY
from nsica.planning import Plan
from nsica.run import Fork
from nsica.scenes import Scene
from nsica.settings import Declaration, Model, declarations


def spell(declared: Declaration, value: object) -> str:
    """A setting with its value and unit, as in "Frame length 0.25 s"."""
    if isinstance(value, bool):
        value = "on" if value else "off"
    elif isinstance(value, float):
        value = f"{value:g}"
    return f"{declared.title} {'auto' if value is None else value} {declared.unit}".strip()


def spell_forks(forks: Sequence[Fork], plan: Plan) -> list[str]:
    declared = declarations(type(plan.settings))
    return [
        f"From frame {fork.frame + 1}: "
        + ", ".join(spell(declared[name], value) for name, value in fork.changes.items())
        for fork in forks
    ]


def differences(run: tuple[Experiment, Plan], reference: tuple[Experiment, Plan]) -> list[str]:
    """What `run` has that `reference` has not."""
    (experiment, plan), (other, other_plan) = run, reference
    found = [REGISTRY[plan.method].title] if plan.method != other_plan.method else []
    found += _unlike(plan.settings, other_plan.settings)
    if experiment.forks != other.forks:
        found += spell_forks(experiment.forks, plan) or ["No fork"]
    source, other_source = experiment.input, other.input
    if source.title != other_source.title:
        found.append(source.title)
    elif source != other_source:
        knobs = _unlike(source, other_source) if isinstance(source, Scene) else []
        found += knobs or ["Another version of the input"]
    return found


def _unlike(model: Model, other: Model) -> list[str]:
    """A setting that `other` lacks counts where it is off its default."""
    return [
        spell(declared, getattr(model, name))
        for name, declared in declarations(type(model)).items()
        if getattr(model, name) != getattr(other, name, declared.default)
    ]
