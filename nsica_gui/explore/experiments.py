"""From the window's run to others, and back."""

from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica_gui.model import END
from nsica_gui.window import Window


def current_experiment(window: Window) -> Experiment:
    """The window's experiment, with its method named, for other runs to start from."""
    model = window.model
    if model.is_live:
        raise InputError("This take is in no file yet. Save the take first.")
    if model.experiment.method is not None:
        return model.experiment
    if model.outcome is None or model.outcome.experiment.method is not None:
        raise InputError("The method has not been chosen yet. Wait until the input is open.")
    return model.experiment.model_copy(update={"method": model.outcome.plan.method})


def show_run(window: Window, experiment: Experiment, *, is_variation: bool) -> None:
    """Run `experiment` to its end. As a variation of the current run, it leaves that as a ghost."""
    model = window.model
    if is_variation and not model.is_live:
        model.revise(experiment)
    elif window.may_replace():
        model.open(experiment, at=0.0)
    else:
        return
    model.seek(END)
