"""A model's scores over HTTP, for other programs."""
