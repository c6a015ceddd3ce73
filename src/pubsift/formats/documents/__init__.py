"""Whole articles, by section: PDF, JATS and BioC."""
