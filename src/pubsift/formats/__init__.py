"""File formats: one module for each, with detection, and output that is whole or absent."""
