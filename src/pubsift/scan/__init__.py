"""Scores inputs of any size, a file at a time, on local cores or on a cluster."""
