"""Finds the records that are one paper, merges them, and reports what it did."""

from pubsift.duplicates.merging import merge_duplicates, write_report

__all__ = ["merge_duplicates", "write_report"]
