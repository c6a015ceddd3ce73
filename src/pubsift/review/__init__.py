"""A review: its one file, the order in which it is screened, when to stop, and its watches."""
