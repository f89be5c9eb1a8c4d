"""`nsica run`: replay sessions without a window and tabulate their scores."""

import argparse
from pathlib import Path
from typing import NamedTuple

from nsica.aliases import Progress
from nsica.cli.common import add_output_options, progress_bar, say
from nsica.cli.terminal_table import print_table
from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.explore.measures import MEASURES, Measures, measure
from nsica.explore.session import open_session
from nsica.export import require_free, write_csv


class Row(NamedTuple):
    session: str
    step: str = ""  # of a lesson, or the name of a pinned run
    method: str = ""
    measures: Measures = Measures()
    settings: str = ""
    remarks: str = ""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sessions", nargs="+", type=Path, metavar="SESSION", help="a session, scene or lesson file"
    )
    add_output_options(parser)


def execute(args: argparse.Namespace) -> int:
    """A bad session gets a row that says why, and the rest still run."""
    table = args.out / "scores.csv"
    require_free([table], args.overwrite)
    rows: list[Row] = []
    for path in args.sessions:
        try:
            with progress_bar(path.name) as progress:
                replayed = _replay(path, progress)
        except InputError as error:
            message = str(error) if str(path) in str(error) else f"{path}: {error}"
            say(f"nsica: {message}")
            rows.append(Row(str(path), remarks=message))
        else:
            rows += replayed
            if replayed[0].remarks:
                say(f"{path}: {replayed[0].remarks}")

    scored = [row for row in rows if row.method]
    if scored:
        header = ["session", "step", "method", *MEASURES, "settings", "remarks"]
        cells = [[*row[:3], *row.measures, row.settings, row.remarks] for row in rows]
        write_csv(table, header, cells, overwrite=args.overwrite)
        shown = [[f"{r.session} {r.step}".strip(), r.method, *r.measures] for r in scored]
        print_table(["Session", "Method", *MEASURES.values()], shown)
    return 0 if len(scored) == len(rows) else 2


def _replay(path: Path, progress: Progress) -> list[Row]:
    """One row, or one for each step of a lesson; then one for each pinned run."""
    session = open_session(path)
    if missing := session.missing_audio():
        raise InputError(
            f"The audio file {missing[0]} is missing. Put it back, or open the session in the "
            "window to locate it."
        )
    remarks = " ".join(session.changed_audio())
    steps = [("", session.experiment)]
    if session.lesson:
        experiments = session.lesson.experiments(session.experiment)
        steps = [(str(number), step) for number, step in enumerate(experiments, 1)]
    steps += [(f"pinned: {pin.name}", pin.experiment) for pin in session.pins]
    rows: list[Row] = []
    for step, experiment in steps:
        run = experiment.start().finish(lambda share: progress((len(rows) + share) / len(steps)))
        rows.append(Row(str(path), step, run.method, measure(run), _describe(experiment), remarks))
    return rows


def _describe(experiment: Experiment) -> str:
    changes = [f"{name}={value}" for name, value in experiment.settings.items()]
    for fork in experiment.forks:
        changes += [f"{k}={v} from frame {fork.frame}" for k, v in fork.changes.items()]
    return ", ".join(changes)
