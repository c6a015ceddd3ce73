"""From a path to text, JSON objects or XML elements, a piece at a time."""
