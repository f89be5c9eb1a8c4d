"""nsica separate: from files to sources, in constant memory."""

import argparse
from pathlib import Path

from nsica.cli.common import (
    Parser,
    add_input_options,
    add_output_options,
    file_input,
    progress_bar,
    say,
)
from nsica.cli.flags import add_setting_flags, given_settings
from nsica.diagnose.checkup import check
from nsica.export import KINDS, Results, export, planned_paths, require_free
from nsica.files import load
from nsica.methods import DEFAULT_METHOD, METHODS, ROOM_METHOD, make_settings, method_class
from nsica.planning import plan
from nsica.run import Run

_ALWAYS = ("frames", "events", "labels")
_EXTRAS = ("signals", "npz", "script")


def configure(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    add_output_options(parser)
    parser.add_argument(
        "--method",
        metavar="NAME",
        help=f"one of: {', '.join(METHODS)}. Left open, {DEFAULT_METHOD}, or {ROOM_METHOD} for "
        "sound with delays. With --help it lists that method's settings",
    )
    parser.add_argument(
        "--truth", nargs="+", type=Path, default=[], metavar="FILE", help="true sources, to score"
    )
    parser.add_argument("--format", choices=("wav", "flac"), default="wav", help="of the outputs")
    parser.add_argument(
        "--export",
        nargs="+",
        action="extend",
        default=[],
        choices=(*KINDS, "all"),
        metavar="KIND",
        help="also write: " + "; ".join(f"{kind} ({KINDS[kind]})" for kind in _EXTRAS) + "; all",
    )


def configure_for(parser: argparse.ArgumentParser, argv: list[str]) -> None:
    early = Parser(prog=parser.prog, add_help=False)
    early.add_argument("--method", default=DEFAULT_METHOD)
    method = early.parse_known_args(argv)[0].method
    add_setting_flags(parser, f"settings of {method}", method_class(method).settings_type)


def execute(args: argparse.Namespace) -> None:
    request, values, kinds = file_input(args), given_settings(args), _kinds(args)
    # What can be refused without reading the input is refused first.
    settings = make_settings(args.method or DEFAULT_METHOD, **values)
    require_free(planned_paths(args.out, kinds, settings.n_sources or 1), args.overwrite)
    with progress_bar("Reading") as progress:
        recording = load(request, progress)
    checkup = check(recording)
    chosen = plan(checkup, recording.rate, args.method, **values)
    run = Run(recording, chosen.method, chosen.settings)
    require_free(planned_paths(args.out, kinds, run.engine.layout.outputs), args.overwrite)

    findings = (f"{found.kind}: {found.message}" for found in checkup.findings)
    for remark in filter(None, [*recording.notes, *findings, chosen.reason]):
        say(remark)
    with progress_bar("Separating") as progress:
        results = Results.of(run.finish(progress), request)
    with progress_bar("Writing") as progress:
        paths = export(results, args.out, kinds, args.overwrite, progress)
    _report(results, paths, args)


def _kinds(args: argparse.Namespace) -> list[str]:
    asked = [kind for name in args.export for kind in (_EXTRAS if name == "all" else [name])]
    return [args.format, *_ALWAYS, *(["scores"] if args.truth else []), *asked]


def _report(results: Results, paths: list[Path], args: argparse.Namespace) -> None:
    view, truth = results.view, results.recording.truth
    print(
        f"Separated {results.recording.seconds:.6g} s with {results.method}. "
        f"Outputs: {view.layout.outputs}. Frames: {view.frames}. Events: {len(view.events)}."
    )
    if truth and (scores := results.scores):
        for name, output, sir in zip(truth.names, scores.outputs, scores.sir, strict=True):
            match = "no output" if output is None else f"source_{output + 1}, SIR {sir:.1f} dB"
            print(f"{name}: {match}")
    print(f"Wrote {', '.join(path.name for path in paths)} in {args.out}")
    if view.rate != round(view.rate):
        say(
            f"Sound files hold whole rates, so they state {round(view.rate)} Hz, not {view.rate:g}."
        )
    if (left := args.out / f"source_{view.layout.outputs + 1}.{args.format}").exists():
        say(f"{left} is left from an earlier run with more outputs.")
