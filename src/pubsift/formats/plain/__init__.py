"""Formats of plain lines: lists of identifiers, and PubTator's text."""
