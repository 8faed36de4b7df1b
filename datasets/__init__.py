"""Recorded play: episodes, their HDF5 files, and movies."""
