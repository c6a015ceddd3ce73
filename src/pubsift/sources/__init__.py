"""Clients for PubMed and Europe PMC, their cache, and the BioCreative corpora."""
