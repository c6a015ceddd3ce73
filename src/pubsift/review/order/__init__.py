"""The order in which a review's papers are read."""
