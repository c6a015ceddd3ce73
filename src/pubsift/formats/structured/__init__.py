"""Nested formats: XML, JSON and BibTeX."""
