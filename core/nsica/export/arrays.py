"""All of a run's arrays in one NPZ file, which loads without pickles."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from nsica.aliases import Array, Progress
from nsica.blocks import in_blocks
from nsica.diagnose import traces
from nsica.export.results import Results


def named_arrays(results: Results) -> dict[str, Array]:
    view, recording = results.view, results.recording
    found: dict[str, Any] = {
        **{name: value for name, value in vars(view).items() if isinstance(value, np.ndarray)},
        "mixture": recording.samples[: len(view.sources)],
        "channel_names": recording.names,
        "rate": view.rate,
        "method": results.method,
        "settings": results.settings.model_dump_json(),
        "frame_seconds": view.frame_seconds,
        "times": view.times,
        "mixing": view.mixing,
        "free_energy": view.free_energy,
        "movement": traces.movement(view),
        "width": traces.width(view),
        "unreliable": traces.unreliable(view),
        **{f"term_{name}": term for name, term in view.terms.items()},
        **{f"trace_{name}": trace for name, trace in view.traces.items()},
        "event_time": np.array([event.time for event in view.events], float),
        "event_source": np.array([event.source for event in view.events], int),
        "event_kind": np.array([event.kind for event in view.events], str),
    }
    if (truth := recording.truth) and (scores := results.scores):
        found |= {
            "true_sources": truth.sources[: len(view.sources)],
            "true_mixing": truth.columns(view.times) if truth.columns else None,
            "sir": scores.sir,
            "matched_output": [-1 if output is None else output for output in scores.outputs],
            "mixing_error": scores.mixing_error,
        }
    return {name: np.asarray(value) for name, value in found.items() if value is not None}


def write_npz(results: Results, path: Path, progress: Progress) -> None:
    """As `numpy.savez`, but in blocks, so that an hour of sound shows progress and can stop."""
    arrays = named_arrays(results)
    done, total = 0, sum(array.nbytes for array in arrays.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            header = np.lib.format.header_data_from_array_1_0(array) | {"fortran_order": False}
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array_header_1_0(file, header)
                for block in in_blocks(np.atleast_1d(array)):
                    done += file.write(block.tobytes())
                    progress(done / total)
