"""Runs every benchmark: `python benchmarks/everything.py`. It needs an idle computer."""

import os
import subprocess
import sys
from pathlib import Path

PARTS = [["quality.py"], ["speed.py"], ["window.py", "--offscreen"], ["long_recordings.py"]]

if __name__ == "__main__":
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    for script, *arguments in PARTS:
        print(f"\n## {script}", flush=True)
        command = [sys.executable, Path(__file__).with_name(script), *arguments]
        subprocess.run(command, env=environment, check=True)
