"""Writes results to files: never partly, and never over another file unasked."""

from nsica.export.atomic import ExistsError, atomic, require_free
from nsica.export.bundle import KINDS, export, planned_paths, write_file
from nsica.export.results import Results
from nsica.export.script import python_lines
from nsica.export.sound import write_recording
from nsica.export.tables import frame_columns, write_csv

__all__ = [
    "KINDS",
    "ExistsError",
    "Results",
    "atomic",
    "export",
    "frame_columns",
    "planned_paths",
    "python_lines",
    "require_free",
    "write_csv",
    "write_file",
    "write_recording",
]
