"""nsica check: can this recording be separated?"""

import argparse
import json

from nsica.cli.common import add_input_options, file_input, progress_bar, say
from nsica.diagnose.checkup import check
from nsica.files import load


def configure(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def execute(args: argparse.Namespace) -> None:
    with progress_bar("Reading") as progress:
        recording = load(file_input(args), progress)
    checkup = check(recording)
    for note in recording.notes:
        say(note)
    if args.json:
        findings = [{"kind": found.kind, "message": found.message} for found in checkup.findings]
        print(json.dumps({"findings": findings}, indent=2))
        return
    print(
        f"{recording.title}: {recording.seconds:.6g} s at {recording.rate:g} Hz. Channels: "
        f"{', '.join(recording.names)} ({checkup.independent_channels} independent)."
    )
    for found in checkup.findings:
        print(f"{found.kind}: {found.message}")
    if not checkup.findings:
        print("Nothing was found that stands in the way of separation.")
