"""Mentions of genes and of mutations, found locally or taken from PubTator's annotations."""
