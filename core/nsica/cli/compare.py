"""`nsica compare`: the paper's comparison, as a report and a table."""

import argparse

from nsica.cli.common import add_output_options, progress_bar, say
from nsica.cli.terminal_table import print_table
from nsica.compare.claims import verdicts
from nsica.compare.comparison import DEFAULT_METHODS, Comparison, Standing, paper_mixtures
from nsica.errors import InputError
from nsica.explore.scene_files import find_scene
from nsica.export import require_free, write_csv
from nsica.methods import METHODS


def configure(parser: argparse.ArgumentParser) -> None:
    add_output_options(parser)
    parser.add_argument(
        "--methods",
        nargs="+",
        default=DEFAULT_METHODS,
        metavar="METHOD",
        help=f"'all', or any of {', '.join(METHODS)} "
        "(default: the paper's nine, olgp-spectral and fastica)",
    )
    inputs = parser.add_mutually_exclusive_group()
    inputs.add_argument("--scene", help="a preset, scene file or session to compare on")
    inputs.add_argument(
        "--mixtures",
        type=int,
        choices=range(1, 7),
        metavar="N",
        help="how many mixtures of the paper's kind to compare on (default: all 6)",
    )


def execute(args: argparse.Namespace) -> None:
    names = [name for text in args.methods for name in text.split(",") if name]
    inputs = [find_scene(args.scene)] if args.scene else paper_mixtures()[: args.mixtures]
    comparison = Comparison(inputs, METHODS if names == ["all"] else names)
    report, table = args.out / "report.html", args.out / "scores.csv"
    require_free([report, table], args.overwrite)

    with progress_bar("Comparing") as progress:
        comparison.run(progress)
    attempts = comparison.attempts
    errors = dict.fromkeys(attempt.error for attempt in attempts.values() if attempt.error)
    if not any(attempt.run for attempt in attempts.values()):
        raise InputError(" ".join(errors))
    for error in errors:
        say(error)

    with progress_bar("Writing the report") as progress:
        from nsica.compare.report import write_report  # matplotlib is slow to import

        write_report(comparison, report, overwrite=args.overwrite, progress=progress)
    rows = [[k + 1, *made.measures[:-1], made.error] for (_, k), made in attempts.items()]
    write_csv(table, ["mixture", *Standing._fields[:-1], "error"], rows, overwrite=args.overwrite)

    header = ["Method", "SIR (dB)", "Predictability error", "Mixing error", "Kurtosis", "Time (s)"]
    print_table(header, [standing[:-1] for standing in comparison.standings()])
    for verdict in verdicts(comparison):
        if verdict.result == "differs":
            print(f"\nThe paper says: {verdict.claim.text} Here: {verdict.detail}")
    say(f"\nWrote {report} and {table}.")
