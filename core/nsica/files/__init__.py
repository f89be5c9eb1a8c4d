"""Reads users' files: sound, tables of numbers, NPY and MAT."""

from nsica.files.loading import load
from nsica.files.reading import SUFFIXES, open_files
from nsica.files.request import FileInput, RateNeededError
from nsica.files.signal import Signal

__all__ = ["SUFFIXES", "FileInput", "RateNeededError", "Signal", "load", "open_files"]
