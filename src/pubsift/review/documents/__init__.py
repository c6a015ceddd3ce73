"""Full texts in a project: which paper each belongs to, and what in it bears on a criterion."""
