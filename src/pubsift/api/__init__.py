"""The public functions: they turn any input into records, and run a job on them."""
