"""The review page and its routes."""
